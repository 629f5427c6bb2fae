//! A gate that no failure can turn red, because of how its own steps are written.

use gw_files::yaml::Node;
use gw_findings::Finding;

use crate::model::{Fault, Run};
use crate::rules;
use crate::workflow::{Job, Step, Workflow};

/// The reason for which a step cannot fail the gate.
#[derive(Clone, Copy)]
enum Flaw {
    ContinuesOnError,
    /// Its command ends in `|| true` or the like.
    IgnoresStatus,
    /// Its command ends in `| tee` or the like, and the shell has no pipefail.
    PipeHidesStatus,
    SkippedAfterFailure,
}

impl Flaw {
    fn cause(self) -> &'static str {
        match self {
            Self::ContinuesOnError => "this step has `continue-on-error`",
            Self::IgnoresStatus => "`||` hides this step's status",
            Self::PipeHidesStatus => "a pipe hides this step's status",
            Self::SkippedAfterFailure => "this step does not run when a job fails",
        }
    }

    fn fix(self) -> &'static str {
        match self {
            Self::ContinuesOnError | Self::IgnoresStatus => "remove that",
            Self::PipeHidesStatus => "give it `shell: bash`",
            Self::SkippedAfterFailure => "correct its `if`",
        }
    }
}

/// There is a finding only if every step that could fail the gate has a flaw. It is at the first.
pub fn cannot_fail(clean: &Run<'_>, gate: usize) -> Option<Finding> {
    let workflow = clean.model.workflow;
    let job = &workflow.jobs[gate];
    let mut first_finding = None;
    for step in job.steps.iter().filter(|step| may_judge_results(step)) {
        let flaw = flaw_of(clean, gate, step)?;
        first_finding.get_or_insert_with(|| {
            let cause = flaw.cause();
            let problem = format!("`{}` is green whatever fails, because {cause}", job.id);
            workflow
                .finding(rules::GATE_CANNOT_FAIL, step.body.line, problem)
                .with_fix(flaw.fix())
        });
    }
    first_finding
}

fn may_judge_results(step: &Step<'_>) -> bool {
    if step.text("uses").starts_with("actions/checkout") {
        return false;
    }
    // Any other action that is given inputs may be one that judges results.
    step.can_fail_on_purpose() || step.body.get("with").is_some()
}

fn flaw_of(clean: &Run<'_>, gate: usize, step: &Step<'_>) -> Option<Flaw> {
    let workflow = clean.model.workflow;
    // A later step can still fail by this one's outcome, but that step then has no flaw.
    if step.text("continue-on-error") == "true" {
        return Some(Flaw::ContinuesOnError);
    }
    if let Some(flaw) = flaw_of_script(workflow, &workflow.jobs[gate], step) {
        return Some(flaw);
    }
    if step.condition.is_some() && !runs_after_some_failure(clean, gate, step) {
        return Some(Flaw::SkippedAfterFailure);
    }
    None
}

fn runs_after_some_failure(clean: &Run<'_>, gate: usize, step: &Step<'_>) -> bool {
    let job = &clean.model.workflow.jobs[gate];
    job.needs.iter().any(|&need| {
        let run = clean.with_fault(Fault::failure_of(need), gate);
        !run.step_runs(job, step).is_false()
    })
}

/// Only a script of one command is read, since a longer one may fail elsewhere.
fn flaw_of_script(workflow: &Workflow<'_>, job: &Job<'_>, step: &Step<'_>) -> Option<Flaw> {
    let script = step.text("run").replace("\\\n", " ");
    let (before, after) = only_command(&script)?.rsplit_once('|')?;
    let last_words: Vec<&str> = after.split_whitespace().collect();

    let operator_is_or = before.ends_with('|');
    if operator_is_or {
        let ends_in_success = matches!(
            last_words[..],
            ["true" | ":"] | ["exit", "0"] | ["echo", ..]
        );
        return (ends_in_success && !before.contains("exit")).then_some(Flaw::IgnoresStatus);
    }
    let ends_in_a_copy = matches!(last_words[..], ["tee" | "cat", ..]);
    (ends_in_a_copy && !before.contains("||") && lacks_pipefail(workflow, job, step))
        .then_some(Flaw::PipeHidesStatus)
}

/// The script's command, if it has just one. A pipeline or a chain of `||` counts as one.
fn only_command(script: &str) -> Option<&str> {
    let mut lines = script
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    let line = lines.next()?;
    if lines.next().is_some() || line.contains(';') || line.contains("&&") {
        return None;
    }
    Some(line)
}

/// The default shell on Linux and macOS has no pipefail. Naming `bash` switches it on, and the
/// default on Windows is PowerShell.
fn lacks_pipefail(workflow: &Workflow<'_>, job: &Job<'_>, step: &Step<'_>) -> bool {
    let names_a_shell = !step.text("shell").is_empty()
        || default_shell(job.body).is_some()
        || default_shell(workflow.tree).is_some();
    let runner = job.body.get("runs-on").and_then(Node::text);
    let runner = runner.unwrap_or_default();
    !names_a_shell && (runner.starts_with("ubuntu") || runner.starts_with("macos"))
}

fn default_shell(job_or_workflow: &Node) -> Option<&Node> {
    job_or_workflow.get("defaults")?.get("run")?.get("shell")
}
