//! Mistakes in `needs` for which GitHub refuses a workflow: an unknown job, and a cycle.

use anyhow::{Result, bail};
use gw_findings::Finding;

use crate::rules;
use crate::workflow::Workflow;

/// Fails on the first such mistake. No run of the workflow can be worked out unless this passes.
pub fn require_sound_graph(workflow: &Workflow<'_>) -> Result<()> {
    match findings(workflow).first() {
        Some(first) => bail!("{}:{}: {}", first.file, first.line, first.message()),
        None => Ok(()),
    }
}

pub fn findings(workflow: &Workflow<'_>) -> Vec<Finding> {
    let mut findings = unknown_jobs(workflow);
    if let Some(cycle) = find_cycle(workflow) {
        findings.push(cycle_finding(workflow, &cycle));
    }
    findings
}

fn unknown_jobs(workflow: &Workflow<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for job in &workflow.jobs {
        for need in job.named_needs() {
            if need.text().and_then(|id| workflow.find(id)).is_none() {
                let name = need.text().unwrap_or_default();
                let problem = format!("`{}` needs `{name}`, which is no job", job.id);
                let finding = workflow.finding(rules::UNKNOWN_JOB, need.line, problem);
                findings.push(finding.with_fix("correct the name"));
            }
        }
    }
    findings
}

/// The jobs of one cycle, with the first repeated at the end.
///
/// Every job that could not be ordered needs another such job, so following those must lead back
/// to one that was already visited.
fn find_cycle(workflow: &Workflow<'_>) -> Option<Vec<usize>> {
    if workflow.order.len() == workflow.jobs.len() {
        return None;
    }
    let mut visited = Vec::new();
    let mut job = first_unordered(workflow, 0..workflow.jobs.len())?;
    loop {
        let earlier_visit = visited.iter().position(|&earlier| earlier == job);
        visited.push(job);
        if let Some(start) = earlier_visit {
            return Some(visited.split_off(start));
        }
        job = first_unordered(workflow, workflow.jobs[job].needs.iter().copied())?;
    }
}

fn first_unordered(
    workflow: &Workflow<'_>,
    mut jobs: impl Iterator<Item = usize>,
) -> Option<usize> {
    jobs.find(|job| !workflow.order.contains(job))
}

fn cycle_finding(workflow: &Workflow<'_>, cycle: &[usize]) -> Finding {
    let names: Vec<String> = cycle
        .iter()
        .map(|&job| format!("`{}`", workflow.jobs[job].id))
        .collect();
    let line = workflow.jobs[cycle[0]].needs_line();
    workflow
        .finding(rules::NEEDS_CYCLE, line, names.join(" needs "))
        .with_fix("remove one of these needs")
}
