//! The prose signal may only take code lanes away, and must bring the docs lane.

use gw_findings::Finding;

use crate::model::{Run, Unknown};
use crate::roles::Roles;
use crate::rules;

pub fn findings(
    clean: &Run<'_>,
    roles: &Roles,
    signal: &str,
    is_lane: impl Fn(usize) -> bool,
) -> Vec<Finding> {
    let workflow = clean.model.workflow;
    if roles.prose_jobs.is_empty() {
        return Vec::new();
    }
    let phantoms = roles.prose_jobs.iter().map(|job| &workflow.jobs[*job]).filter(|job| workflow.filters_paths(job)).map(|job| {
        let message = format!("`{}` declares `{signal}` among its groups, so tools that read them take it for one; move it to a job of its own", job.id);
        workflow.finding(rules::PROSE_PHANTOM_GROUP, job.output(signal).map_or(job.line, |output| output.line), message)
    });
    let follows_docs = |job: usize| {
        roles
            .docs_lanes
            .iter()
            .any(|lane| *lane == job || workflow.jobs[job].ancestors.contains(lane))
    };
    let code_lanes = (0..workflow.jobs.len()).filter(|&job| is_lane(job) && !follows_docs(job));
    phantoms
        .chain(code_lanes.filter_map(|job| widens(clean, job, signal)))
        .chain(docs_not_forced(clean, roles, signal))
        .collect()
}

fn widens(clean: &Run<'_>, index: usize, signal: &str) -> Option<Finding> {
    let (workflow, logic) = (clean.model.workflow, &clean.model.logic);
    let (job, starts) = (&workflow.jobs[index], &clean.starts[index]);
    let (signals, mut outputs): (Vec<_>, Vec<_>) = workflow
        .outputs_in(&job.condition_references())
        .into_iter()
        .partition(|(_, name)| name.eq_ignore_ascii_case(signal));
    outputs.retain(|(source, name)| {
        job.needs.contains(source)
            && workflow.filters_paths(&workflow.jobs[*source])
            && workflow.jobs[*source].output(name).is_some()
    });
    let groups: Vec<_> = logic
        .unknowns_in(starts)
        .into_iter()
        .filter(|it| matches!(it, Unknown::Group(..)))
        .collect();
    let ignores_its_groups = !outputs.is_empty() && groups.is_empty();
    if signals.is_empty() && !ignores_its_groups {
        return None;
    }
    let lit_outputs = outputs
        .iter()
        .map(|(source, name)| clean.output(*source, name).is_text(logic, "true"));
    let unlit = logic
        .any(lit_outputs.chain(groups.into_iter().map(|group| logic.variable(group))))
        .not();
    let prose = clean.model.prose();
    let [with, without] = [true, false]
        .map(|value| logic.given(starts, |it| (*it == Unknown::Prose).then_some(value)));

    let only_with_prose = logic.all([prose.clone(), with.clone(), without.not()]);
    // Another condition, such as a push to main, may also start the lane. That is not the signal's doing.
    let in_place_of_groups = logic.all([
        unlit.clone(),
        prose.not(),
        without.clone(),
        with.not(),
        logic.for_some_change(&with),
    ]);
    let whatever_else = !outputs.is_empty() && logic.and(&unlit, &without.not()).is_false();
    let regardless = logic.all([unlit, prose.not(), logic.constant(whatever_else)]);
    let example = [only_with_prose, in_place_of_groups, regardless]
        .iter()
        .find_map(|case| logic.example(case))?;
    let message = format!(
        "`{}` runs when {example}; write its condition as `(GROUP == 'true') && {signal} != 'true'`",
        job.id
    );
    Some(workflow.finding(rules::PROSE_WIDENS, job.condition_line(), message))
}

fn docs_not_forced(clean: &Run<'_>, roles: &Roles, signal: &str) -> Option<Finding> {
    let (workflow, logic) = (clean.model.workflow, &clean.model.logic);
    let lane = &workflow.jobs[*roles.docs_lanes.first()?];
    let runs = logic.any(
        roles
            .docs_lanes
            .iter()
            .map(|lane| clean.starts[*lane].clone()),
    );
    let in_force = if runs.is_false() {
        logic.constant(true)
    } else {
        logic.for_some_change(&runs)
    };
    let example = logic.example(&logic.all([clean.model.prose(), runs.not(), in_force]))?;
    let source = workflow.jobs[*roles.prose_jobs.last()?].id;
    let fix = format!(
        "need `{source}` and no code lane, and add `|| needs.{source}.outputs.{signal} == 'true'`"
    );
    Some(workflow.finding(
        rules::DOCS_LANE_NOT_FORCED,
        lane.condition_line(),
        format!("`{}` is skipped when {example}; {fix}", lane.id),
    ))
}
