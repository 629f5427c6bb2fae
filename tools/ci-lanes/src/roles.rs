//! Which jobs are the gate, the docs lane and the source of the prose signal.

use anyhow::{Context, Result};
use gw_routing::{DOC_GROUPS, Invocation};

use crate::args::Names;
use crate::expression::{Reference, Template};
use crate::workflow::{Job, Step, Workflow};

pub struct Roles {
    pub gate: Option<usize>,
    /// Usually one. A prose-only change must run at least one of them.
    pub docs_lanes: Vec<usize>,
    pub prose_jobs: Vec<usize>,
}

impl Roles {
    pub fn of(workflow: &Workflow<'_>, names: &Names) -> Result<Self> {
        let named = |name: &Option<String>| {
            let find = |id: &String| {
                workflow.find(id).with_context(|| {
                    format!(
                        "{} has no job {id:?}; correct --gate, --docs-lane or the config",
                        workflow.file
                    )
                })
            };
            name.as_ref().map(find).transpose()
        };
        let all = || 0..workflow.jobs.len();
        let gates = all().filter(|&index| is_gate(&workflow.jobs[index]));
        let gate = named(&names.gate)?
            .or_else(|| gates.max_by_key(|&index| workflow.jobs[index].ancestors.len()));
        let docs_lanes =
            named(&names.docs_lane)?.map_or_else(|| docs_lanes(workflow, gate), |lane| vec![lane]);
        Ok(Self {
            gate,
            docs_lanes,
            prose_jobs: all()
                .filter(|&index| workflow.jobs[index].output(names.prose_output()).is_some())
                .collect(),
        })
    }
}

/// Jobs gated on documents alone or, failing that, on documents among other things.
fn docs_lanes(workflow: &Workflow<'_>, gate: Option<usize>) -> Vec<usize> {
    let gated = workflow
        .jobs
        .iter()
        .map(|job| workflow.groups_gating(job))
        .enumerate()
        .filter(|(index, groups)| Some(*index) != gate && groups.iter().any(|it| it == "docs"));
    let (alone, among): (Vec<_>, Vec<_>) =
        gated.partition(|(_, groups)| groups.iter().all(|it| DOC_GROUPS.contains(&it.as_str())));
    if alone.is_empty() { among } else { alone }
        .into_iter()
        .map(|(index, _)| index)
        .collect()
}

/// It looks at results in order to pass or fail, unlike a job that deploys or sends a message.
fn is_gate(job: &Job<'_>) -> bool {
    let reads_results = |it: &Reference| {
        matches!(
            it.parts()[..],
            ["needs"] | ["needs", _] | ["needs", _, "result"]
        )
    };
    let in_condition = job
        .condition_references()
        .into_iter()
        .filter(reads_results)
        .count();
    let in_steps = job.references.iter().filter(|it| reads_results(it)).count() > in_condition;
    let runs_on_trouble = job.condition.as_ref().is_some_and(Template::checks_status);
    let only_fails = job
        .steps
        .iter()
        .any(|step| step.condition.is_none() && always_fails(step));
    !job.needs.is_empty()
        && ((in_steps && job.steps.iter().any(can_fail_on_purpose))
            || (runs_on_trouble && only_fails))
}

pub fn is_alls_green(step: &Step<'_>) -> bool {
    step.text("uses").to_lowercase().contains("alls-green")
}

/// A script of nothing but messages and a failing exit.
pub fn always_fails(step: &Step<'_>) -> bool {
    let commands = step
        .text("run")
        .split(['\n', ';'])
        .flat_map(|it| it.split("&&"))
        .map(str::trim);
    let mut acting =
        commands.filter(|it| !it.is_empty() && !it.starts_with('#') && !it.starts_with("echo"));
    acting.next().is_some_and(|it| {
        it == "false"
            || it
                .strip_prefix("exit ")
                .is_some_and(|code| code.parse().is_ok_and(|code: u8| code != 0))
    })
}

pub fn can_fail_on_purpose(step: &Step<'_>) -> bool {
    const FAILING_WORDS: [&str; 10] = [
        "exit",
        "false",
        "test",
        "[",
        "[[",
        "jq",
        "grep",
        "assert",
        "SystemExit",
        "setFailed",
    ];
    let action_script = step
        .body
        .get("with")
        .and_then(|with| with.get("script")?.text())
        .unwrap_or_default();
    let mut words = [step.text("run"), action_script]
        .into_iter()
        .flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '['));
    is_alls_green(step)
        || Invocation::find(step.body, "ci-lanes", "gate").is_some()
        || step.text("run").contains("gate")
        || words.any(|word| FAILING_WORDS.contains(&word))
}
