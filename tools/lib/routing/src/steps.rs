//! Finds the steps of a workflow that filter paths: dorny/paths-filter, `ci-lanes select` in its
//! place, and tj-actions/changed-files. Local workflows that it calls are searched too.

use std::path::{Path, PathBuf};

use anyhow::Result;
use gw_files::yaml::{Node, Value};

use crate::action::{Tool, action_input};
use crate::changed_files;
use crate::filters::{Filters, Quantifier};
use crate::invocation::Invocation;

/// No more calls of other workflows are followed, which also ends a circle of them.
const MAX_CALLS: usize = 200;

/// Everything that one workflow, or one filters file, says about paths.
#[derive(Debug, Default)]
pub struct Routing {
    pub steps: Vec<FilterStep>,
}

#[derive(Debug)]
pub struct FilterStep {
    /// The id of the step's job, which is `CALLER/JOB` in a called workflow. It is empty if the
    /// filters came from no workflow.
    pub job: String,
    /// The step's own id. It is empty if the step has none.
    pub id: String,
    pub filters: Filters,
    /// The command line, if the step runs `ci-lanes select` in place of dorny/paths-filter.
    pub stand_in: Option<Invocation>,
    pub tool: Tool,
}

/// The file or folder that a `uses` names, if that is in this repository.
pub fn local_file(uses: &str, root: &Path) -> Option<PathBuf> {
    Some(root.join(uses.strip_prefix("./")?))
}

impl Routing {
    /// Reads a file of filters, as if it were the only step of a workflow.
    pub fn of_filters(file: &Path, quantifier: Quantifier) -> Result<Self> {
        let step = FilterStep {
            job: String::new(),
            id: String::new(),
            filters: Filters::load(file, &file.to_string_lossy(), quantifier)?,
            stand_in: None,
            tool: Tool::PathsFilter,
        };
        Ok(Self { steps: vec![step] })
    }

    /// Reads a workflow file. The files that it names are relative to `root`.
    pub fn load(workflow: &Path, root: &Path) -> Result<Self> {
        let text = gw_files::input::text(workflow)?;
        let tree = Node::parse(&text).map_err(|error| error.in_file(workflow))?;
        Self::of_workflow(&tree, workflow, root)
    }

    /// Reads a workflow that is already parsed. A step is left out if its filters come from an
    /// expression or a variable, since they are not known until the workflow runs.
    pub fn of_workflow(tree: &Node, workflow: &Path, root: &Path) -> Result<Self> {
        let mut search = Search {
            root,
            steps: Vec::new(),
            calls: 0,
        };
        search.workflow(tree, workflow, "")?;
        Ok(Self {
            steps: search.steps,
        })
    }
}

struct Search<'a> {
    root: &'a Path,
    steps: Vec<FilterStep>,
    calls: usize,
}

impl Search<'_> {
    /// `callers` is the start of each job's path, such as `changes/`.
    fn workflow(&mut self, tree: &Node, workflow: &Path, callers: &str) -> Result<()> {
        let reader = StepReader {
            workflow,
            root: self.root,
        };
        for (id, job) in tree.get("jobs").map(Node::entries).unwrap_or_default() {
            let job_path = format!("{callers}{}", id.text().unwrap_or_default());
            for step in job.get("steps").map(Node::items).unwrap_or_default() {
                self.steps.extend(reader.filter_step(step, &job_path)?);
            }
            if let Some(uses) = job.get("uses").and_then(Node::text) {
                self.follow_call(uses, &job_path);
            }
        }
        Ok(())
    }

    /// A called workflow that cannot be read leaves its outputs unknown. Checking that file itself
    /// reports what is wrong with it.
    fn follow_call(&mut self, uses: &str, caller: &str) -> Option<()> {
        let file = local_file(uses, self.root)?;
        self.calls += 1;
        if self.calls > MAX_CALLS {
            return None;
        }
        let tree = Node::parse(&gw_files::input::text(&file).ok()?).ok()?;
        let shown_as = Path::new(uses.trim_start_matches("./"));
        self.workflow(&tree, shown_as, &format!("{caller}/")).ok()
    }
}

struct StepReader<'a> {
    workflow: &'a Path,
    root: &'a Path,
}

impl StepReader<'_> {
    fn filter_step(&self, step: &Node, job: &str) -> Result<Option<FilterStep>> {
        let id = step.get("id").and_then(Node::text).unwrap_or_default();
        let stand_in = Invocation::find(step, "ci-lanes", "select");
        let of_paths_filter = |filters| (filters, Tool::PathsFilter);
        let found = match &stand_in {
            Some(call) => self.filters_of_select(step, call)?.map(of_paths_filter),
            None if uses(step, "dorny/paths-filter") => {
                self.filters_of_action(step)?.map(of_paths_filter)
            }
            None if uses(step, "tj-actions/changed-files@") => {
                changed_files::read(step, id, self.workflow, self.root)
            }
            None => None,
        };
        Ok(found.map(|(filters, tool)| FilterStep {
            job: job.to_owned(),
            id: id.to_owned(),
            filters,
            stand_in,
            tool,
        }))
    }

    /// Reads the file that `ci-lanes select` is given with `--filters`.
    fn filters_of_select(&self, step: &Node, call: &Invocation) -> Result<Option<Filters>> {
        let quantifier = self.quantifier(step, call.values("--predicate-quantifier").next())?;
        let Some(file) = call.values("--filters").next() else {
            return Ok(None);
        };
        if file.contains('$') {
            return Ok(None);
        }
        Filters::load(&self.root.join(file), file, quantifier).map(Some)
    }

    /// Reads the `filters` input of dorny/paths-filter, which is either YAML or the name of a file.
    fn filters_of_action(&self, step: &Node) -> Result<Option<Filters>> {
        let quantifier = action_input(step, "predicate-quantifier").and_then(Node::text);
        let quantifier = self.quantifier(step, quantifier)?;
        let Some(Node {
            line,
            value: Value::Scalar { text, block },
        }) = action_input(step, "filters")
        else {
            let message = "give this step `with.filters`, as a file name or a `|` block";
            return Err(step.error(message).in_file(self.workflow));
        };
        let text = text.trim_end();
        if text.contains("${{") {
            return Ok(None);
        }
        // The action tells a file name from YAML in the same way.
        if !text.contains(['\n', ':']) {
            let file = text.trim();
            return Filters::load(&self.root.join(file), file, quantifier).map(Some);
        }
        // The text of a block starts on the line after its `|`.
        let lines_before = if *block { *line } else { line - 1 };
        let file = self.workflow.to_string_lossy();
        match Filters::parse(text, lines_before, &file, quantifier) {
            Ok(filters) => Ok(Some(filters)),
            Err(error) => Err(error.in_file(self.workflow)),
        }
    }

    fn quantifier(&self, step: &Node, text: Option<&str>) -> Result<Quantifier> {
        text.unwrap_or_default()
            .parse()
            .map_err(|why: String| step.error(why).in_file(self.workflow))
    }
}

fn uses(step: &Node, action: &str) -> bool {
    let used = step.get("uses").and_then(Node::text).unwrap_or_default();
    used.to_lowercase().contains(action)
}
