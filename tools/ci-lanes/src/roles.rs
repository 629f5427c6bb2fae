//! Which jobs of a workflow are the gates, the docs lane and the source of the prose signal.
//!
//! A gate is a final job that branch protection can require. A lane is a job that does work before
//! it. The prose signal is the job output that says whether a change is prose-only.

use anyhow::{Result, ensure};
use gw_routing::DOC_GROUPS;

use crate::args::Names;
use crate::survey::{self, Survey};
use crate::workflow::Workflow;

pub struct Roles {
    /// These are in the order of the file.
    pub gates: Vec<Survey>,
    /// There is usually one. A prose-only change must run at least one of them.
    pub docs_lanes: Vec<usize>,
    /// The jobs that declare the prose signal among their outputs.
    pub prose_jobs: Vec<usize>,
}

impl Roles {
    /// A role that `names` does not give to a job of this workflow is told from how the jobs are
    /// written. The workflow's `needs` must be sound.
    pub fn of(workflow: &Workflow<'_>, names: &Names) -> Self {
        let named = |id: &Option<String>| workflow.find(id.as_deref()?);
        let gates = match named(&names.gate) {
            Some(gate) => vec![Survey::of(workflow, gate, true)],
            None => find_gates(workflow),
        };
        let docs_lanes = match named(&names.docs_lane) {
            Some(lane) => vec![lane],
            None => find_docs_lanes(workflow, &gates),
        };
        let prose_jobs = (0..workflow.jobs.len())
            .filter(|&job| workflow.jobs[job].output(names.prose_output()).is_some())
            .collect();
        Self {
            gates,
            docs_lanes,
            prose_jobs,
        }
    }

    pub fn is_gate(&self, job: usize) -> bool {
        self.gates.iter().any(|gate| gate.job == job)
    }

    /// The gate that comes after the most jobs.
    pub fn main_gate(&self, workflow: &Workflow<'_>) -> Option<usize> {
        let gates = self.gates.iter().map(|gate| gate.job);
        gates.max_by_key(|&gate| workflow.jobs[gate].ancestors.count_ones(..))
    }

    /// Every job is a lane, except the gates and the jobs that only follow them.
    pub fn is_lane(&self, workflow: &Workflow<'_>, job: usize) -> bool {
        let jobs = &workflow.jobs;
        let follows_a_gate = self
            .gates
            .iter()
            .any(|gate| jobs[job].comes_after(gate.job));
        let precedes_a_gate = self
            .gates
            .iter()
            .any(|gate| jobs[gate.job].comes_after(job));
        !self.is_gate(job) && (!follows_a_gate || precedes_a_gate)
    }
}

/// Fails unless each job that the user names is in one of the workflows.
pub fn require_named_jobs(workflows: &[Workflow<'_>], names: &Names) -> Result<()> {
    for id in [&names.gate, &names.docs_lane].into_iter().flatten() {
        let place = match workflows {
            [only] => format!("{} has no job", only.file),
            _ => "no workflow has a job".into(),
        };
        ensure!(
            workflows.iter().any(|workflow| workflow.find(id).is_some()),
            "{place} {id:?}; correct --gate, --docs-lane or the config"
        );
    }
    Ok(())
}

fn find_gates(workflow: &Workflow<'_>) -> Vec<Survey> {
    let mut gates = Vec::new();
    for (index, job) in workflow.jobs.iter().enumerate() {
        if survey::may_be_a_gate(job) {
            gates.push(Survey::of(workflow, index, false));
        }
    }
    gates.retain(|survey| survey.is_gate);
    if gates.is_empty()
        && let Some(last) = survey::idle_last_job(workflow)
    {
        gates.push(Survey::of(workflow, last, true));
    }
    gates
}

/// The jobs that are gated on documents alone or, failing that, on documents among other things.
fn find_docs_lanes(workflow: &Workflow<'_>, gates: &[Survey]) -> Vec<usize> {
    let mut for_docs_alone = Vec::new();
    let mut for_docs_and_more = Vec::new();
    for (index, job) in workflow.jobs.iter().enumerate() {
        let groups = workflow.groups_gating(job);
        if gates.iter().any(|gate| gate.job == index) || !groups.iter().any(|group| group == "docs")
        {
            continue;
        }
        if groups
            .iter()
            .all(|group| DOC_GROUPS.contains(&group.as_str()))
        {
            for_docs_alone.push(index);
        } else {
            for_docs_and_more.push(index);
        }
    }
    if for_docs_alone.is_empty() {
        for_docs_and_more
    } else {
        for_docs_alone
    }
}
