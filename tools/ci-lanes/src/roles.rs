//! Which jobs of a workflow are the gate, the docs lane and the source of the prose signal.
//!
//! The gate is the final job, which branch protection requires. A lane is a job that does work
//! before it. The prose signal is the job output that says whether a change is prose-only.

use anyhow::{Context, Result};
use gw_routing::DOC_GROUPS;

use crate::args::Names;
use crate::expression::Reference;
use crate::workflow::{Job, Step, Workflow};

pub struct Roles {
    pub gate: Option<usize>,
    /// There is usually one. A prose-only change must run at least one of them.
    pub docs_lanes: Vec<usize>,
    /// The jobs that declare the prose signal among their outputs.
    pub prose_jobs: Vec<usize>,
}

impl Roles {
    /// A role that `names` does not give is told from the way that the jobs are written.
    pub fn of(workflow: &Workflow<'_>, names: &Names) -> Result<Self> {
        let gate = match &names.gate {
            Some(id) => Some(named_job(workflow, id)?),
            None => find_gate(workflow),
        };
        let docs_lanes = match &names.docs_lane {
            Some(id) => vec![named_job(workflow, id)?],
            None => find_docs_lanes(workflow, gate),
        };
        let prose_jobs = (0..workflow.jobs.len())
            .filter(|&job| workflow.jobs[job].output(names.prose_output()).is_some())
            .collect();
        Ok(Self {
            gate,
            docs_lanes,
            prose_jobs,
        })
    }

    /// Every job is a lane, except the gate and the jobs that come after it.
    pub fn is_lane(&self, workflow: &Workflow<'_>, job: usize) -> bool {
        match self.gate {
            Some(gate) => job != gate && !workflow.jobs[job].comes_after(gate),
            None => true,
        }
    }
}

fn named_job(workflow: &Workflow<'_>, id: &str) -> Result<usize> {
    workflow.find(id).with_context(|| {
        format!(
            "{} has no job {id:?}; correct --gate, --docs-lane or the config",
            workflow.file
        )
    })
}

/// Of the jobs that look like a gate, the one that comes after the most others.
fn find_gate(workflow: &Workflow<'_>) -> Option<usize> {
    (0..workflow.jobs.len())
        .filter(|&job| looks_like_a_gate(&workflow.jobs[job]))
        .max_by_key(|&job| workflow.jobs[job].ancestors.len())
}

/// A gate looks at results in order to pass or fail, unlike a job that deploys or sends a message.
fn looks_like_a_gate(job: &Job<'_>) -> bool {
    if job.needs.is_empty() {
        return false;
    }
    // It may always run, and test the results in a step.
    let steps_read_results =
        count_result_reads(&job.references) > count_result_reads(&job.condition_references());
    if steps_read_results && job.steps.iter().any(Step::can_fail_on_purpose) {
        return true;
    }
    // Or it may run only after a failure, and then always fail.
    let mut steps = job.steps.iter();
    job.checks_status() && steps.any(|step| step.condition.is_none() && step.always_fails())
}

fn count_result_reads(references: &[Reference]) -> usize {
    let reads = references.iter().filter(|reference| {
        matches!(
            reference.parts()[..],
            ["needs"] | ["needs", _] | ["needs", _, "result"]
        )
    });
    reads.count()
}

/// The jobs that are gated on documents alone or, failing that, on documents among other things.
fn find_docs_lanes(workflow: &Workflow<'_>, gate: Option<usize>) -> Vec<usize> {
    let mut for_docs_alone = Vec::new();
    let mut for_docs_and_more = Vec::new();
    for (index, job) in workflow.jobs.iter().enumerate() {
        let groups = workflow.groups_gating(job);
        if Some(index) == gate || !groups.iter().any(|group| group == "docs") {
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
