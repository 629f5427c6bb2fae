//! The steps of a workflow that filter paths: dorny/paths-filter, or `ci-lanes select` in its place.

use std::path::Path;

use anyhow::Result;
use gw_files::yaml::{Node, Value};

use crate::{ChangeType, DOC_GROUPS, Filters, Matcher, Quantifier};

/// Everything that one workflow, or one filters file, says about paths.
#[derive(Debug, Default)]
pub struct Routing {
    pub steps: Vec<FilterStep>,
}

#[derive(Debug)]
pub struct FilterStep {
    pub job: String,
    pub id: String,
    pub filters: Filters,
    /// The command line, if the step is `ci-lanes select`.
    pub stand_in: Option<Invocation>,
}

/// The arguments that a `run:` script gives to one of our commands.
#[derive(Debug, Clone)]
pub struct Invocation(Vec<String>);

impl Invocation {
    /// Finds `program` by name, by path or as a Bazel label. An empty `command` takes any.
    pub fn find(step: &Node, program: &str, command: &str) -> Option<Self> {
        let script = step.get("run")?.text()?.replace("\\\n", " ");
        script
            .lines()
            .filter(|line| line.contains(program))
            .find_map(|line| {
                let words = shlex::split(line)?;
                let start = words
                    .iter()
                    .position(|word| word.rsplit(['/', ':']).next() == Some(program))?;
                let args: Vec<String> = words[start + 1..]
                    .iter()
                    .take_while(|it| !matches!(it.as_str(), "&&" | "|" | ";"))
                    .cloned()
                    .collect();
                (command.is_empty() || args.iter().any(|arg| arg == command)).then_some(Self(args))
            })
    }

    pub fn has(&self, flag: &str) -> bool {
        self.0.iter().any(|arg| arg.split('=').next() == Some(flag))
    }

    pub fn values<'a>(&'a self, flag: &'a str) -> impl Iterator<Item = &'a str> {
        let following = self.0.iter().skip(1).map(Some).chain([None]);
        let value = move |(arg, next): (&'a String, Option<&'a String>)| {
            if arg == flag {
                next.map(String::as_str)
            } else {
                arg.strip_prefix(flag)?.strip_prefix('=')
            }
        };
        self.0.iter().zip(following).filter_map(value)
    }
}

impl Routing {
    pub fn of_filters(file: &Path, quantifier: Quantifier) -> Result<Self> {
        let filters = Filters::load(file, &file.to_string_lossy(), quantifier)?;
        Ok(Self {
            steps: vec![FilterStep {
                job: String::new(),
                id: String::new(),
                filters,
                stand_in: None,
            }],
        })
    }

    /// `root` is the repository, from which the workflow names other files.
    pub fn load(workflow: &Path, root: &Path) -> Result<Self> {
        let tree = Node::parse(&gw_files::input::text(workflow)?)
            .map_err(|error| error.in_file(workflow))?;
        Self::of_workflow(&tree, workflow, root)
    }

    pub fn of_workflow(tree: &Node, workflow: &Path, root: &Path) -> Result<Self> {
        let mut steps = Vec::new();
        for (job, body) in tree.get("jobs").map(Node::entries).unwrap_or_default() {
            for step in body.get("steps").map(Node::items).unwrap_or_default() {
                let stand_in = Invocation::find(step, "ci-lanes", "select");
                if let Some(filters) = filters_of(step, stand_in.as_ref(), workflow, root)? {
                    let text = |node: Option<&Node>| {
                        node.and_then(Node::text).unwrap_or_default().to_owned()
                    };
                    steps.push(FilterStep {
                        job: text(Some(job)),
                        id: text(step.get("id")),
                        filters,
                        stand_in,
                    });
                }
            }
        }
        Ok(Self { steps })
    }

    /// Tells whether a path is in a `docs` or `corpus` group. `None` if there is neither.
    pub fn doc_matcher(&self) -> Result<Option<impl Fn(&str) -> bool + Sync + use<>>> {
        let mut matchers = Vec::new();
        for step in &self.steps {
            let mut filters = step.filters.clone();
            filters
                .groups
                .retain(|group| DOC_GROUPS.contains(&group.name.as_str()));
            // Where a negation adds files it adds nearly all, and none of those is a document for that.
            if filters.quantifier == Quantifier::Some {
                filters.quantifier = Quantifier::SomeWithExcludes;
            }
            matchers.extend(
                (!filters.groups.is_empty())
                    .then(|| Matcher::new(&filters))
                    .transpose()?,
            );
        }
        let holds = |matcher: &Matcher, path: &str| {
            matcher
                .groups_of(path, ChangeType::Unknown)
                .is_ok_and(|it| !it.is_empty())
        };
        Ok((!matchers.is_empty())
            .then_some(move |path: &str| matchers.iter().any(|matcher| holds(matcher, path))))
    }
}

/// `None` too where an expression supplies the filters, since they cannot be known then.
fn filters_of(
    step: &Node,
    stand_in: Option<&Invocation>,
    workflow: &Path,
    root: &Path,
) -> Result<Option<Filters>> {
    let quantifier = |text: Option<&str>, at: &Node| {
        text.unwrap_or_default()
            .parse()
            .map_err(|why: String| at.error(why).in_file(workflow))
    };
    if let Some(call) = stand_in {
        let quantifier = quantifier(call.values("--predicate-quantifier").next(), step)?;
        let file = call
            .values("--filters")
            .next()
            .filter(|file| !file.contains('$'));
        return file
            .map(|file| Filters::load(&root.join(file), file, quantifier))
            .transpose();
    }
    if !step
        .get("uses")
        .and_then(Node::text)
        .is_some_and(|action| action.to_lowercase().contains("dorny/paths-filter"))
    {
        return Ok(None);
    }
    let input = |name: &str| {
        step.get("with")?
            .entries()
            .iter()
            .find(|(key, _)| key.text().is_some_and(|key| key.eq_ignore_ascii_case(name)))
            .map(|it| &it.1)
    };
    let quantifier = quantifier(input("predicate-quantifier").and_then(Node::text), step)?;
    let Some(
        node @ Node {
            value: Value::Scalar { text, block },
            ..
        },
    ) = input("filters")
    else {
        return Err(step
            .error("give this step `with.filters`, as a file name or a `|` block")
            .in_file(workflow));
    };
    let text = text.trim_end();
    if text.contains("${{") {
        Ok(None)
    } else if text.contains(['\n', ':']) {
        let lines_before = node.line - usize::from(!block);
        Filters::parse(text, lines_before, &workflow.to_string_lossy(), quantifier)
            .map(Some)
            .map_err(|error| error.in_file(workflow))
    } else {
        Filters::load(&root.join(text.trim()), text.trim(), quantifier).map(Some)
    }
}
