//! Whether a failure can leave the gate green, tried for each job in turn and all changes at once.

use gw_findings::{Finding, Severity};

use crate::check::gate_verdict;
use crate::expression::Template;
use crate::model::{Bdd, Fault, FaultKind, Run};
use crate::rules;

/// A finding for each job whose result the gate should see, but does not.
pub fn missed_jobs(clean: &Run<'_>, gate: usize) -> Vec<Finding> {
    let jobs = &clean.model.workflow.jobs;
    let mut findings = Vec::new();
    for (index, job) in jobs.iter().enumerate() {
        let is_seen = jobs[gate].needs.contains(&index);
        let is_exempt = index == gate || job.comes_after(gate) || job.is_allowed_to_fail();
        if !is_seen && !is_exempt {
            findings.push(missed_job(clean, gate, index));
        }
    }
    findings
}

/// This is an error if the job's failure provably skips a lane and leaves the gate green.
fn missed_job(clean: &Run<'_>, gate: usize, missed: usize) -> Finding {
    let workflow = clean.model.workflow;
    let logic = &clean.model.logic;
    let gate_job = &workflow.jobs[gate];
    let missed_id = workflow.jobs[missed].id;
    let line = gate_job.needs_line();
    let fix = format!("add `{missed_id}` to the needs of `{}`", gate_job.id);

    let faulty = clean.with_fault(Fault::failure_of(missed), gate);
    let gate_is_green = gate_verdict::is_green(&faulty, gate);
    let fails_unnoticed = logic.and(&clean.starts[missed], &gate_is_green);
    for &lane in &gate_job.needs {
        if !workflow.jobs[lane].comes_after(missed) {
            continue;
        }
        let lane_is_lost = logic.all([
            fails_unnoticed.clone(),
            clean.starts[lane].clone(),
            faulty.starts[lane].not(),
        ]);
        if let Some(example) = logic.example(&lane_is_lost) {
            let problem = format!(
                "if `{missed_id}` fails when {example}, `{}` is skipped and the gate is green",
                workflow.jobs[lane].id
            );
            return workflow
                .finding(rules::GATE_MISSES_JOB, line, problem)
                .with_fix(fix);
        }
    }
    let problem = format!("the gate does not see the result of `{missed_id}`");
    workflow
        .finding(rules::GATE_MISSES_JOB, line, problem)
        .with_fix(fix)
        .with_severity(Severity::Warning)
}

/// A fault, and when the gate still starts after it.
struct Trial {
    fault: Fault,
    gate_starts: Bdd,
}

impl Trial {
    fn run(clean: &Run<'_>, gate: usize, fault: Fault) -> Self {
        let gate_starts = clean.with_fault(fault, gate).starts.swap_remove(gate);
        Self { fault, gate_starts }
    }
}

/// The first fault of a needed job that skips the gate. Other jobs are left to [`missed_jobs`].
pub fn can_skip(clean: &Run<'_>, gate: usize) -> Option<Finding> {
    let jobs = &clean.model.workflow.jobs;
    let condition = jobs[gate].condition.as_ref();
    if condition.is_some_and(Template::is_just_always) {
        return None;
    }
    let mut watched = jobs[gate].needs.clone();
    watched.retain(|&job| !jobs[job].is_allowed_to_fail());

    let mut trials = Vec::new();
    for kind in [FaultKind::JobFails, FaultKind::JobIsCancelled] {
        for &job in &watched {
            trials.push(Trial::run(clean, gate, Fault { job, kind }));
        }
    }
    let gate_applies = where_the_gate_applies(clean, &trials);
    for trial in &trials {
        if let Some(finding) = skip_in(trial, &gate_applies, clean, gate) {
            return Some(finding);
        }
    }
    // These give only a warning, so they are tried last.
    watched.into_iter().find_map(|job| {
        let kind = FaultKind::RunIsCancelled;
        let trial = Trial::run(clean, gate, Fault { job, kind });
        skip_in(&trial, &gate_applies, clean, gate)
    })
}

/// The circumstances, such as the event, in which the gate can run after a fault at all.
///
/// A gate that is off for drafts, say, is off on purpose. One that never runs after a fault has
/// no such excuse, so it applies everywhere.
fn where_the_gate_applies(clean: &Run<'_>, trials: &[Trial]) -> Bdd {
    let logic = &clean.model.logic;
    let trials = trials.iter();
    let can_run = logic.any(trials.map(|trial| logic.for_some_change(&trial.gate_starts)));
    if can_run.is_false() {
        logic.constant(true)
    } else {
        can_run
    }
}

/// The finding for a trial, if its fault can skip the gate where the gate applies.
fn skip_in(trial: &Trial, gate_applies: &Bdd, clean: &Run<'_>, gate: usize) -> Option<Finding> {
    let workflow = clean.model.workflow;
    let logic = &clean.model.logic;
    let example = logic.example(&logic.all([
        clean.starts[trial.fault.job].clone(),
        trial.gate_starts.not(),
        gate_applies.clone(),
    ]))?;

    let id = workflow.jobs[trial.fault.job].id;
    let cause = match trial.fault.kind {
        FaultKind::JobFails => format!("`{id}` fails when {example}"),
        FaultKind::JobIsCancelled => format!("`{id}` is cancelled when {example}"),
        FaultKind::RunIsCancelled => format!("the run is cancelled during `{id}`"),
    };
    let gate_job = &workflow.jobs[gate];
    let problem = format!(
        "if {cause}, `{}` is skipped, which GitHub counts as passing",
        gate_job.id
    );
    let finding = workflow
        .finding(rules::GATE_CAN_SKIP, gate_job.condition_line(), problem)
        .with_fix("give it `if: always()`");
    Some(match trial.fault.kind {
        FaultKind::RunIsCancelled => finding.with_severity(Severity::Warning),
        FaultKind::JobFails | FaultKind::JobIsCancelled => finding,
    })
}
