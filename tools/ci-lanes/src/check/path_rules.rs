//! Filters that do not hold the files that their author meant.

use std::collections::HashSet;

use anyhow::Result;
use gw_findings::Finding;
use gw_routing::{ChangeType, DOC_GROUPS, FilterStep, Matcher, Quantifier};

use crate::expression::Template;
use crate::model::{Run, Unknown};
use crate::roles::Roles;
use crate::rules;
use crate::select::{is_build_file, is_source};
use crate::workflow::Workflow;

pub fn of_patterns(workflow: &Workflow<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for filters in workflow.routing.steps.iter().map(|step| &step.filters) {
        let warning = |rule, line, message| Finding {
            file: filters.file.clone(),
            ..workflow.finding(rule, line, message)
        };
        findings.extend(
            filters
                .dead_rules()
                .into_iter()
                .map(|(line, message)| warning(rules::DEAD_PATTERN, line, message)),
        );
        // Alone in its group, a negation does mean "everything else".
        for group in filters
            .groups
            .iter()
            .filter(|it| filters.quantifier == Quantifier::Some && it.patterns().nth(1).is_some())
        {
            findings.extend(
                group
                    .patterns()
                    .filter(|pattern| pattern.negated)
                    .map(|pattern| {
                        let effect = format!(
                            "{:?} adds every other path to `{}`, and takes none away",
                            pattern.text, group.name
                        );
                        warning(
                            rules::NEGATION_ADDS,
                            pattern.line,
                            format!("{effect}; set `predicate-quantifier: some-with-excludes`"),
                        )
                    }),
            );
        }
    }
    findings
}

/// Without `--github`, `ci-lanes select` only prints, so every lane behind it is skipped.
pub fn silent_stand_ins(workflow: &Workflow<'_>) -> Vec<Finding> {
    let silent = |filter: &FilterStep| {
        let job = &workflow.jobs[workflow.find(&filter.job)?];
        let step = job
            .step(&filter.id)
            .filter(|it| !it.text("run").contains("GITHUB_OUTPUT"))?;
        let is_read = job
            .references
            .iter()
            .any(|it| matches!(it.parts()[..], ["steps", id, "outputs", _] if id.eq_ignore_ascii_case(&filter.id)));
        let message = "this step writes no output, so no group is ever lit; add `--github`";
        (is_read && !filter.stand_in.as_ref()?.has("--github"))
            .then(|| workflow.finding(rules::UNKNOWN_OUTPUT, step.body.line, message))
    };
    workflow.routing.steps.iter().filter_map(silent).collect()
}

/// A lane that waits for trouble, or is switched off with a plain `false`, is meant not to run.
pub fn dead_lanes(clean: &Run<'_>, is_lane: impl Fn(usize) -> bool) -> Vec<Finding> {
    let workflow = clean.model.workflow;
    let is_dead = |&index: &usize| {
        let job = &workflow.jobs[index];
        is_lane(index)
            && clean.starts[index].is_false()
            && job.needs.iter().all(|need| !clean.starts[*need].is_false())
            && !job.condition.as_ref().is_some_and(Template::checks_status)
            && !workflow.groups_gating(job).is_empty()
    };
    let warn = |index: usize| {
        let job = &workflow.jobs[index];
        let message = format!(
            "no change runs `{}`; correct its condition, and compare an output with the text 'true'",
            job.id
        );
        workflow.finding(rules::LANE_NEVER_RUNS, job.condition_line(), message)
    };
    (0..workflow.jobs.len()).filter(is_dead).map(warn).collect()
}

/// One finding for them all, which names a file from each top-level folder.
pub fn unrouted(clean: &Run<'_>, roles: &Roles, tracked: &[String]) -> Result<Option<Finding>> {
    const NAMED: usize = 10;
    let (workflow, logic) = (clean.model.workflow, &clean.model.logic);
    let files: Vec<&String> = tracked
        .iter()
        .filter(|path| is_source(path) || is_build_file(path))
        .collect();
    if files.is_empty() || has_catch_all(workflow) {
        return Ok(None);
    }
    let mut lane_groups = HashSet::new();
    for job in (0..workflow.jobs.len())
        .filter(|job| !roles.docs_lanes.contains(job) && Some(*job) != roles.gate)
    {
        // A lane may also hand a group to its steps, or to a workflow that it calls.
        lane_groups.extend(workflow.groups_in(&workflow.jobs[job].references));
        lane_groups.extend(
            logic
                .unknowns_in(&clean.starts[job])
                .into_iter()
                .filter_map(|it| {
                    if let Unknown::Group(_, name) = it {
                        Some(name)
                    } else {
                        None
                    }
                }),
        );
    }
    let steps = &workflow.routing.steps;
    let matchers: Vec<Matcher> = steps
        .iter()
        .map(|step| Matcher::new(&step.filters))
        .collect::<Result<_>>()?;
    let mut unrouted = Vec::new();
    for path in files.into_iter().filter(|_| !lane_groups.is_empty()) {
        let mut routed = false;
        for (step, matcher) in steps.iter().zip(&matchers) {
            let mut names = matcher
                .groups_of(path, ChangeType::Modified)?
                .into_iter()
                .map(|group| step.filters.groups[group].name.to_lowercase());
            routed |= names.any(|name| {
                lane_groups.contains(&name)
                    || (DOC_GROUPS.contains(&name.as_str()) && path.starts_with("doc"))
            });
        }
        unrouted.extend((!routed).then_some(path.as_str()));
    }
    let (total, mut named) = (unrouted.len(), unrouted);
    named.dedup_by_key(|path| path.split('/').next());
    named.truncate(NAMED);
    let others = if total > named.len() {
        format!(" and {} more", total - named.len())
    } else {
        String::new()
    };
    let message = format!(
        "no test lane is lit by {}{others}; add them to a group, or filter with `ci-lanes select`",
        named.join(", ")
    );
    let filters = steps
        .first()
        .map(|step| &step.filters)
        .filter(|_| total > 0);
    Ok(filters.map(|it| Finding {
        file: it.file.clone(),
        ..workflow.finding(rules::UNROUTED_PATH, it.groups[0].line, message)
    }))
}

/// `ci-lanes select` is one. So may be any other step that has a say in the groups' outputs.
fn has_catch_all(workflow: &Workflow<'_>) -> bool {
    let overrides = workflow.jobs.iter().any(|job| {
        let outputs =
            job.outputs.iter().map(|(_, it)| it).filter(|output| !workflow.groups_behind(job, output).is_empty());
        outputs
            .flat_map(Template::references)
            .any(|it| matches!(it.parts()[..], ["steps", id, ..] if workflow.filter_step(job, id).is_none()))
    });
    overrides
        || workflow
            .routing
            .steps
            .iter()
            .any(|step| step.stand_in.is_some())
}
