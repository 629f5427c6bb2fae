//! Tells a gate from a job that notifies, deploys or reports.
//!
//! A gate passes or fails by the results of its needs. Those other jobs may look at the results
//! too, but they are there for their own work, and `if: always()` would be harmful advice for them.

use gw_symbolic::{Condition, Sources};

use crate::model::{Facts, Hindrance, JobResult, Model, Run, Verdict};
use crate::workflow::{Job, Step, Workflow};

/// Branch protection can require a job only in a run for one of these events.
const EVENTS_WITH_CHECKS: [&str; 5] = [
    "merge_group",
    "pull_request",
    "pull_request_target",
    "push",
    "workflow_call",
];

/// Where the steps leave it open what a job is for, the words of its id decide.
const WORDS_OF_A_GATE: [&str; 4] = ["conclusion", "gate", "green", "required"];
const WORDS_OF_A_LAST_JOB: [&str; 9] = [
    "all", "check", "checks", "complete", "done", "ok", "pass", "passed", "success",
];
const WORDS_OF_OTHER_JOBS: [&str; 12] = [
    "alert",
    "cleanup",
    "comment",
    "deploy",
    "metrics",
    "notification",
    "notify",
    "publish",
    "report",
    "rollback",
    "slack",
    "summary",
];

/// Whether a job is worth a survey. No other can pass or fail by the results of its needs.
pub fn may_be_a_gate(job: &Job<'_>) -> bool {
    !job.needs.is_empty() && (reads_results(job) || job.checks_status())
}

/// Finds a last job that does nothing, and so can only be there for branch protection to require.
///
/// It judges nothing, so this is asked only of a workflow in which no job does.
pub fn idle_last_job(workflow: &Workflow<'_>) -> Option<usize> {
    let mut events = workflow.triggers.iter();
    if !events.any(|event| event.starts_with("pull_request") || *event == "merge_group") {
        return None;
    }
    (0..workflow.jobs.len()).rev().find(|&index| {
        is_placed_like_a_gate(workflow, index)
            && only_prints(&workflow.jobs[index])
            && stands_for_real_work(workflow, index)
    })
}

/// A gate may leave out a job such as a release, but then its id has to tell what it is.
fn is_placed_like_a_gate(workflow: &Workflow<'_>, index: usize) -> bool {
    let job = &workflow.jobs[index];
    let is_named_so = has_word(job, &WORDS_OF_A_GATE) || has_word(job, &WORDS_OF_A_LAST_JOB);
    let is_beside_it = |(other, each): (usize, &Job<'_>)| {
        other != index && !job.comes_after(other) && !has_word(each, &WORDS_OF_OTHER_JOBS)
    };
    let follows_all = !workflow.jobs.iter().enumerate().any(is_beside_it);
    let has_other_purpose = has_word(job, &WORDS_OF_OTHER_JOBS)
        || !job.outputs().is_empty()
        || job.body.get("environment").is_some();
    !job.needs.is_empty() && (follows_all || is_named_so) && !has_other_purpose
}

/// A job that prints what its needs gave it is a report.
fn only_prints(job: &Job<'_>) -> bool {
    let reads_needs = |text: &str| text.contains("needs.") || text.contains("(needs)");
    let prints_a_report = job.steps.iter().any(|step| {
        let script = step.text("run");
        reads_needs(script)
    });
    job.steps.iter().any(|step| !step.text("run").is_empty()) && !prints_a_report
}

/// These are not evaluated, being another shell's or a program, and still do nothing.
fn is_a_plain_message(step: &Step<'_>) -> bool {
    let script = step.text("run").trim();
    !script.contains(['\n', ';', '|'])
        && (script.starts_with("Write-") || script.ends_with("bin/true"))
}

/// Whether the job does no work, and starts once its needs have done some. In a draft of a
/// workflow, every job only prints.
fn stands_for_real_work(workflow: &Workflow<'_>, index: usize) -> bool {
    let answer = gw_symbolic::reason(|| {
        let model = Model::new(workflow, Facts::default(), "");
        let clean = Run::clean(&model);
        let mut before = workflow.jobs[index].ancestors.ones();
        (!clean.verdict(index).does_work
            || workflow.jobs[index].steps.iter().all(is_a_plain_message))
            && clean.starts(index).is_possible()
            && before.any(|job| clean.verdict(job).does_work)
    });
    answer.unwrap_or(false)
}

/// A misspelt `result`, such as `needs.unit.status`, counts too.
fn reads_results(job: &Job<'_>) -> bool {
    let mut references = job.references.iter();
    references.any(|reference| match reference.parts()[..] {
        ["needs", _, "outputs", ..] => false,
        ["needs", ..] => true,
        _ => false,
    })
}

fn has_word(job: &Job<'_>, words: &[&str]) -> bool {
    job.id
        .to_lowercase()
        .split(['-', '_'])
        .any(|word| words.contains(&word))
}

/// Whether the results decide if the steps fail, even when everything unread passes.
pub fn judges_plainly(verdict: &Verdict) -> bool {
    verdict
        .fails
        .without(Sources::UNREAD)
        .depends_on(Sources::RESULT)
}

/// `run` is the run with any results.
pub fn is_a_gate(run: &Run<'_>, index: usize, verdict: &Verdict) -> bool {
    let job = &run.workflow.jobs[index];
    let rejects_by_results = verdict.rejects.depends_on(Sources::RESULT | Sources::JUDGE);
    if has_word(job, &WORDS_OF_OTHER_JOBS) && !has_word(job, &WORDS_OF_A_GATE) {
        // Such a job can fail by accident, as when its script ends in `[ ... ] && echo`.
        return rejects_by_results && !verdict.does_work && run.starts(index).is_possible();
    }
    if verdict.does_work {
        let mut events = run.workflow.triggers.iter();
        return job.checks_status()
            && events.any(|event| EVENTS_WITH_CHECKS.contains(event))
            && (judges_besides_its_work(run, index, verdict)
                || is_an_unread_gate(run, index, verdict));
    }
    let judges =
        rejects_by_results || judges_plainly(verdict) || verdict.fails.depends_on(Sources::JUDGE);
    // A job can also leave the judging to its own `if`, and then just fail.
    let just_fails =
        verdict.rejects.is_true() || matches!(verdict.hindrance, Some(Hindrance::NeverRuns { .. }));
    let means_to_judge = just_fails || (reads_results(job) && is_written_like_a_gate(job));
    (judges || (means_to_judge && job.checks_status())) && run.starts(index).is_possible()
}

/// A gate with a mistake in it may fail for no result at all, so only its text gives it away.
fn is_written_like_a_gate(job: &Job<'_>) -> bool {
    let mut scripts = job.steps.iter().map(|step| step.text("run"));
    has_word(job, &WORDS_OF_A_GATE) || scripts.any(gw_shell::has_failing_word)
}

/// Whether it starts and accepts when all goes well, and starts and rejects when a need fails.
fn judges_besides_its_work(run: &Run<'_>, index: usize, verdict: &Verdict) -> bool {
    let rejects = (verdict.rejects | verdict.fails).without(Sources::UNREAD);
    if !rejects.depends_on(Sources::RESULT) {
        return false;
    }
    let job = &run.workflow.jobs[index];
    let all_succeed = Condition::all(
        job.ancestors
            .ones()
            .map(|each| run.ends(each, JobResult::Success)),
    );
    let one_fails = Condition::any(
        job.needs
            .iter()
            .map(|&need| run.ends(need, JobResult::Failure)),
    );
    // A lane that checks its inputs also rejects when they are missing, but not for a failure alone.
    let rejects_any_outputs = rejects.for_all(Sources::OUTPUT);
    let starts = run.starts(index);
    (starts & all_succeed & !rejects).is_possible()
        && (starts & one_fails & rejects_any_outputs).is_possible()
}

/// This is a guess from the job's id, so it can only lead to "unverified".
fn is_an_unread_gate(run: &Run<'_>, index: usize, verdict: &Verdict) -> bool {
    let job = &run.workflow.jobs[index];
    (has_word(job, &WORDS_OF_A_GATE) || has_word(job, &["check", "checks"]))
        && verdict.fails.depends_on(Sources::INFORMED | Sources::JUDGE)
        && run.starts(index).is_true()
}
