//! A gate that no failure can turn red, because of how its own steps are written.

use gw_files::yaml::Node;
use gw_findings::Finding;

use crate::model::{Mishap, Run};
use crate::roles::can_fail_on_purpose;
use crate::rules;
use crate::workflow::{Job, Step, Workflow};

pub fn finding(clean: &Run<'_>, gate: usize) -> Option<Finding> {
    let workflow = clean.model.workflow;
    let job = &workflow.jobs[gate];
    // An action that is given inputs may be one that judges results.
    let may_decide =
        |step: &&Step<'_>| can_fail_on_purpose(step) || step.body.get("with").is_some();
    let never_runs = |step: &Step<'_>| {
        let runs_after = |need: &usize| {
            clean
                .with(Mishap::Fails(*need), gate)
                .step_runs(job, step.condition.as_ref())
        };
        step.condition.is_some() && job.needs.iter().all(|need| runs_after(need).is_false())
    };
    let fault = |step: &Step<'_>| {
        let never = || {
            never_runs(step).then_some("this step does not run when a job fails; correct its `if`")
        };
        Some((
            step.body.line,
            hidden_status(workflow, job, step).or_else(never)?,
        ))
    };
    let deciding = job
        .steps
        .iter()
        .filter(may_decide)
        .filter(|step| !step.text("uses").starts_with("actions/checkout"));
    let (line, why) = *deciding.map(fault).collect::<Option<Vec<_>>>()?.first()?;
    Some(workflow.finding(
        rules::GATE_CANNOT_FAIL,
        line,
        format!("`{}` is green whatever fails, because {why}", job.id),
    ))
}

/// Only a script of one line is read, since a longer one may fail elsewhere.
fn hidden_status(workflow: &Workflow<'_>, job: &Job<'_>, step: &Step<'_>) -> Option<&'static str> {
    // A later step can still fail by this one's outcome, and is then one of those that decide.
    if step.text("continue-on-error") == "true" {
        return Some("this step has `continue-on-error`; remove that");
    }
    let script = step.text("run").replace("\\\n", " ");
    let [line] = script
        .lines()
        .map(str::trim)
        .filter(|it| !it.is_empty() && !it.starts_with('#'))
        .collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let (before, last) = line
        .rsplit_once('|')
        .filter(|_| !line.contains(';') && !line.contains("&&"))?;
    let shell_of = |node: &Node| {
        node.get("defaults")
            .and_then(|it| it.get("run")?.get("shell"))
            .is_some()
    };
    // Naming `bash` switches pipefail on, and the default for Windows is PowerShell.
    let has_default_shell = step.text("shell").is_empty()
        && !shell_of(job.body)
        && !shell_of(workflow.tree)
        && job
            .body
            .get("runs-on")
            .and_then(Node::text)
            .is_some_and(|it| it.starts_with("ubuntu") || it.starts_with("macos"));
    match (
        before.ends_with('|'),
        &last.split_whitespace().collect::<Vec<_>>()[..],
    ) {
        (true, ["true" | ":"] | ["exit", "0"] | ["echo", ..]) if !before.contains("exit") => {
            Some("`||` hides this step's status; remove that")
        }
        (false, ["tee" | "cat", ..]) if has_default_shell && !before.contains("||") => {
            Some("a pipe hides this step's status; give it `shell: bash`")
        }
        _ => None,
    }
}
