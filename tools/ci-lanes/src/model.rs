//! Runs a workflow on paper. Whatever is not given stays a variable, so one run covers every value of it.

mod evaluate;
mod logic;
mod value;

use std::cell::RefCell;
use std::collections::HashMap;

pub use biodivine_lib_bdd::Bdd;
use github_actions_expressions::Evaluation;
pub use logic::{Logic, Unknown};
pub use value::{Cases, Value};

use crate::expression::Template;
use crate::workflow::{Job, Workflow};

/// For triggers, and the items of literal lists.
const SPARE_UNKNOWNS: usize = 256;

/// What is known about a run. The default is nothing.
#[derive(Default)]
pub struct Facts {
    /// For each filter step, its outputs by name in lower case.
    pub step_outputs: Vec<HashMap<String, String>>,
    pub prose_only: Option<bool>,
    pub github: serde_json::Value,
    /// Jobs that have really ended.
    pub observed: HashMap<usize, Ended>,
}

pub struct Ended {
    pub result: String,
    pub outputs: HashMap<String, String>,
}

/// The one thing that goes wrong in a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mishap {
    None,
    Fails(usize),
    /// As by its timeout, while the run goes on.
    IsCancelled(usize),
    RunIsCancelledDuring(usize),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Run,
    Skip,
    Unknown,
}

impl Fate {
    pub fn word(self) -> &'static str {
        match self {
            Self::Run => "run",
            Self::Skip => "skip",
            Self::Unknown => "unknown",
        }
    }

    pub fn of(runs: &Bdd) -> Self {
        match (runs.is_true(), runs.is_false()) {
            (true, _) => Self::Run,
            (_, true) => Self::Skip,
            _ => Self::Unknown,
        }
    }
}

pub struct Model<'m> {
    pub workflow: &'m Workflow<'m>,
    pub logic: Logic,
    facts: Facts,
    prose_output: &'m str,
}

/// One run: for each job, when it starts.
pub struct Run<'m> {
    pub model: &'m Model<'m>,
    mishap: Mishap,
    pub starts: Vec<Bdd>,
    /// Those read so far. A job reads only the jobs that it needs, and they were decided before it.
    outputs: RefCell<HashMap<(usize, String), Cases>>,
}

impl<'m> Model<'m> {
    pub fn new(workflow: &'m Workflow<'m>, facts: Facts, prose_output: &'m str) -> Self {
        let groups = workflow
            .routing
            .steps
            .iter()
            .map(|step| step.filters.groups.len());
        // Each mention of a context can bring an unknown for a comparison, a call and a truth value.
        let mentions = workflow.jobs.iter().map(|job| job.references.len());
        let logic = Logic::with_room_for(
            groups.sum::<usize>() + 3 * mentions.sum::<usize>() + SPARE_UNKNOWNS,
        );
        Self {
            workflow,
            logic,
            facts,
            prose_output,
        }
    }

    /// A run in which nothing fails, worked out for the `wanted` jobs, which must include their ancestors.
    pub fn clean_run(&'m self, wanted: impl Fn(usize) -> bool) -> Run<'m> {
        let mut run = Run {
            model: self,
            mishap: Mishap::None,
            starts: vec![self.logic.constant(false); self.workflow.jobs.len()],
            outputs: RefCell::default(),
        };
        run.decide(wanted);
        run
    }

    pub fn prose(&self) -> Bdd {
        self.facts.prose_only.map_or_else(
            || self.logic.variable(Unknown::Prose),
            |known| self.logic.constant(known),
        )
    }
}

impl<'m> Run<'m> {
    /// The same run with a mishap, worked out as far as the job `last`.
    pub fn with(&self, mishap: Mishap, last: usize) -> Self {
        let jobs = &self.model.workflow.jobs;
        let mut run = Self {
            model: self.model,
            mishap,
            starts: self.starts.clone(),
            outputs: RefCell::default(),
        };
        let follows = |job: usize| {
            mishap
                .job()
                .is_some_and(|broken| jobs[job].ancestors.contains(&broken))
        };
        run.decide(|job| job == last || (follows(job) && jobs[last].ancestors.contains(&job)));
        run
    }

    fn decide(&mut self, wanted: impl Fn(usize) -> bool) {
        for &index in self
            .model
            .workflow
            .order
            .iter()
            .filter(|&&index| wanted(index))
        {
            let job = &self.model.workflow.jobs[index];
            self.starts[index] = evaluate::Scope {
                run: self,
                job,
                in_step: false,
            }
            .holds(job.condition.as_ref());
        }
    }

    /// When a job ends with this result.
    pub fn ends(&self, job: usize, result: &str) -> Bdd {
        let logic = &self.model.logic;
        if let Some(ended) = self.model.facts.observed.get(&job) {
            return logic.constant(ended.result == result);
        }
        let if_it_starts = match self.mishap {
            Mishap::Fails(broken) if broken == job => "failure",
            _ if self.mishap.job() == Some(job) => "cancelled",
            _ => "success",
        };
        match result {
            "skipped" => self.starts[job].not(),
            _ if result == if_it_starts => self.starts[job].clone(),
            _ => logic.constant(false),
        }
    }

    pub fn output(&self, index: usize, name: &str) -> Cases {
        let key = (index, name.to_owned());
        if let Some(known) = self.outputs.borrow().get(&key) {
            return known.clone();
        }
        let value = self.work_out_output(index, name);
        self.outputs.borrow_mut().insert(key, value.clone());
        value
    }

    /// A job that is skipped or breaks early sets no output.
    fn work_out_output(&self, index: usize, name: &str) -> Cases {
        let Model {
            workflow,
            logic,
            facts,
            prose_output,
        } = self.model;
        let job = &workflow.jobs[index];
        if let Some(ended) = facts.observed.get(&index) {
            return Cases::known(
                logic,
                ended
                    .outputs
                    .get(name)
                    .cloned()
                    .map_or(Evaluation::Null, Evaluation::String),
            );
        }
        let succeeds = self.ends(index, "success");
        let value = match job.output(name) {
            Some(_) if name.eq_ignore_ascii_case(prose_output) => {
                Cases::flag(logic, &self.model.prose()).into_text()
            }
            Some(template) => self.in_step(job, template).into_text(),
            None if job.calls_a_workflow() => {
                Cases::opaque(logic, format!("needs.{}.outputs.{name}", job.id))
            }
            None => Cases::known(logic, Evaluation::Null),
        };
        Cases::choose(
            logic,
            &succeeds,
            &value,
            &Cases::known(logic, Evaluation::Null),
        )
    }

    pub fn in_step(&self, job: &Job<'_>, template: &Template<'_>) -> Cases {
        evaluate::Scope {
            run: self,
            job,
            in_step: true,
        }
        .template(template)
    }

    pub fn step_runs(&self, job: &Job<'_>, condition: Option<&Template<'_>>) -> Bdd {
        evaluate::Scope {
            run: self,
            job,
            in_step: true,
        }
        .holds(condition)
    }
}

impl Mishap {
    pub fn job(self) -> Option<usize> {
        match self {
            Self::None => None,
            Self::Fails(job) | Self::IsCancelled(job) | Self::RunIsCancelledDuring(job) => {
                Some(job)
            }
        }
    }
}
