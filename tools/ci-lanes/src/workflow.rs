//! A workflow: its jobs, the graph that their `needs` make, and its path filters.
//!
//! Throughout this crate, a job is referred to by its index in [`Workflow::jobs`].

mod job;
mod local;
mod output;
mod step;

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::path::Path;
use std::rc::Rc;

use anyhow::Result;
use fixedbitset::FixedBitSet;
use gw_files::yaml::{Error, Node};
use gw_findings::{Finding, Rule};
use gw_routing::{FilterStep, Routing};
pub use local::{LocalFiles, read_tree};
pub use output::DeclaredOutput;
pub use step::Step;

use crate::expression::{Reference, Template};
use crate::filter_output;

pub const FOLDER: &str = ".github/workflows/";
const MAX_JOBS: usize = 2000;
/// No more calls of other workflows are followed, which also ends a circle of them.
const MAX_CALLS: usize = 200;

pub struct Workflow<'a> {
    /// The path as the user gave it.
    pub file: String,
    pub tree: &'a Node,
    /// The names of the events under `on`.
    pub triggers: Vec<&'a str>,
    pub jobs: Vec<Job<'a>>,
    /// The outputs that it gives to a workflow that calls it.
    pub outputs: Vec<DeclaredOutput<'a>>,
    /// A called workflow shares this with its caller.
    pub routing: Rc<Routing>,
    pub local_files: &'a LocalFiles,
    /// Each job after those that it needs. Jobs in or behind a cycle are missing.
    pub order: Vec<usize>,
    /// The index of each job, by its id in lower case.
    indices: HashMap<String, usize>,
}

/// A job and a workflow hold each other, so both are defined here. `job.rs` reads a job.
pub struct Job<'a> {
    pub id: &'a str,
    /// The id, after those of the jobs that call its workflow, as in `changes/filter`.
    pub path: String,
    pub line: usize,
    pub body: &'a Node,
    /// The indices of the jobs that it needs directly. A name that is no job's is left out.
    pub needs: Vec<usize>,
    /// The same indices as a set.
    direct_needs: FixedBitSet,
    /// The indices of the jobs that it needs, directly or through others.
    pub ancestors: FixedBitSet,
    pub condition: Option<Template<'a>>,
    outputs: Vec<DeclaredOutput<'a>>,
    pub steps: Vec<Step<'a>>,
    /// The workflow that it calls, if that is in this repository and can be read.
    pub called: Option<Box<Workflow<'a>>>,
    /// Everything that any of its expressions reads.
    pub references: Vec<Reference>,
}

/// An output of a job, as another job names it. The job need not declare it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct JobOutput {
    pub job: usize,
    /// The name in lower case.
    pub name: String,
}

impl<'a> Workflow<'a> {
    /// `tree` was read from `path`. The workflow names other files from `root`, the repository.
    pub fn new(
        tree: &'a Node,
        local_files: &'a LocalFiles,
        path: &Path,
        root: &Path,
    ) -> Result<Self> {
        let file = path.display().to_string();
        let mut workflow =
            Self::read(tree, local_files, file, "").map_err(|error| error.in_file(path))?;
        workflow.routing = Rc::new(Routing::of_workflow(tree, path, root)?);
        workflow.follow_calls(&Cell::new(0));
        Ok(workflow)
    }

    /// `callers` is the start of each job's path, such as `changes/`.
    fn read(
        tree: &'a Node,
        local_files: &'a LocalFiles,
        file: String,
        callers: &str,
    ) -> Result<Self, Error> {
        let jobs = read_jobs(tree, callers)?;
        let ids = jobs.iter().map(|job| job.id.to_lowercase());
        let mut workflow = Self {
            file,
            tree,
            triggers: read_triggers(tree),
            indices: ids.zip(0..).collect(),
            jobs,
            outputs: Vec::new(),
            routing: Rc::default(),
            local_files,
            order: Vec::new(),
        };
        workflow.outputs = DeclaredOutput::read_all(workflow.call_setting("outputs"))?;
        workflow.resolve_needs();
        workflow.order_jobs();
        Ok(workflow)
    }

    /// A called workflow that cannot be read is left out. Checking that file reports the cause.
    fn follow_calls(&mut self, calls: &Cell<usize>) {
        for job in &mut self.jobs {
            let Some(tree) = self.local_files.get(job.uses()) else {
                continue;
            };
            if calls.replace(calls.get() + 1) >= MAX_CALLS {
                return;
            }
            let file = job.uses().trim_start_matches("./").to_owned();
            if let Ok(mut called) =
                Self::read(tree, self.local_files, file, &format!("{}/", job.path))
                && called.order.len() == called.jobs.len()
            {
                called.routing = self.routing.clone();
                called.follow_calls(calls);
                job.called = Some(Box::new(called));
            }
        }
    }

    fn resolve_needs(&mut self) {
        for index in 0..self.jobs.len() {
            let names = self.jobs[index].named_needs().iter();
            let needs: Vec<usize> = names.filter_map(|name| self.find(name.text()?)).collect();
            let job = &mut self.jobs[index];
            for need in needs {
                job.direct_needs.grow(need + 1);
                if !job.direct_needs.put(need) {
                    job.needs.push(need);
                }
            }
        }
    }

    /// Fills in `order`, and the ancestors of each job in it.
    fn order_jobs(&mut self) {
        let mut needed_by = vec![Vec::new(); self.jobs.len()];
        let mut unplaced_needs = Vec::new();
        let mut ready = BinaryHeap::new();
        for (index, job) in self.jobs.iter().enumerate() {
            for &need in &job.needs {
                needed_by[need].push(index);
            }
            unplaced_needs.push(job.needs.len());
            if job.needs.is_empty() {
                ready.push(Reverse(index));
            }
        }
        while let Some(Reverse(index)) = ready.pop() {
            let mut ancestors = FixedBitSet::with_capacity(self.jobs.len());
            for &need in &self.jobs[index].needs {
                ancestors.insert(need);
                ancestors.union_with(&self.jobs[need].ancestors);
            }
            self.jobs[index].ancestors = ancestors;
            self.order.push(index);
            for &later in &needed_by[index] {
                unplaced_needs[later] -= 1;
                if unplaced_needs[later] == 0 {
                    ready.push(Reverse(later));
                }
            }
        }
    }

    /// What stands under an event in `on`.
    pub fn trigger_settings(&self, event: &str) -> Option<&'a Node> {
        self.tree.get("on")?.get(event)
    }

    /// The `inputs` or the `outputs` that it has when another workflow calls it.
    pub fn call_setting(&self, key: &str) -> Option<&'a Node> {
        self.trigger_settings("workflow_call")?.get(key)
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
        steps.position(|step| step.job == job.path && step.id.eq_ignore_ascii_case(id))
    }

    pub fn filter_step(&self, job: &Job<'_>, id: &str) -> Option<&FilterStep> {
        Some(&self.routing.steps[self.filter_step_index(job, id)?])
    }

    /// Whether the job has a filter step, or calls a workflow that has.
    pub fn filters_paths(&self, job: &Job<'_>) -> bool {
        let mut steps = self.routing.steps.iter();
        steps.any(|step| {
            step.job
                .strip_prefix(&job.path)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        })
    }

    /// The groups that one of the job's outputs is computed from.
    pub fn groups_behind(&self, job: &Job<'_>, output: &str) -> Vec<String> {
        let Some(template) = job.output(output) else {
            return Vec::new();
        };
        let mut names = Vec::new();
        for reference in template.references() {
            match (&job.called, &reference.parts()[..]) {
                (Some(called), ["jobs", id, "outputs", name]) => {
                    if let Some(inner) = called.find(id) {
                        names.extend(called.groups_behind(&called.jobs[inner], name));
                    }
                }
                (None, ["steps", id, "outputs", name]) => {
                    if let Some(step) = self.filter_step(job, id) {
                        names.extend(filter_output::group_behind(step, name));
                    }
                }
                _ => {}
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
            names.extend(self.groups_behind(&self.jobs[output.job], &output.name));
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

fn read_jobs<'a>(tree: &'a Node, callers: &str) -> Result<Vec<Job<'a>>, Error> {
    let entries = tree.get("jobs").map(Node::entries).unwrap_or_default();
    if !(1..=MAX_JOBS).contains(&entries.len()) {
        let message = format!("a workflow must have 1 to {MAX_JOBS} `jobs`; check the path");
        return Err(tree.error(message));
    }
    let entries = entries.iter();
    entries
        .map(|(id, body)| Job::read(id, body, callers))
        .collect()
}

/// `on` can be one name, a list of names, or a mapping from names to their settings.
pub fn read_triggers(tree: &Node) -> Vec<&str> {
    let Some(on) = tree.get("on") else {
        return Vec::new();
    };
    let keys = on.entries().iter().map(|(name, _)| name);
    let names = on.items().iter().chain(keys);
    names.filter_map(Node::text).collect()
}
