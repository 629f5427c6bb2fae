//! Names that do not resolve. GitHub reads most of them as empty, and skips the lane without a word.

use anyhow::{Result, bail};
use gw_findings::Finding;

use crate::expression::Reference;
use crate::rules;
use crate::select::OWN_OUTPUTS;
use crate::workflow::{Job, Workflow};

pub fn findings(workflow: &Workflow<'_>) -> Vec<Finding> {
    let of_expressions = workflow.jobs.iter().flat_map(|job| {
        job.references
            .iter()
            .filter_map(move |it| unresolved(workflow, job, it))
    });
    of_expressions.chain(graph_faults(workflow)).collect()
}

pub fn require_sound_graph(workflow: &Workflow<'_>) -> Result<()> {
    match graph_faults(workflow).first() {
        Some(fault) => bail!("{}:{}: {}", fault.file, fault.line, fault.message()),
        None => Ok(()),
    }
}

fn graph_faults(workflow: &Workflow<'_>) -> Vec<Finding> {
    let named = workflow
        .jobs
        .iter()
        .flat_map(|job| job.named_needs().iter().map(move |need| (job, need)));
    let unknown = named
        .filter(|(_, need)| need.text().and_then(|id| workflow.find(id)).is_none())
        .map(|(job, need)| {
            let message = format!(
                "`{}` needs `{}`, which is no job; correct the name",
                job.id,
                need.text().unwrap_or_default()
            );
            workflow.finding(rules::UNKNOWN_JOB, need.line, message)
        });
    unknown.chain(cycle(workflow)).collect()
}

/// Every job that could not be ordered needs another such job, so following those leads round a cycle.
fn cycle(workflow: &Workflow<'_>) -> Option<Finding> {
    if workflow.order.len() == workflow.jobs.len() {
        return None;
    }
    let is_stuck = |job: &usize| !workflow.order.contains(job);
    let mut path = vec![(0..workflow.jobs.len()).find(is_stuck)?];
    loop {
        let next = workflow.jobs[*path.last()?]
            .needs
            .iter()
            .copied()
            .find(is_stuck)?;
        let start = path.iter().position(|job| *job == next);
        path.push(next);
        if let Some(start) = start {
            let names: Vec<_> = path[start..]
                .iter()
                .map(|job| format!("`{}`", workflow.jobs[*job].id))
                .collect();
            let message = format!("{}; remove one of these needs", names.join(" needs "));
            return Some(workflow.finding(
                rules::NEEDS_CYCLE,
                workflow.jobs[next].needs_line(),
                message,
            ));
        }
    }
}

fn unresolved(workflow: &Workflow<'_>, job: &Job<'_>, reference: &Reference) -> Option<Finding> {
    let (rule, fix) = match reference.parts()[..] {
        ["needs", id, ref rest @ ..] if id != "*" => match (workflow.find(id), rest) {
            (None, _) => (
                rules::UNKNOWN_JOB,
                format!("there is no job `{id}`; correct the name"),
            ),
            (Some(source), _) if !job.needs.contains(&source) => (
                rules::OUTPUT_WITHOUT_NEEDS,
                format!("add `{id}` to the needs of `{}`", job.id),
            ),
            (Some(source), ["outputs", name, ..]) => {
                let source = &workflow.jobs[source];
                if *name == "*" || source.calls_a_workflow() || source.output(name).is_some() {
                    return None;
                }
                (
                    rules::UNKNOWN_OUTPUT,
                    format!(
                        "`{id}` declares {}; use one of those, or declare it",
                        listed(source.outputs.iter().map(|it| it.0.as_str()))
                    ),
                )
            }
            _ => return None,
        },
        ["steps", id, "outputs", name, ..] if id != "*" && name != "*" => {
            match workflow.filter_step(job, id) {
                None if job.step(id).is_some() => return None,
                None => (
                    rules::UNKNOWN_OUTPUT,
                    format!(
                        "no step of `{}` has the id `{id}`; correct it, or set that id",
                        job.id
                    ),
                ),
                Some((_, step)) => {
                    let groups = || step.filters.groups.iter().map(|group| group.name.as_str());
                    let bare = name
                        .strip_suffix("_count")
                        .or(name.strip_suffix("_files"))
                        .unwrap_or(name);
                    let is_own = name == "changes"
                        || (step.stand_in.is_some() && OWN_OUTPUTS.contains(&name));
                    if is_own
                        || groups().any(|group| {
                            group.eq_ignore_ascii_case(name) || group.eq_ignore_ascii_case(bare)
                        })
                    {
                        return None;
                    }
                    (
                        rules::UNKNOWN_OUTPUT,
                        format!(
                            "the filters are {}; use one of those, or add it",
                            listed(groups())
                        ),
                    )
                }
            }
        }
        _ => return None,
    };
    Some(workflow.finding(
        rule,
        reference.line,
        format!("`{}` is always empty: {fix}", reference.path.join(".")),
    ))
}

fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let names: Vec<_> = names.map(|name| format!("`{name}`")).collect();
    if names.is_empty() {
        "no outputs".into()
    } else {
        names.join(", ")
    }
}
