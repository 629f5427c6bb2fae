//! Finds the pull requests for which a gate is switched off.
//!
//! Branch protection looks at the gate of a pull request. A gate that is skipped there, or whose
//! steps leave early there, protects nothing, however well it judges other runs.

use gw_findings::{Finding, Rule};
use gw_routing::Trigger;
use gw_symbolic::Condition;

use super::answer::Proof;
use super::trial::{How, Trials};
use crate::check::merge_events::{
    MERGE_QUEUE, PULL_REQUESTS, PUSH, on_a_branch_of_its_own, on_a_ref_of_its_own,
};
use crate::model::{Fault, FaultKind, Run};
use crate::roles::Roles;
use crate::rules;

/// A gate may be off by these, since they tell of a copy of the repository, or of a pull request
/// that is not waiting to be merged.
const HARMLESS_SETTINGS: [&str; 5] = [
    "github.event.action",
    "github.event.pull_request.merged",
    "github.event.pull_request.state",
    "github.event.repository.",
    "github.repository",
];

/// Only a filter that lets every branch through admits this one.
const ANY_BRANCH: &str = "any/pull-request";

/// Gives what is left of the proof, and why, if a pull request can get past the gate unjudged.
pub fn unjudged(trials: &Trials<'_, '_>, roles: &Roles) -> Option<(Proof, Finding)> {
    let (model, workflow) = (trials.clean.model, trials.clean.workflow);
    let Some(event) = pull_request_event(trials) else {
        return without_pull_requests(trials);
    };
    let is_pull_request = event & !model.is_draft();
    let is_on = on_a_ref_of_its_own(trials.applies);
    let is_off = whatever_harmless_settings_are(is_pull_request & !is_on);
    if is_off.is_false() {
        return None;
    }
    let needs = needs_that_no_other_gate_awaits(trials, roles, is_pull_request);
    if needs.is_empty() {
        return None;
    }

    let gate = &workflow.jobs[trials.gate.job];
    let line = gate.condition_line();
    let is_always_off = (is_pull_request & is_on).is_false();
    let queue_judges = workflow.triggers.contains(&MERGE_QUEUE)
        && (model.event_name().is(MERGE_QUEUE) & is_on).is_possible();
    let extent = if is_always_off { "" } else { "some " };
    if queue_judges {
        let problem = format!(
            "`{}` does not judge {extent}pull requests, so only the merge queue stops a failure",
            gate.id
        );
        let finding = workflow.finding(rules::GATE_UNVERIFIED, line, problem);
        let fix = "switch it on for pull requests or, if every merge must use the queue, suppress this finding";
        return Some((Proof::Unverified, finding.with_fix(fix)));
    }

    let (rule, story) = first_leak(trials, &needs, is_off)?;
    let problem = format!(
        "`{}` does not judge {extent}pull requests: {story}",
        gate.id
    );
    // Other rules of the repository may hold up those few, and a caller may have no pull requests.
    let has_pull_requests = PULL_REQUESTS
        .iter()
        .any(|name| workflow.triggers.contains(name));
    let (proof, rule) = if is_always_off && has_pull_requests {
        (Proof::Refuted, rule)
    } else {
        (Proof::Unverified, rules::GATE_UNVERIFIED)
    };
    let finding = workflow.finding(rule, line, problem);
    Some((proof, finding.with_fix("let it judge every pull request")))
}

/// A pull request also shows the run for the push of its branch, so a gate can judge it there.
fn without_pull_requests(trials: &Trials<'_, '_>) -> Option<(Proof, Finding)> {
    let workflow = trials.clean.workflow;
    let starts_for_the_branch = workflow.triggers.contains(&PUSH)
        && workflow
            .trigger_settings(PUSH)
            .is_none_or(|settings| Trigger(settings).admits_branch(ANY_BRANCH));
    let is_push = trials.clean.model.event_name().is(PUSH);
    let is_off = is_push & !on_a_branch_of_its_own(trials.applies);
    if starts_for_the_branch && whatever_harmless_settings_are(is_off).is_false() {
        return None;
    }
    let gate = &workflow.jobs[trials.gate.job];
    let (problem, line) = if workflow.triggers.contains(&MERGE_QUEUE) {
        (", so only the merge queue stops a failure", gate.line)
    } else if starts_for_the_branch {
        (
            ": it can be off for a push of their branch",
            gate.condition_line(),
        )
    } else {
        (
            ": the workflow starts neither for them nor for a push of every branch",
            gate.line,
        )
    };
    let problem = format!("`{}` does not judge pull requests{problem}", gate.id);
    let fix = "let it run on `pull_request` or, if it is not meant to hold up a pull request, suppress this finding";
    let finding = workflow.finding(rules::GATE_UNVERIFIED, line, problem);
    Some((Proof::Unverified, finding.with_fix(fix)))
}

/// A workflow that has both events of a pull request needs its gate for only one of them.
fn pull_request_event(trials: &Trials<'_, '_>) -> Option<Condition> {
    let event = trials.clean.model.event_name();
    let triggers = &trials.clean.workflow.triggers;
    // A called workflow sees the event of its caller.
    let may_be_called = trials.clean.workflow.can_be_called();
    let names = PULL_REQUESTS
        .iter()
        .filter(|name| triggers.contains(name) || may_be_called);
    let events = names.map(|name| event.is(name));
    events.min_by_key(|&is_this| (is_this & trials.applies).is_false())
}

fn whatever_harmless_settings_are(mut condition: Condition) -> Condition {
    for statement in condition.statements() {
        let name = statement.unknown.origin().name();
        if HARMLESS_SETTINGS
            .iter()
            .any(|start| name.starts_with(start))
        {
            condition = condition.given(&statement, true) & condition.given(&statement, false);
        }
    }
    condition
}

/// A workflow can have one gate for pull requests, and another for releases.
fn needs_that_no_other_gate_awaits(
    trials: &Trials<'_, '_>,
    roles: &Roles,
    is_pull_request: Condition,
) -> Vec<usize> {
    let jobs = &trials.clean.workflow.jobs;
    let any_results = Run::with_any_results(trials.clean.model, false);
    let mut needs = jobs[trials.gate.job].needs.clone();
    for other in roles
        .gates
        .iter()
        .filter(|other| other.job != trials.gate.job)
    {
        if (is_pull_request & on_a_ref_of_its_own(other.applies(&any_results))).is_possible() {
            needs.retain(|&need| !jobs[other.job].comes_after(need));
        }
    }
    needs.retain(|&need| !jobs[need].is_allowed_to_fail());
    needs
}

/// A failure that goes unnoticed where the gate is off: the rule that it breaks, and what happens.
fn first_leak(
    trials: &Trials<'_, '_>,
    needs: &[usize],
    is_off: Condition,
) -> Option<(&'static Rule, String)> {
    for &job in needs {
        let starts = on_a_ref_of_its_own(trials.clean.starts(job));
        let where_off = Trials {
            applies: is_off & starts,
            ..*trials
        };
        let kind = FaultKind::JobFails;
        let cause = kind.describe(trials.clean.workflow.jobs[job].id);
        match where_off
            .try_fault(Fault { job, kind })
            .map(|leak| leak.how)
        {
            Some(How::GateIsSkipped { when }) => {
                let story =
                    format!("if {cause}{when}, it is skipped, which GitHub counts as passing");
                return Some((rules::GATE_CAN_SKIP, story));
            }
            Some(How::GatePasses { when }) => {
                return Some((
                    rules::GATE_PASSES_FAILURE,
                    format!("if {cause}{when}, it is green"),
                ));
            }
            _ => {}
        }
    }
    None
}
