//! What an expression sees in one job of one run, when that job's steps are not evaluated.

use github_actions_expressions::call::Function;
use gw_symbolic::{Case, Condition, Doubt, Field, Source, Text, Unknown, Value};

use crate::expression::Template;
use crate::model::evaluate::{self, Scope};
use crate::model::facts::JobResult;
use crate::model::fault::FaultKind;
use crate::model::run::{JobScope, Level};
use crate::model::{functions, shared};
use crate::workflow::{Job, JobOutput, Step};

impl Scope for JobScope<'_, '_> {
    fn status(&self, function: &Function) -> Condition {
        let is_cancelled = Condition::from(self.run.is_cancelled());
        match (function, self.level) {
            (Function::Success, Level::Job) => {
                !is_cancelled & self.run.ancestors_succeed(self.index)
            }
            (Function::Failure, Level::Job) => self.run.an_ancestor_fails(self.index),
            (Function::Failure, _) => Condition::FALSE,
            (Function::Cancelled, _) => is_cancelled,
            // These are `always()`, and `success()` in a step.
            _ => Condition::TRUE,
        }
    }

    fn context(&self, root: &str, keys: &[&str]) -> Value {
        let run = self.run;
        match (root, keys) {
            ("needs", _) => self.ended_jobs(keys),
            ("jobs", _) if self.level == Level::Call => self.ended_jobs(keys),
            ("github", _) => run.model.github(keys),
            ("inputs", _) => match &run.inputs {
                Some(inputs) => functions::property(inputs, keys),
                None => run.model.input(keys),
            },
            ("steps", [id, "outputs", name]) => self.step_output(id, name).into(),
            // These tell how the job is going, so they change when it is the one with the fault.
            ("steps", _) | ("job", ["status"]) if run.fault_of(self.index).is_some() => {
                self.unread().into()
            }
            ("steps", _) | ("job", ["status"]) => {
                self.own_unknown(root, keys, Source::Output).into()
            }
            ("env", [_]) => Text::from(self.own_unknown(root, keys, Source::Setting)).into(),
            ("env" | "matrix", _) => self.own_unknown(root, keys, Source::Setting).into(),
            ("vars" | "secrets", [_]) => Text::from(shared::setting(root, keys)).into(),
            _ => shared::setting(root, keys).into(),
        }
    }
}

impl<'m> JobScope<'_, 'm> {
    pub fn job(&self) -> &'m Job<'m> {
        &self.run.workflow.jobs[self.index]
    }

    /// Some contexts differ from job to job, so the job is a part of the unknown's name.
    fn own_unknown(&self, root: &str, keys: &[&str], source: Source) -> Unknown {
        Unknown::named(
            &format!("{root}.{} of `{}`", keys.join("."), self.job().path),
            source,
        )
    }

    fn unread(&self) -> Unknown {
        Unknown::unread(Doubt::Blind, Some(self.job().line))
    }

    /// The value of `needs.KEYS`, or of `jobs.KEYS`.
    fn ended_jobs(&self, keys: &[&str]) -> Value {
        let (id, rest) = match keys {
            ["*", "result"] => {
                let needs = self.job().needs.iter();
                return Value::array(needs.map(|&need| Case::always(self.result_of(need).into())));
            }
            [] | ["*", ..] => {
                let jobs = &self.run.workflow.jobs;
                let needs = self.job().needs.iter();
                let entries =
                    needs.map(|&need| Case::always(Field::new(jobs[need].id, self.entry_of(need))));
                return functions::property(&Value::object(entries), keys);
            }
            [id, rest @ ..] => (id, rest),
        };
        let job = match self.run.workflow.find(id) {
            Some(job) if self.level == Level::Call || self.job().needs_directly(job) => job,
            // The context holds only the jobs that are needed directly.
            _ => return Value::null(),
        };
        match rest {
            ["result"] => self.result_of(job).into(),
            ["outputs", name] if *name != "*" => {
                let name = (*name).to_owned();
                self.run.output(&JobOutput { job, name }).into()
            }
            _ => functions::property(&self.entry_of(job), rest),
        }
    }

    fn result_of(&self, job: usize) -> Text {
        Text::one_of(
            JobResult::ALL.map(|result| Case::new(self.run.ends(job, result), result.word())),
        )
    }

    /// A job's entry in the `needs` context. An empty output is left out of it.
    fn entry_of(&self, job: usize) -> Value {
        let result = Field::new("result", self.result_of(job));
        let source = &self.run.workflow.jobs[job];
        let mut outputs = Vec::new();
        for output in source.outputs() {
            let name = output.name.clone();
            let text = self.run.output(&JobOutput { job, name });
            outputs.push(Case::new(
                !text.is_empty(),
                Field::new(output.written_name, text),
            ));
        }
        let mut outputs = Value::object(outputs);
        if source.calls_an_unread_workflow() {
            outputs =
                Unknown::named(&format!("needs.{}.outputs", source.path), Source::Output).into();
        }
        Value::object([result, Field::new("outputs", outputs)].map(Case::always))
    }

    /// The value of `steps.ID.outputs.NAME`.
    fn step_output(&self, id: &str, name: &str) -> Text {
        let unknown = || {
            self.own_unknown("steps", &[id, "outputs", name], Source::Output)
                .into()
        };
        let Some(step) = self.job().step(id) else {
            return unknown();
        };
        let fault = self.run.fault_of(self.index);
        let filter = self.run.workflow.filter_step_index(self.job(), id);
        if fault == Some(FaultKind::FilterStepFails) && step.continues_on_error() {
            return Text::default();
        }
        // A step that runs after a failure may be there to report it.
        if fault.is_some() && step.condition.as_ref().is_some_and(Template::checks_status) {
            return self.unread().into();
        }
        // After a filter step's failure, any other step may be the fallback for it.
        if fault == Some(FaultKind::FilterStepFails) && filter.is_none() {
            return self.unread().into();
        }
        let text = match filter.and_then(|index| self.run.model.filter_output(index, name)) {
            Some(text) => Text::choose(self.filter_step_runs(step), &text, &Text::default()),
            None => unknown(),
        };
        Text::choose(self.keeps_outputs(Some(step)), &text, &Text::default())
    }

    fn filter_step_runs(&self, step: &Step<'_>) -> Condition {
        // A condition that reads steps may read this very step, and evaluating it would not end.
        // Whether the step is skipped then becomes one more unknown, named after the step.
        if step.condition.as_ref().is_some_and(Template::reads_steps) {
            return !self
                .own_unknown("steps", &[step.text("id"), "outcome"], Source::Output)
                .equals("skipped");
        }
        evaluate::condition(self, step.condition.as_ref())
    }

    /// When the outputs of a step, or else of the whole job, are set in spite of the job's fault.
    ///
    /// They are if the job fails later. If no step follows, that would be in its clean-up, which a
    /// proof must allow for, but which is too unusual for a counterexample.
    pub fn keeps_outputs(&self, step: Option<&Step<'_>>) -> Condition {
        if matches!(
            self.run.fault_of(self.index),
            None | Some(FaultKind::FilterStepFails)
        ) {
            return Condition::TRUE;
        }
        let job = self.job();
        if let [only] = &job.steps[..]
            && is_one_echo(only.text("run"))
        {
            return Condition::FALSE;
        }
        match (step, job.steps.last()) {
            (Some(step), Some(last)) if !std::ptr::eq(step, last) => {
                let name = format!("`{}` getting past its step `{}`", job.id, step.text("id"));
                Unknown::named(&name, Source::Output).holds()
            }
            _ => {
                let source = Source::Unread {
                    doubt: Doubt::Chore,
                    line: Some(job.line),
                };
                Unknown::named(&format!("`{}` setting its outputs", job.id), source).holds()
            }
        }
    }
}

/// A job that has just such a script cannot fail once it has written its output.
fn is_one_echo(script: &str) -> bool {
    script.starts_with("echo ") && !script.trim_end().contains(['\n', ';', '&', '|'])
}
