//! A first look at a job that may be a gate: its steps, evaluated once for all results at a time.
//!
//! That tells whether it is a gate. It also settles most faults, since a gate that is red for any
//! combination of results with a failure in it is red in every real run with that failure.

mod recognise;

use std::collections::BTreeSet;

use gw_symbolic::{Condition, Doubt, Source, Sources};
pub use recognise::{idle_last_job, may_be_a_gate};
use recognise::{is_a_gate, judges_plainly};

use crate::model::{Facts, Fault, FaultKind, Hindrance, JobResult, Model, Run, Verdict};
use crate::workflow::Workflow;

/// A survey gives up early, because trying the faults one by one then gives the same answer.
const BASE_STEPS: usize = 200_000;
const STEPS_PER_JOB: usize = 4000;

pub struct Survey {
    /// The index of the job.
    pub job: usize,
    pub is_gate: bool,
    /// The faults of its direct needs for which it is not known to be red.
    pub open_faults: Vec<Fault>,
    /// The direct needs whose skip makes it red.
    pub strict_needs: Vec<usize>,
    /// The lines of the unread parts that may judge the results.
    pub suspect_lines: BTreeSet<usize>,
    /// Whether anything that we could read passes or fails by the results.
    pub has_readable_verdict: bool,
    /// Whether its steps pass whatever the results are.
    pub never_fails: bool,
    /// Whether they fail whatever the results are, which leaves the judging to the job's `if`.
    pub always_fails: bool,
    pub hindrance: Option<Hindrance>,
    /// Whether a step does something else than to prepare, print or judge.
    pub does_work: bool,
    /// The events for which its steps are switched off.
    idle_events: Vec<String>,
}

impl Survey {
    /// `is_named` says that the job is a gate whatever its steps do, as when the user calls it so.
    pub fn of(workflow: &Workflow<'_>, job: usize, is_named: bool) -> Self {
        let steps = BASE_STEPS + STEPS_PER_JOB * workflow.jobs[job].ancestors.count_ones(..);
        let survey = gw_symbolic::reason_within(steps, || {
            let model = Model::new(workflow, Facts::default(), "");
            Self::of_run(&Run::with_any_results(&model, false), job, is_named)
        });
        // Only steps that make much of the results can be so entangled.
        survey.unwrap_or_else(|_| Self::with_nothing_settled(workflow, job, true))
    }

    fn with_nothing_settled(workflow: &Workflow<'_>, job: usize, is_gate: bool) -> Self {
        let mut open_faults = Vec::new();
        for kind in [FaultKind::JobFails, FaultKind::JobIsCancelled] {
            open_faults.extend(
                workflow.jobs[job]
                    .needs
                    .iter()
                    .map(|&job| Fault { job, kind }),
            );
        }
        Self {
            job,
            is_gate,
            open_faults,
            strict_needs: Vec::new(),
            suspect_lines: BTreeSet::new(),
            has_readable_verdict: false,
            never_fails: false,
            always_fails: false,
            hindrance: None,
            does_work: true,
            idle_events: Vec::new(),
        }
    }

    fn of_run(run: &Run<'_>, job: usize, is_named: bool) -> Self {
        let verdict = run.verdict(job);
        let is_gate = is_named || is_a_gate(run, job, &verdict);
        let mut survey = Self::with_nothing_settled(run.workflow, job, is_gate);
        if !is_gate {
            return survey;
        }
        survey.idle_events = idle_events(run, &verdict);
        let green = survey.applies(run) & !(run.starts(job) & verdict.fails);
        survey.open_faults = possible_with(green, &survey.open_faults, &|fault| {
            run.ends(fault.job, fault.kind.result())
                & !verdict.excuses(run.workflow.jobs[fault.job].id)
        });
        let needs = &run.workflow.jobs[job].needs;
        let lenient = possible_with(green, needs, &|need| run.ends(need, JobResult::Skipped));
        survey.strict_needs = needs
            .iter()
            .copied()
            .filter(|need| !lenient.contains(need))
            .collect();

        for statement in verdict.fails.statements() {
            if let Source::Unread { doubt, line } = statement.unknown.source()
                && doubt > Doubt::Chore
            {
                survey.suspect_lines.extend(line);
            }
        }
        survey.has_readable_verdict = verdict.rejects.is_possible() || judges_plainly(&verdict);
        survey.never_fails = verdict.fails.without(Sources::CHORE).is_false();
        survey.always_fails = verdict.fails.is_true();
        survey.hindrance = verdict.hindrance;
        survey.does_work = verdict.does_work;
        survey
    }

    /// The settings, such as the event, in which the gate is meant to judge.
    ///
    /// A gate that is off for pushes, say, is off on purpose. One that never starts has no such
    /// excuse.
    pub fn applies(&self, any_results: &Run<'_>) -> Condition {
        let event = any_results.model.event_name();
        let is_idle = Condition::any(self.idle_events.iter().map(|name| event.is(name)));
        match any_results
            .starts(self.job)
            .for_some(Sources::ALL_BUT_SETTINGS)
            & !is_idle
        {
            Condition::FALSE => Condition::TRUE,
            // A draft cannot be merged, so a gate for drafts alone has its condition upside down.
            settings if settings.implies(any_results.model.is_draft()) => Condition::TRUE,
            settings => settings,
        }
    }
}

/// The events for which the steps judge nothing, although they do for others.
fn idle_events(run: &Run<'_>, verdict: &Verdict) -> Vec<String> {
    let can_fail = verdict.fails.without(Sources::CHORE);
    if can_fail.is_false() {
        return Vec::new();
    }
    let event = run.model.event_name();
    let triggers = run.model.workflow.triggers.iter();
    let idle = triggers.filter(|name| (event.is(name) & can_fail).is_false());
    idle.map(|name| (*name).to_owned()).collect()
}

/// The items whose own condition can hold together with `condition`. Halving the list settles
/// many at once.
pub fn possible_with<T: Copy>(
    condition: Condition,
    items: &[T],
    own: &dyn Fn(T) -> Condition,
) -> Vec<T> {
    let any = Condition::any(items.iter().map(|&item| own(item)));
    if (condition & any).is_false() {
        return Vec::new();
    }
    let all = Condition::all(items.iter().map(|&item| own(item)));
    if items.len() == 1
        || (condition & all).is_possible()
        || any.implies(condition) && items.iter().all(|&item| own(item).is_possible())
    {
        return items.to_vec();
    }
    let (first, second) = items.split_at(items.len() / 2);
    [
        possible_with(condition, first, own),
        possible_with(condition, second, own),
    ]
    .concat()
}
