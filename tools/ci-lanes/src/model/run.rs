//! One run of a workflow: when each job starts, how it ends, and what it outputs.
//!
//! Much is unknown when a workflow is only read, such as the event or the changed files. So the
//! answer to "when does this happen?" is a condition: a Boolean formula over those unknowns, held
//! as a [`Bdd`] (a binary decision diagram).
//!
//! A job's condition reads the jobs before it, and their outputs are expressions again. So a
//! [`Run`] and the [`Scope`] that it gives to an expression call each other.

use std::cell::RefCell;
use std::collections::HashMap;

use biodivine_lib_bdd::Bdd;
use github_actions_expressions::Evaluation;
use github_actions_expressions::call::Function;

use crate::expression::Template;
use crate::model::evaluate::{self, Scope};
use crate::model::facts::JobResult;
use crate::model::fault::{Fault, FaultKind};
use crate::model::logic::Logic;
use crate::model::shared::Model;
use crate::model::value::{Case, Cases, ListForm, Value, Word};
use crate::workflow::{Job, JobOutput, Step};

pub struct Run<'m> {
    pub model: &'m Model<'m>,
    fault: Option<Fault>,
    /// The condition under which each job starts, by the job's index. It is plain false for a job
    /// that was not worked out.
    pub starts: Vec<Bdd>,
    /// The outputs that were read so far. They stay valid, because a job reads only the jobs that
    /// it needs, and those were worked out before it.
    outputs: RefCell<HashMap<JobOutput, Cases>>,
}

impl<'m> Model<'m> {
    /// The run in which nothing goes wrong.
    ///
    /// Only the `wanted` jobs are worked out, so the ancestors of each must be wanted too.
    pub fn clean_run(&'m self, wanted: impl Fn(usize) -> bool) -> Run<'m> {
        let mut run = Run {
            model: self,
            fault: None,
            starts: vec![self.logic.constant(false); self.workflow.jobs.len()],
            outputs: RefCell::default(),
        };
        run.work_out_starts(wanted);
        run
    }
}

impl Run<'_> {
    /// This run with one thing made to go wrong, such as a failed job. Only the job `watched`, and
    /// the jobs between the faulty one and it, are worked out again.
    pub fn with_fault(&self, fault: Fault, watched: usize) -> Self {
        let jobs = &self.model.workflow.jobs;
        let mut run = Self {
            model: self.model,
            fault: Some(fault),
            starts: self.starts.clone(),
            outputs: RefCell::default(),
        };
        run.work_out_starts(|job| {
            job == watched || (jobs[job].comes_after(fault.job) && jobs[watched].comes_after(job))
        });
        run
    }

    fn work_out_starts(&mut self, wanted: impl Fn(usize) -> bool) {
        let workflow = self.model.workflow;
        for &index in &workflow.order {
            if wanted(index) {
                let job = &workflow.jobs[index];
                let scope = self.scope(job, Level::Job);
                self.starts[index] = evaluate::condition(&scope, job.condition.as_ref());
            }
        }
    }

    /// When a job ends with this result.
    pub fn ends(&self, job: usize, result: JobResult) -> Bdd {
        let logic = &self.model.logic;
        // A real result, which `gate` supplies, overrides the model.
        if let Some(ended) = self.model.facts.observed.get(&job) {
            return logic.constant(ended.has_result(result));
        }
        let result_if_started = match self.fault {
            Some(fault) if fault.job == job => fault.result(),
            _ => JobResult::Success,
        };
        if result == JobResult::Skipped {
            self.starts[job].not()
        } else if result == result_if_started {
            self.starts[job].clone()
        } else {
            logic.constant(false)
        }
    }

    /// The value that later jobs see in an output.
    pub fn output(&self, output: &JobOutput) -> Cases {
        if let Some(known) = self.outputs.borrow().get(output) {
            return known.clone();
        }
        let value = self.work_out_output(output.job, &output.name);
        let mut outputs = self.outputs.borrow_mut();
        outputs.insert(output.clone(), value.clone());
        value
    }

    fn work_out_output(&self, index: usize, name: &str) -> Cases {
        let model = self.model;
        let logic = &model.logic;
        if let Some(ended) = model.facts.observed.get(&index) {
            return match ended.outputs.get(name) {
                Some(text) => Cases::text(logic, text),
                None => Cases::null(logic),
            };
        }
        let job = &model.workflow.jobs[index];
        let value = match job.output(name) {
            // This output carries the verdict of a `prose-scan` step. Its template only names that
            // step, which is not evaluated, so the model's own "is the change prose?" stands in.
            Some(_) if name.eq_ignore_ascii_case(model.prose_output) => {
                Cases::boolean(logic, &model.is_prose_only()).into_text()
            }
            Some(template) => self.value_in_step(job, template).into_text(),
            None if job.calls_a_workflow() => {
                Cases::opaque(logic, format!("needs.{}.outputs.{name}", job.id))
            }
            None => Cases::null(logic),
        };
        // A job that is skipped, or that stops early, sets no output.
        let succeeds = self.ends(index, JobResult::Success);
        Cases::choose(logic, &succeeds, &value, &Cases::null(logic))
    }

    /// The value of a template that stands in one of the job's steps or outputs.
    pub fn value_in_step(&self, job: &Job<'_>, template: &Template<'_>) -> Cases {
        evaluate::template(&self.scope(job, Level::Step), template)
    }

    /// When a step runs, given that its job starts and that the steps before it succeed.
    pub fn step_runs(&self, job: &Job<'_>, step: &Step<'_>) -> Bdd {
        evaluate::condition(&self.scope(job, Level::Step), step.condition.as_ref())
    }
}

/// Where in a job an expression stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    /// In the job's own condition, the status functions speak of the jobs before it.
    Job,
    /// In a step, they speak of the steps before it, which are taken to succeed.
    Step,
}

/// What an expression sees in one job of one run.
struct JobScope<'s, 'm> {
    run: &'s Run<'m>,
    job: &'s Job<'s>,
    level: Level,
}

impl<'m> Run<'m> {
    fn scope<'s>(&'s self, job: &'s Job<'s>, level: Level) -> JobScope<'s, 'm> {
        JobScope {
            run: self,
            job,
            level,
        }
    }
}

impl Scope for JobScope<'_, '_> {
    fn logic(&self) -> &Logic {
        &self.run.model.logic
    }

    fn job_id(&self) -> &str {
        self.job.id
    }

    fn status(&self, function: &Function) -> Bdd {
        let logic = self.logic();
        let fault_kind = self.run.fault.map(|fault| fault.kind);
        let run_is_cancelled = fault_kind == Some(FaultKind::RunIsCancelled);
        match (function, self.level) {
            (Function::Success, Level::Job) if run_is_cancelled => logic.constant(false),
            (Function::Success, Level::Job) => logic.all(self.ancestors_end(JobResult::Success)),
            (Function::Failure, Level::Job) => logic.any(self.ancestors_end(JobResult::Failure)),
            (Function::Failure, Level::Step) => logic.constant(false),
            (Function::Cancelled, _) => logic.constant(run_is_cancelled),
            // These are `always()`, and `success()` in a step.
            _ => logic.constant(true),
        }
    }

    fn context(&self, root: &str, keys: &[&str]) -> Option<Cases> {
        if let ("steps", [id, "outputs", name]) = (root, keys)
            && let Some(output) = self.filter_output(id, name)
        {
            return Some(output);
        }
        match root {
            "needs" => self.needs(keys),
            "github" => self.run.model.github(keys),
            "inputs" => self.run.model.input(keys),
            // These differ from job to job, so the job is a part of the unknown's name.
            "steps" | "env" | "matrix" => {
                let name = format!("{root}.{} of `{}`", keys.join("."), self.job.id);
                Some(Cases::opaque(self.logic(), name))
            }
            _ => None,
        }
    }
}

impl JobScope<'_, '_> {
    /// When each ancestor ends with this result. A skip or a failure spreads from every ancestor,
    /// and not only from the jobs that are needed directly.
    fn ancestors_end(&self, result: JobResult) -> impl Iterator<Item = Bdd> {
        let ancestors = self.job.ancestors.iter();
        ancestors.map(move |&ancestor| self.run.ends(ancestor, result))
    }

    /// The value of `needs.KEYS`.
    fn needs(&self, keys: &[&str]) -> Option<Cases> {
        let (id, rest) = match keys {
            [] | ["*"] | ["*", "result"] => return Some(self.all_results()),
            [id, rest @ ..] => (*id, rest),
        };
        let job = match self.run.model.workflow.find(id) {
            Some(job) if self.job.needs.contains(&job) => job,
            // Any other form of `needs.*` stays unknown.
            _ if id == "*" => return None,
            // The context holds only the jobs that are needed directly.
            _ => return Some(Cases::null(self.logic())),
        };
        match rest {
            ["result"] => Some(self.result_of(job)),
            ["outputs", name] => {
                let name = (*name).to_owned();
                Some(self.run.output(&JobOutput { job, name }))
            }
            _ => None,
        }
    }

    fn result_of(&self, job: usize) -> Cases {
        let cases = JobResult::ALL.map(|result| Case {
            when: self.run.ends(job, result),
            value: Value::Known(Evaluation::String(result.word().to_owned())),
        });
        Cases::merge(self.logic(), cases)
    }

    /// The list of the needed jobs' results. It also stands for the whole `needs` context, which
    /// workflows search for those same words.
    fn all_results(&self) -> Cases {
        let mut words = Vec::new();
        for &job in &self.job.needs {
            for result in JobResult::ALL {
                let when = self.run.ends(job, result);
                if !when.is_false() {
                    let text = result.word().to_owned();
                    words.push(Word { when, text });
                }
            }
        }
        Cases::words(self.logic(), words, ListForm::Array)
    }

    /// The value of `steps.ID.outputs.NAME`, if that is a known output of a filter step.
    fn filter_output(&self, id: &str, name: &str) -> Option<Cases> {
        let model = self.run.model;
        let logic = &model.logic;
        let index = model.workflow.filter_step_index(self.job, id)?;
        let value = model.filter_output(index, name)?;
        let step = self.job.step(id)?;
        // A condition that reads steps may read this very step, and evaluating it would not end.
        // Whether the step is skipped then becomes one more unknown, named after the step.
        let runs = if step.condition.as_ref().is_some_and(Template::reads_steps) {
            let subject = format!("step {id} of `{}`", self.job.id);
            logic.equals(&subject, "skipped").not()
        } else {
            self.run.step_runs(self.job, step)
        };
        Some(Cases::choose(logic, &runs, &value, &Cases::null(logic)))
    }
}
