//! The reasons for which the gate fails.

use std::collections::HashMap;

use anyhow::Result;
use serde::Serialize;

use crate::args::Names;
use crate::gate::need::Need;
use crate::model::{EndedJob, Facts, Fate, JobResult, Model};
use crate::roles::Roles;
use crate::workflow::{Job, Workflow};

#[derive(Serialize)]
pub struct Blocker {
    pub job: String,
    pub message: String,
}

impl Blocker {
    fn new(job: &str, message: impl Into<String>) -> Self {
        Self {
            job: job.into(),
            message: message.into(),
        }
    }
}

/// What blocks in any workflow: every result but a success or a skip, and no result at all.
pub fn from_results(needs: &[Need]) -> Vec<Blocker> {
    if needs.is_empty() {
        let message = "it is empty, which proves nothing; list the jobs under `needs`";
        return vec![Blocker::new("needs", message)];
    }
    let mut blockers = Vec::new();
    for Need { id, ended } in needs {
        let message = match JobResult::parse(&ended.result) {
            Some(JobResult::Success | JobResult::Skipped) => continue,
            Some(JobResult::Failure) => "it failed; read its log".into(),
            Some(JobResult::Cancelled) => "it was cancelled or timed out; run it again".into(),
            None => format!(
                "its result is {:?}, which proves nothing; pass `toJSON(needs)` unchanged",
                ended.result
            ),
        };
        blockers.push(Blocker::new(id, message));
    }
    blockers
}

/// What blocks because the results do not fit this workflow. `github` is the `github` context.
pub fn from_routing(
    needs: &[Need],
    workflow: &Workflow<'_>,
    names: &Names,
    github: serde_json::Value,
) -> Result<Vec<Blocker>> {
    let mut blockers = Vec::new();
    let mut observed = HashMap::new();
    let mut skipped = Vec::new();
    for need in needs {
        let Some(job) = workflow.find(&need.id) else {
            let file = &workflow.file;
            let message = format!("it is no job of {file}; name the running workflow");
            blockers.push(Blocker::new(&need.id, message));
            continue;
        };
        if need.ended.has_result(JobResult::Success) {
            blockers.extend(bad_group_outputs(need, &workflow.jobs[job], workflow));
        } else if need.ended.has_result(JobResult::Skipped) {
            skipped.push(job);
        }
        observed.insert(job, need.ended.clone());
    }
    if let Some(gate) = Roles::of(workflow, names)?.gate {
        blockers.extend(missing_results(workflow, gate, &observed));
    }

    let facts = Facts {
        github,
        observed,
        ..Facts::default()
    };
    let model = Model::new(workflow, facts, names.prose_output());
    blockers.extend(unintended_skips(&model, &skipped));
    model.logic.stayed_in_bounds(&workflow.file)?;
    Ok(blockers)
}

/// A group's output that is neither `true` nor `false` skips its lanes, as if nothing had changed.
fn bad_group_outputs(need: &Need, job: &Job<'_>, workflow: &Workflow<'_>) -> Vec<Blocker> {
    let mut blockers = Vec::new();
    for output in &job.outputs {
        if workflow.groups_behind(job, &output.value).is_empty() {
            continue;
        }
        let name = &output.name;
        let value = need.ended.outputs.get(name).map_or("", String::as_str);
        if !matches!(value, "true" | "false") {
            let message = format!(
                "its output `{name}` is {value:?}, not true or false; check its filter step"
            );
            blockers.push(Blocker::new(&need.id, message));
        }
    }
    blockers
}

fn missing_results(
    workflow: &Workflow<'_>,
    gate: usize,
    observed: &HashMap<usize, EndedJob>,
) -> Vec<Blocker> {
    let message = "it has no result; pass all of `toJSON(needs)`";
    workflow.jobs[gate]
        .needs
        .iter()
        .filter(|job| !observed.contains_key(job))
        .map(|&job| Blocker::new(workflow.jobs[job].id, message))
        .collect()
}

/// A skip is intended only if the model, which has the real results, proves that the job skips.
fn unintended_skips(model: &Model<'_>, skipped: &[usize]) -> Vec<Blocker> {
    let jobs = &model.workflow.jobs;
    let run = model.clean_run(|job| {
        skipped.contains(&job) || skipped.iter().any(|&later| jobs[later].comes_after(job))
    });
    let mut blockers = Vec::new();
    for &job in skipped {
        let message = match Fate::of(&run.starts[job]) {
            Fate::Skip => continue,
            Fate::Run => {
                "it was skipped, although the routing selects it; \
                 look for a failure among the jobs before it"
            }
            Fate::Unknown => {
                "it was skipped for a reason that the gate cannot see; \
                 make the gate need every job that its condition reads"
            }
        };
        blockers.push(Blocker::new(jobs[job].id, message));
    }
    blockers
}
