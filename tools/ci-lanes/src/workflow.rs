//! A workflow: its jobs, the graph that their `needs` make, and its path filters.
//!
//! Throughout this crate, a job is referred to by its index in [`Workflow::jobs`].

mod job;
mod step;

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use anyhow::Result;
use gw_files::yaml::{Error, Node};
use gw_findings::{Finding, Rule};
use gw_routing::{FilterStep, Routing};
pub use job::Job;
pub use step::Step;

use crate::expression::{Reference, Template};

pub const FOLDER: &str = ".github/workflows/";
const MAX_JOBS: usize = 2000;

pub struct Workflow<'a> {
    /// The path as the user gave it.
    pub file: String,
    pub tree: &'a Node,
    /// The names of the events under `on`.
    pub triggers: Vec<&'a str>,
    pub jobs: Vec<Job<'a>>,
    pub routing: Routing,
    /// Each job after those that it needs. Jobs in or behind a cycle are missing.
    pub order: Vec<usize>,
    /// The index of each job, by its id in lower case.
    indices: HashMap<String, usize>,
}

/// An output of a job, as another job names it. The job need not declare it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct JobOutput {
    pub job: usize,
    /// The name in lower case.
    pub name: String,
}

/// Reads the YAML that a [`Workflow`] borrows from.
pub fn read_tree(path: &Path) -> Result<Node> {
    Node::parse(&gw_files::input::text(path)?).map_err(|error| error.in_file(path))
}

impl<'a> Workflow<'a> {
    /// `tree` was read from `path`. The workflow names other files from `root`, the repository.
    pub fn new(tree: &'a Node, path: &Path, root: &Path) -> Result<Self> {
        let jobs = read_jobs(tree).map_err(|error| error.in_file(path))?;
        let ids = jobs.iter().map(|job| job.id.to_lowercase());
        let mut workflow = Self {
            file: path.display().to_string(),
            tree,
            triggers: read_triggers(tree),
            indices: ids.zip(0..).collect(),
            jobs,
            routing: Routing::of_workflow(tree, path, root)?,
            order: Vec::new(),
        };
        workflow.resolve_needs();
        workflow.order_jobs();
        Ok(workflow)
    }

    fn resolve_needs(&mut self) {
        for index in 0..self.jobs.len() {
            let names = self.jobs[index].named_needs().iter();
            self.jobs[index].needs = names.filter_map(|name| self.find(name.text()?)).collect();
        }
    }

    /// Fills in `order`, and the ancestors of each job in it.
    fn order_jobs(&mut self) {
        let mut is_placed = vec![false; self.jobs.len()];
        loop {
            let placed_before = self.order.len();
            for index in 0..self.jobs.len() {
                let needs = &self.jobs[index].needs;
                if !is_placed[index] && needs.iter().all(|&need| is_placed[need]) {
                    self.jobs[index].ancestors = self.with_their_ancestors(needs);
                    is_placed[index] = true;
                    self.order.push(index);
                }
            }
            if self.order.len() == placed_before {
                return;
            }
        }
    }

    fn with_their_ancestors(&self, jobs: &[usize]) -> BTreeSet<usize> {
        let ancestors = jobs.iter().flat_map(|&job| &self.jobs[job].ancestors);
        ancestors.chain(jobs).copied().collect()
    }

    /// The index of the job with this id, in any letter case.
    pub fn find(&self, id: &str) -> Option<usize> {
        self.indices.get(&id.to_lowercase()).copied()
    }

    /// Whether another workflow can call this one.
    pub fn can_be_called(&self) -> bool {
        self.triggers.contains(&"workflow_call")
    }

    /// A finding at a line of this workflow's file.
    pub fn finding(&self, rule: &'static Rule, line: usize, problem: impl Into<String>) -> Finding {
        Finding::new(rule, &self.file, line, problem)
    }

    /// The index in `routing.steps` of the job's step with this id, if that step filters paths.
    pub fn filter_step_index(&self, job: &Job<'_>, id: &str) -> Option<usize> {
        let mut steps = self.routing.steps.iter();
        steps.position(|step| step.job == job.id && step.id.eq_ignore_ascii_case(id))
    }

    pub fn filter_step(&self, job: &Job<'_>, id: &str) -> Option<&FilterStep> {
        Some(&self.routing.steps[self.filter_step_index(job, id)?])
    }

    /// Whether the job has a filter step.
    pub fn filters_paths(&self, job: &Job<'_>) -> bool {
        self.routing.steps.iter().any(|step| step.job == job.id)
    }

    /// The groups that one of the job's outputs is computed from.
    pub fn groups_behind(&self, job: &Job<'_>, output: &Template<'_>) -> Vec<String> {
        let mut names = Vec::new();
        for reference in output.references() {
            if let ["steps", id, "outputs", name] = reference.parts()[..]
                && let Some(step) = self.filter_step(job, id)
                && has_group(step, name)
            {
                names.push(name.to_owned());
            }
        }
        names
    }

    /// The groups that a job's own condition reads.
    pub fn groups_gating(&self, job: &Job<'_>) -> Vec<String> {
        self.groups_read_by(&job.condition_references())
    }

    /// The groups behind the job outputs that these references read.
    pub fn groups_read_by(&self, references: &[Reference]) -> Vec<String> {
        let mut names = Vec::new();
        for output in self.outputs_read_by(references) {
            let source = &self.jobs[output.job];
            if let Some(template) = source.output(&output.name) {
                names.extend(self.groups_behind(source, template));
            }
        }
        names
    }

    pub fn outputs_read_by(&self, references: &[Reference]) -> Vec<JobOutput> {
        let mut outputs = Vec::new();
        for reference in references {
            if let ["needs", id, "outputs", name, ..] = reference.parts()[..]
                && let Some(job) = self.find(id)
            {
                let name = name.to_owned();
                outputs.push(JobOutput { job, name });
            }
        }
        outputs
    }
}

/// Whether the step has a group of this name, in any ASCII letter case.
pub fn has_group(step: &FilterStep, name: &str) -> bool {
    let mut groups = step.filters.groups.iter();
    groups.any(|group| group.name.eq_ignore_ascii_case(name))
}

fn read_jobs(tree: &Node) -> Result<Vec<Job<'_>>, Error> {
    let entries = tree.get("jobs").map(Node::entries).unwrap_or_default();
    if !(1..=MAX_JOBS).contains(&entries.len()) {
        let message = format!("a workflow must have 1 to {MAX_JOBS} `jobs`; check the path");
        return Err(tree.error(message));
    }
    let entries = entries.iter();
    entries.map(|(id, body)| Job::read(id, body)).collect()
}

/// `on` can be one name, a list of names, or a mapping from names to their settings.
fn read_triggers(tree: &Node) -> Vec<&str> {
    let Some(on) = tree.get("on") else {
        return Vec::new();
    };
    let keys = on.entries().iter().map(|(name, _)| name);
    let names = on.items().iter().chain(keys);
    names.filter_map(Node::text).collect()
}
