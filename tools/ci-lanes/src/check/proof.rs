//! Proves that a gate is red whenever a job before it fails or is cancelled, or refutes that.
//!
//! The gate's survey has settled most faults at once. `trial` tries each of the others in a run of
//! its own, and `report` turns what it finds into findings. All that holds where the gate is switched
//! on, so `pull_requests` looks at the pull requests for which it is not.

mod answer;
mod pull_requests;
mod report;
mod trial;

pub use answer::Proof;
use fixedbitset::FixedBitSet;
use gw_findings::Finding;
use gw_symbolic::Condition;
use report::Report;
pub use report::unseen_job;
use trial::{Leak, Trials};

use crate::model::{Facts, Fault, FaultKind, JobResult, Model, Run};
use crate::roles::Roles;
use crate::survey::{self, Survey};
use crate::workflow::{Job, Step, Workflow};

/// After this many faults that the gate may let through, no more are tried.
const MAX_LEAKS: usize = 12;

/// A gate whose conditions grow too large to work out is unverified.
pub fn prove(
    workflow: &Workflow<'_>,
    roles: &Roles,
    gate: &Survey,
    prose_output: &str,
) -> (Proof, Vec<Finding>) {
    let attempt = gw_symbolic::reason(|| {
        let model = Model::new(workflow, Facts::default(), prose_output);
        try_every_fault(&Run::clean(&model), roles, gate)
    });
    attempt.unwrap_or_else(|_| {
        (
            Proof::Unverified,
            vec![Report { workflow, gate }.too_hard()],
        )
    })
}

fn try_every_fault(clean: &Run<'_>, roles: &Roles, gate: &Survey) -> (Proof, Vec<Finding>) {
    let workflow = clean.workflow;
    let gates: Vec<usize> = roles.gates.iter().map(|each| each.job).collect();
    let applies = gate.applies(&Run::with_any_results(clean.model, false));
    let trials = Trials {
        clean,
        gate,
        gates: &gates,
        applies,
    };

    let mut faults = gate.open_faults.clone();
    faults.extend(faults_of_filter_steps(workflow, gate));
    faults.extend(faults_of_tolerated_jobs(workflow, gate));
    faults.extend(faults_of_indirect_needs(workflow, gate));
    if !faults.is_empty() {
        clean.meet_unknowns_of(workflow.jobs[gate.job].ancestors.ones());
    }
    let mut leaks = Vec::new();
    for fault in faults {
        let is_allowed = workflow.jobs[fault.job].is_allowed_to_fail() && !fault.kind.is_silent();
        if !is_allowed && leaks.len() < MAX_LEAKS {
            leaks.extend(trials.try_fault(fault));
        }
    }

    let report = Report { workflow, gate };
    let mut findings = report.findings(&leaks);
    let mut proof = proof_of(&leaks);
    if workflow.jobs[gate.job].needs.is_empty() {
        findings.push(report.needs_nothing());
        proof = Proof::Refuted;
    }
    if proof != Proof::Refuted
        && let Some((lesser_proof, finding)) = pull_requests::unjudged(&trials, roles)
    {
        proof = lesser_proof;
        findings.push(finding);
    }
    if proof != Proof::Refuted {
        findings.extend(
            need_cancelled_with_the_gate(clean, gate, applies)
                .map(|need| report.skipped_with_the_run(need)),
        );
    }
    (proof, findings)
}

fn proof_of(leaks: &[Leak]) -> Proof {
    if leaks.iter().any(Leak::is_certain) {
        Proof::Refuted
    } else if leaks.iter().any(Leak::is_unverified) {
        Proof::Unverified
    } else {
        Proof::Proved
    }
}

/// A step with `continue-on-error` can fail, and leave its job's outputs empty, without any result showing it.
fn faults_of_filter_steps(workflow: &Workflow<'_>, gate: &Survey) -> Vec<Fault> {
    let before = workflow.jobs[gate.job].ancestors.ones();
    let jobs = before.filter(|&job| has_a_tolerated_source(&workflow.jobs[job]));
    jobs.map(|job| Fault {
        job,
        kind: FaultKind::FilterStepFails,
    })
    .collect()
}

fn has_a_tolerated_source(job: &Job<'_>) -> bool {
    let mut references = job
        .outputs()
        .iter()
        .flat_map(|output| output.value.references());
    references.any(|reference| match reference.parts()[..] {
        ["steps", id, "outputs", ..] => job.step(id).is_some_and(Step::continues_on_error),
        _ => false,
    })
}

/// A lane may be allowed to fail. A job whose outputs start the lanes takes them with it.
fn faults_of_tolerated_jobs(workflow: &Workflow<'_>, gate: &Survey) -> Vec<Fault> {
    let before = workflow.jobs[gate.job].ancestors.ones();
    let jobs = before.filter(|&job| can_lose_its_outputs(&workflow.jobs[job]));
    jobs.map(|job| Fault {
        job,
        kind: FaultKind::ToleratedJobFails,
    })
    .collect()
}

/// A job that calls a workflow also loses them by what that workflow tolerates.
fn can_lose_its_outputs(job: &Job<'_>) -> bool {
    let mut inner_jobs = job.called.iter().flat_map(|called| &called.jobs);
    !job.outputs().is_empty()
        && (job.may_be_allowed_to_fail()
            || inner_jobs.any(|inner| can_lose_its_outputs(inner) || has_a_tolerated_source(inner)))
}

/// The failures of the jobs that the gate needs only through others.
///
/// Such a failure skips each later job that does not check the status. So it is settled if the gate
/// refuses the skip of one of those.
fn faults_of_indirect_needs(workflow: &Workflow<'_>, gate: &Survey) -> Vec<Fault> {
    let jobs = &workflow.jobs;
    let mut open: FixedBitSet = jobs[gate.job].ancestors.clone();
    for &need in &gate.strict_needs {
        if !jobs[need].checks_status() {
            open.difference_with(&jobs[need].ancestors);
        }
    }
    let unseen = open
        .ones()
        .filter(|&job| !jobs[gate.job].needs_directly(job));
    unseen
        .map(|job| Fault {
            job,
            kind: FaultKind::JobFails,
        })
        .collect()
}

/// A needed job during which cancelling the whole run skips the gate.
fn need_cancelled_with_the_gate(
    clean: &Run<'_>,
    gate: &Survey,
    applies: Condition,
) -> Option<usize> {
    let cancelled = Run::with_any_results(clean.model, true);
    let is_skipped = applies & !cancelled.starts(gate.job);
    if is_skipped.is_false() {
        return None;
    }
    let jobs = &clean.workflow.jobs;
    let needs = survey::possible_with(is_skipped, &jobs[gate.job].needs, &|need| {
        cancelled.ends(need, JobResult::Cancelled) & (!jobs[need].is_allowed_to_fail()).into()
    });
    needs.into_iter().take(MAX_LEAKS).find(|&job| {
        let run = clean.with_fault(
            Fault {
                job,
                kind: FaultKind::RunIsCancelled,
            },
            &[],
        );
        (applies & clean.starts(job) & !run.starts(gate.job)).is_possible()
    })
}
