//! What a gate cannot cover, however well it judges: a job that it does not wait for, and a change
//! for which the workflow does not start.

use gw_findings::Finding;
use gw_routing::Trigger;
use gw_symbolic::Condition;

use crate::check::merge_events::{MERGE_QUEUE, PULL_REQUESTS, on_a_ref_of_its_own};
use crate::check::proof::unseen_job;
use crate::model::Run;
use crate::roles::Roles;
use crate::rules;
use crate::workflow::Workflow;

pub fn findings(clean: &Run<'_>, roles: &Roles) -> Vec<Finding> {
    let Some(gate) = roles.main_gate(clean.workflow) else {
        return Vec::new();
    };
    let mut findings = jobs_beside_the_gates(clean, roles, gate);
    findings.extend(behind_paths(clean.workflow, gate));
    findings
}

fn jobs_beside_the_gates(clean: &Run<'_>, roles: &Roles, main_gate: usize) -> Vec<Finding> {
    let workflow = clean.workflow;
    let mut findings = Vec::new();
    for (index, job) in workflow.jobs.iter().enumerate() {
        let is_awaited = roles
            .gates
            .iter()
            .any(|gate| workflow.jobs[gate.job].comes_after(index));
        if is_awaited || !roles.is_lane(workflow, index) || job.is_allowed_to_fail() {
            continue;
        }
        // A job that runs only after a failure, or only after the merge, is none of the gate's business.
        if can_start_before_a_merge(clean, index) {
            findings.push(unseen_job(workflow, main_gate, index));
        }
    }
    findings
}

/// In a workflow with no event that can hold up a merge, any run counts.
fn can_start_before_a_merge(clean: &Run<'_>, job: usize) -> bool {
    let event = clean.model.event_name();
    let names = PULL_REQUESTS.into_iter().chain([MERGE_QUEUE]);
    let is_before_a_merge = Condition::any(names.map(|name| event.is(name)));
    let starts = clean.starts(job);
    if is_before_a_merge.is_false() {
        return starts.is_possible();
    }
    (on_a_ref_of_its_own(starts) & is_before_a_merge).is_possible()
}

fn behind_paths(workflow: &Workflow<'_>, gate: usize) -> Option<Finding> {
    let line = PULL_REQUESTS.into_iter().find_map(|event| {
        Some(
            Trigger(workflow.trigger_settings(event)?)
                .path_filter()?
                .line,
        )
    })?;
    let problem = format!(
        "if these paths keep the workflow from starting, `{}` never reports, and a pull request that requires it cannot merge",
        workflow.jobs[gate].id
    );
    let finding = workflow.finding(rules::GATE_BEHIND_PATHS, line, problem);
    Some(finding.with_fix("filter in a job instead"))
}
