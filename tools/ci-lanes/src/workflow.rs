//! A workflow's jobs and the graph that their `needs` make.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use anyhow::Result;
use gw_files::yaml::{Error, Node, Value};
use gw_routing::{FilterStep, Routing};

use crate::expression::{Reference, Template};

pub const FOLDER: &str = ".github/workflows/";
const MAX_JOBS: usize = 2000;

pub struct Workflow<'a> {
    pub file: String,
    pub tree: &'a Node,
    pub triggers: Vec<&'a str>,
    pub jobs: Vec<Job<'a>>,
    pub routing: Routing,
    /// Each job after those that it needs. Jobs in or behind a cycle are missing.
    pub order: Vec<usize>,
    by_id: HashMap<String, usize>,
}

pub struct Job<'a> {
    pub id: &'a str,
    pub line: usize,
    pub body: &'a Node,
    /// The jobs that it needs and that exist.
    pub needs: Vec<usize>,
    pub ancestors: BTreeSet<usize>,
    pub condition: Option<Template<'a>>,
    /// By name in lower case.
    pub outputs: Vec<(String, Template<'a>)>,
    pub steps: Vec<Step<'a>>,
    /// Everything that any of its expressions reads.
    pub references: Vec<Reference>,
}

pub struct Step<'a> {
    pub body: &'a Node,
    pub condition: Option<Template<'a>>,
}

pub fn read_tree(path: &Path) -> Result<Node> {
    Node::parse(&gw_files::input::text(path)?).map_err(|error| error.in_file(path))
}

impl<'a> Workflow<'a> {
    pub fn new(tree: &'a Node, path: &Path, root: &Path) -> Result<Self> {
        let entries = tree.get("jobs").map(Node::entries).unwrap_or_default();
        if !(1..=MAX_JOBS).contains(&entries.len()) {
            return Err(tree
                .error(format!(
                    "a workflow must have 1 to {MAX_JOBS} `jobs`; check the path"
                ))
                .in_file(path));
        }
        let jobs: Vec<Job<'a>> = entries
            .iter()
            .map(|(id, body)| Job::read(id, body))
            .collect::<Result<_, _>>()
            .map_err(|error| error.in_file(path))?;
        let triggers = tree.get("on").into_iter().flat_map(|on| {
            on.items()
                .iter()
                .chain(on.entries().iter().map(|(name, _)| name))
        });
        let mut workflow = Self {
            file: path.display().to_string(),
            tree,
            triggers: triggers.filter_map(Node::text).collect(),
            by_id: jobs
                .iter()
                .enumerate()
                .map(|(index, job)| (job.id.to_lowercase(), index))
                .collect(),
            jobs,
            routing: Routing::of_workflow(tree, path, root)?,
            order: Vec::new(),
        };
        workflow.link();
        Ok(workflow)
    }

    fn link(&mut self) {
        for index in 0..self.jobs.len() {
            self.jobs[index].needs = self.jobs[index]
                .named_needs()
                .iter()
                .filter_map(|name| self.find(name.text()?))
                .collect();
        }
        let mut placed = vec![false; self.jobs.len()];
        loop {
            let before = self.order.len();
            for index in 0..placed.len() {
                let needs = &self.jobs[index].needs;
                if !placed[index] && needs.iter().all(|&need| placed[need]) {
                    self.jobs[index].ancestors = needs
                        .iter()
                        .flat_map(|need| self.jobs[*need].ancestors.iter().chain([need]))
                        .copied()
                        .collect();
                    placed[index] = true;
                    self.order.push(index);
                }
            }
            if self.order.len() == before {
                return;
            }
        }
    }

    pub fn find(&self, id: &str) -> Option<usize> {
        self.by_id.get(&id.to_lowercase()).copied()
    }

    pub fn filter_step(&self, job: &Job<'_>, id: &str) -> Option<(usize, &FilterStep)> {
        self.routing
            .steps
            .iter()
            .enumerate()
            .find(|(_, step)| step.job == job.id && step.id.eq_ignore_ascii_case(id))
    }

    pub fn filters_paths(&self, job: &Job<'_>) -> bool {
        self.routing.steps.iter().any(|step| step.job == job.id)
    }

    /// The groups that a job's output is computed from.
    pub fn groups_behind(&self, job: &Job<'_>, output: &Template<'_>) -> Vec<String> {
        let group = |reference: Reference| {
            let ["steps", id, "outputs", name] = reference.parts()[..] else {
                return None;
            };
            self.filter_step(job, id)?
                .1
                .filters
                .groups
                .iter()
                .any(|it| it.name.eq_ignore_ascii_case(name))
                .then(|| name.to_owned())
        };
        output.references().into_iter().filter_map(group).collect()
    }

    /// The groups that a job's own condition reads.
    pub fn groups_gating(&self, job: &Job<'_>) -> Vec<String> {
        self.groups_in(&job.condition_references())
    }

    /// The groups behind the outputs of other jobs that these read.
    pub fn groups_in(&self, references: &[Reference]) -> Vec<String> {
        let behind = |(source, name): (usize, String)| {
            let source = &self.jobs[source];
            source
                .output(&name)
                .map(|output| self.groups_behind(source, output))
                .unwrap_or_default()
        };
        self.outputs_in(references)
            .into_iter()
            .flat_map(behind)
            .collect()
    }

    pub fn outputs_in(&self, references: &[Reference]) -> Vec<(usize, String)> {
        let output = |reference: &Reference| match reference.parts()[..] {
            ["needs", id, "outputs", name, ..] => Some((self.find(id)?, name.to_owned())),
            _ => None,
        };
        references.iter().filter_map(output).collect()
    }
}

impl<'a> Job<'a> {
    fn read(id: &'a Node, body: &'a Node) -> Result<Self, Error> {
        if body.entries().is_empty() {
            return Err(id.error("give this job `steps` or `uses`"));
        }
        let condition = |node: &'a Node| {
            Ok(node
                .get("if")
                .map(Template::condition)
                .transpose()?
                .flatten())
        };
        let output = |(name, value): &'a (Node, Node)| {
            Ok((
                name.text().unwrap_or_default().to_lowercase(),
                Template::of(value)?,
            ))
        };
        let steps = body
            .get("steps")
            .map(Node::items)
            .unwrap_or_default()
            .iter();
        let mut job = Self {
            id: id.text().unwrap_or_default(),
            line: id.line,
            body,
            needs: Vec::new(),
            ancestors: BTreeSet::new(),
            condition: condition(body)?,
            outputs: body
                .get("outputs")
                .map(Node::entries)
                .unwrap_or_default()
                .iter()
                .map(output)
                .collect::<Result<_, _>>()?,
            steps: steps
                .map(|body| {
                    Ok(Step {
                        body,
                        condition: condition(body)?,
                    })
                })
                .collect::<Result<_, Error>>()?,
            references: references_in(body)?,
        };
        let conditions = job
            .condition
            .iter()
            .chain(job.steps.iter().flat_map(|step| &step.condition));
        job.references
            .extend(conditions.flat_map(Template::references));
        Ok(job)
    }

    pub fn named_needs(&self) -> &'a [Node] {
        self.body.get("needs").map(Node::items).unwrap_or_default()
    }

    pub fn condition_references(&self) -> Vec<Reference> {
        self.condition
            .iter()
            .flat_map(Template::references)
            .collect()
    }

    pub fn needs_line(&self) -> usize {
        self.body.get("needs").map_or(self.line, |needs| needs.line)
    }

    pub fn condition_line(&self) -> usize {
        self.condition
            .as_ref()
            .map_or(self.line, |condition| condition.line)
    }

    pub fn output(&self, name: &str) -> Option<&Template<'a>> {
        self.outputs
            .iter()
            .find(|(own, _)| own.eq_ignore_ascii_case(name))
            .map(|(_, template)| template)
    }

    pub fn step(&self, id: &str) -> Option<&Step<'a>> {
        self.steps
            .iter()
            .find(|step| step.text("id").eq_ignore_ascii_case(id))
    }

    /// Its outputs are declared in another file.
    pub fn calls_a_workflow(&self) -> bool {
        self.body.get("uses").is_some()
    }

    pub fn may_fail(&self) -> bool {
        self.body.get("continue-on-error").and_then(Node::text) == Some("true")
    }
}

impl<'a> Step<'a> {
    pub fn text(&self, key: &str) -> &'a str {
        self.body.get(key).and_then(Node::text).unwrap_or_default()
    }
}

/// Conditions aside.
fn references_in(node: &Node) -> Result<Vec<Reference>, Error> {
    let children: Vec<&Node> = match &node.value {
        Value::Map(entries) => entries
            .iter()
            .filter(|(key, _)| key.text() != Some("if"))
            .map(|(_, value)| value)
            .collect(),
        Value::List(items) => items.iter().collect(),
        _ => return Ok(Template::of(node)?.references()),
    };
    Ok(children
        .into_iter()
        .map(references_in)
        .collect::<Result<Vec<_>, _>>()?
        .concat())
}
