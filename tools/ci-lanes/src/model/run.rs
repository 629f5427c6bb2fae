//! One run of a workflow: when each job starts, how it ends, and what it outputs.
//!
//! A job's condition reads the jobs before it, and their outputs are expressions again. So a
//! [`Run`] and the [`JobScope`] that it gives to an expression call each other. Each answer is
//! worked out when it is first asked for, and then kept.

use std::cell::RefCell;
use std::collections::HashMap;

use github_actions_expressions::SpannedExpr;
use gw_files::yaml::Node;
use gw_symbolic::{Case, Condition, Field, Source, Text, Unknown, Value};

use crate::model::facts::JobResult;
use crate::model::fault::{Fault, FaultKind};
use crate::model::shared::{self, Model};
use crate::model::{coerce, evaluate};
use crate::workflow::{Job, JobOutput, Workflow};

/// A chain of jobs is followed by recursion, which adds stack when it runs low.
const STACK_RESERVE: usize = 1024 * 1024;
const STACK_INCREMENT: usize = 8 * 1024 * 1024;

pub struct Run<'m> {
    pub model: &'m Model<'m>,
    /// This is the model's workflow, or one that it calls.
    pub workflow: &'m Workflow<'m>,
    pub(super) premise: Premise<'m>,
    /// The `inputs` context, if this is the run of a called workflow.
    pub(super) inputs: Option<Value>,
    /// The line of the call in the model's own workflow, if this is such a run.
    pub(super) call_line: Option<usize>,
    conditions: RefCell<HashMap<(usize, Question), Condition>>,
    outputs: RefCell<HashMap<JobOutput, Text>>,
}

/// What is taken for granted about the jobs' results.
#[derive(Clone, Copy)]
pub(super) enum Premise<'m> {
    /// Every job that starts succeeds.
    Clean,
    /// Each job may have any result and any outputs, whatever those before it have.
    AnyResults { run_is_cancelled: bool },
    /// One thing goes wrong. Apart from the `gates`, every other job that starts succeeds.
    Faulty {
        fault: Fault,
        clean: &'m Run<'m>,
        gates: &'m [usize],
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Question {
    Starts,
    WrittenCondition,
    StepsFail,
    AncestorsSucceed,
    AnAncestorFails,
}

/// Where an expression stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    /// In the job's own condition, the status functions speak of the jobs before it.
    Job,
    /// In its outputs and its filter steps, they speak of its steps, which are taken to succeed.
    Outputs,
    /// The outputs of a called workflow belong to no job, and read the `jobs` context.
    Call,
}

/// One job of a run, as an expression sees it. `scope.rs` works out what it sees.
pub struct JobScope<'s, 'm> {
    pub run: &'s Run<'m>,
    pub index: usize,
    pub level: Level,
}

impl<'m> Run<'m> {
    fn new(model: &'m Model<'m>, premise: Premise<'m>) -> Self {
        Self {
            model,
            workflow: model.workflow,
            premise,
            inputs: None,
            call_line: None,
            conditions: RefCell::default(),
            outputs: RefCell::default(),
        }
    }

    pub fn clean(model: &'m Model<'m>) -> Self {
        Self::new(model, Premise::Clean)
    }

    /// What holds in this run holds in every real one, and it costs one evaluation.
    pub fn with_any_results(model: &'m Model<'m>, run_is_cancelled: bool) -> Self {
        Self::new(model, Premise::AnyResults { run_is_cancelled })
    }

    /// This clean run with one thing made to go wrong.
    pub fn with_fault(&'m self, fault: Fault, gates: &'m [usize]) -> Self {
        Self::new(
            self.model,
            Premise::Faulty {
                fault,
                clean: self,
                gates,
            },
        )
    }

    /// Evaluates the conditions of these jobs, the shortest first.
    ///
    /// A formula stays small if the unknowns that belong together are met together. A lane's short
    /// condition pairs its group with its label, and a long one that lists every group would keep
    /// them apart.
    pub fn meet_unknowns_of(&self, jobs: impl Iterator<Item = usize>) {
        let mut jobs: Vec<usize> = jobs.collect();
        jobs.sort_by_cached_key(|&job| self.workflow.jobs[job].condition_references().len());
        for job in jobs {
            self.written_condition(job);
        }
    }

    fn answer(
        &self,
        job: usize,
        question: Question,
        work_out: impl FnOnce(&Self) -> Condition,
    ) -> Condition {
        if let Premise::Faulty { fault, clean, .. } = self.premise
            && !self.workflow.jobs[job].comes_after(fault.job)
        {
            return clean.answer(job, question, work_out);
        }
        if let Some(&known) = self.conditions.borrow().get(&(job, question)) {
            return known;
        }
        let answer = stacker::maybe_grow(STACK_RESERVE, STACK_INCREMENT, || work_out(self));
        self.conditions.borrow_mut().insert((job, question), answer);
        answer
    }

    pub fn starts(&self, job: usize) -> Condition {
        self.answer(job, Question::Starts, |run| {
            let condition = run.workflow.jobs[job].condition.as_ref();
            match evaluate::implied_status(&run.scope(job, Level::Job), condition) {
                Condition::FALSE => Condition::FALSE,
                implied => implied & run.written_condition(job),
            }
        })
    }

    fn written_condition(&self, job: usize) -> Condition {
        self.answer(job, Question::WrittenCondition, |run| {
            let condition = run.workflow.jobs[job].condition.as_ref();
            evaluate::as_written(&run.scope(job, Level::Job), condition)
        })
    }

    /// A skip or a failure spreads from every ancestor, and not only from the direct needs.
    pub(super) fn ancestors_succeed(&self, job: usize) -> Condition {
        self.answer(job, Question::AncestorsSucceed, |run| {
            let needs = run.workflow.jobs[job].needs.iter();
            Condition::all(
                needs.map(|&need| run.ancestors_succeed(need) & run.ends(need, JobResult::Success)),
            )
        })
    }

    pub(super) fn an_ancestor_fails(&self, job: usize) -> Condition {
        self.answer(job, Question::AnAncestorFails, |run| {
            let needs = run.workflow.jobs[job].needs.iter();
            Condition::any(
                needs.map(|&need| run.an_ancestor_fails(need) | run.ends(need, JobResult::Failure)),
            )
        })
    }

    pub(super) fn fault_of(&self, job: usize) -> Option<FaultKind> {
        match self.premise {
            Premise::Faulty { fault, .. } if fault.job == job => Some(fault.kind),
            _ => None,
        }
    }

    pub(super) fn is_cancelled(&self) -> bool {
        match self.premise {
            Premise::Clean => false,
            Premise::AnyResults { run_is_cancelled } => run_is_cancelled,
            Premise::Faulty { fault, .. } => fault.kind == FaultKind::RunIsCancelled,
        }
    }

    /// When a job that the clean run would start is skipped in this one.
    pub fn loses(&self, job: usize) -> Condition {
        match self.premise {
            Premise::Faulty { clean, .. } => clean.starts(job) & !self.starts(job),
            Premise::Clean | Premise::AnyResults { .. } => Condition::FALSE,
        }
    }

    /// When a job ends with this result.
    pub fn ends(&self, job: usize, result: JobResult) -> Condition {
        // A real result, which `gate` supplies, overrides the model.
        if self.inputs.is_none()
            && let Some(ended) = self.model.facts.observed.get(&job)
        {
            return ended.has_result(result).into();
        }
        if matches!(self.premise, Premise::AnyResults { .. }) {
            return any_result(&self.workflow.jobs[job], result);
        }
        let starts = self.starts(job);
        match (result, self.fault_of(job)) {
            (JobResult::Skipped, _) => !starts,
            (_, Some(fault)) => starts & (result == fault.result()).into(),
            (JobResult::Success, None) => starts & !self.fails_as_a_gate(job),
            (JobResult::Failure, None) => starts & self.fails_as_a_gate(job),
            (JobResult::Cancelled, None) => Condition::FALSE,
        }
    }

    /// One gate can need another, which then passes a fault on.
    fn fails_as_a_gate(&self, job: usize) -> Condition {
        match self.premise {
            Premise::Faulty { fault, gates, .. }
                if gates.contains(&job)
                    && !self.workflow.jobs[job].is_allowed_to_fail()
                    && self.workflow.jobs[job].comes_after(fault.job) =>
            {
                self.answer(job, Question::StepsFail, |run| run.verdict(job).fails)
            }
            _ => Condition::FALSE,
        }
    }

    /// The text that later jobs see in an output.
    pub fn output(&self, output: &JobOutput) -> Text {
        if let Premise::Faulty { fault, clean, .. } = self.premise
            && output.job != fault.job
            && !self.workflow.jobs[output.job].comes_after(fault.job)
        {
            return clean.output(output);
        }
        if let Some(known) = self.outputs.borrow().get(output) {
            return known.clone();
        }
        let text = stacker::maybe_grow(STACK_RESERVE, STACK_INCREMENT, || {
            self.work_out_output(output)
        });
        self.outputs
            .borrow_mut()
            .insert(output.clone(), text.clone());
        text
    }

    fn work_out_output(&self, output: &JobOutput) -> Text {
        if self.inputs.is_none()
            && let Some(ended) = self.model.facts.observed.get(&output.job)
        {
            return ended
                .outputs
                .get(&output.name)
                .map_or("", String::as_str)
                .into();
        }
        let is_skipped = self.ends(output.job, JobResult::Skipped);
        Text::choose(
            is_skipped,
            &Text::default(),
            &self.output_if_started(output),
        )
    }

    /// The text of an output by the workflow's own words, given that its job starts.
    pub fn output_if_started(
        &self,
        &JobOutput {
            job: index,
            ref name,
        }: &JobOutput,
    ) -> Text {
        let job = &self.workflow.jobs[index];
        let unknown = || {
            Unknown::named(
                &format!("needs.{}.outputs.{name}", job.path),
                Source::Output,
            )
            .into()
        };
        let Some(template) = job.output(name) else {
            return if job.calls_an_unread_workflow() {
                unknown()
            } else {
                Text::default()
            };
        };
        if matches!(self.premise, Premise::AnyResults { .. }) {
            return unknown();
        }
        let scope = self.scope(index, Level::Outputs);
        // This output carries the verdict of a `prose-scan` step. Its template only names that
        // step, which is not evaluated, so the model's own "is the change prose?" stands in.
        if name.eq_ignore_ascii_case(self.model.prose_output) {
            let verdict = Text::boolean(self.model.is_prose_only());
            return Text::choose(scope.keeps_outputs(None), &verdict, &Text::default());
        }
        let Some(called) = self.called_by(index) else {
            return coerce::to_text(&evaluate::template(&scope, template));
        };
        let value = evaluate::template(&called.scope(0, Level::Call), template);
        Text::choose(
            scope.keeps_outputs(None),
            &coerce::to_text(&value),
            &Text::default(),
        )
    }

    /// The clean run of the workflow that a job calls, with the inputs that it is given.
    pub(super) fn called_by(&self, job: usize) -> Option<Self> {
        let caller = &self.workflow.jobs[job];
        let workflow = caller.called.as_deref()?;
        let scope = self.scope(job, Level::Job);
        let mut inputs = Vec::new();
        for (name, declaration) in workflow
            .call_setting("inputs")
            .map(Node::entries)
            .unwrap_or_default()
        {
            let name = name.text().unwrap_or_default();
            let given = gw_routing::action_input(caller.body, name).or(declaration.get("default"));
            let value = given.map_or_else(|| "".into(), |node| evaluate::node(&scope, node));
            inputs.push(Case::always(Field::new(
                name,
                shared::typed_input(declaration, &value),
            )));
        }
        let mut run = Self::clean(self.model);
        run.workflow = workflow;
        run.inputs = Some(Value::object(inputs));
        run.call_line = self.call_line.or(Some(caller.line));
        Some(run)
    }

    /// The text of an expression that stands in one of the job's steps.
    pub fn text_in_step(&self, job: usize, expression: &SpannedExpr<'_>) -> Text {
        coerce::to_text(&evaluate::expression(
            &self.scope(job, Level::Outputs),
            expression,
        ))
    }

    pub(super) fn scope(&self, job: usize, level: Level) -> JobScope<'_, 'm> {
        JobScope {
            run: self,
            index: job,
            level,
        }
    }
}

fn any_result(job: &Job<'_>, result: JobResult) -> Condition {
    let unknown = Unknown::named(&format!("needs.{}.result", job.id), Source::Result);
    let [failure, cancelled, skipped] =
        [JobResult::Failure, JobResult::Cancelled, JobResult::Skipped]
            .map(|each| unknown.equals(each.word()));
    match result {
        JobResult::Success => !(failure | cancelled | skipped),
        JobResult::Failure => failure,
        JobResult::Cancelled => cancelled,
        JobResult::Skipped => skipped,
    }
}
