//! Whether a failure can leave the gate green, tried for each job in turn and for all changes at once.

use gw_findings::{Finding, Severity};
use gw_routing::Invocation;

use crate::expression::Template;
use crate::model::{Bdd, Mishap, Run, Value};
use crate::roles::{always_fails, is_alls_green};
use crate::rules;
use crate::workflow::{Job, Step};

pub fn findings(clean: &Run<'_>, gate: usize) -> Vec<Finding> {
    let jobs = &clean.model.workflow.jobs;
    let is_missed = |&job: &usize| {
        job != gate
            && !jobs[gate].needs.contains(&job)
            && !jobs[job].ancestors.contains(&gate)
            && !jobs[job].may_fail()
    };
    (0..jobs.len())
        .filter(is_missed)
        .map(|job| missed(clean, gate, job))
        .chain(can_skip(clean, gate))
        .collect()
}

fn missed(clean: &Run<'_>, gate: usize, job: usize) -> Finding {
    let (workflow, logic) = (clean.model.workflow, &clean.model.logic);
    let (name, gate_job) = (workflow.jobs[job].id, &workflow.jobs[gate]);
    let fix = format!("add `{name}` to the needs of `{}`", gate_job.id);
    let run = clean.with(Mishap::Fails(job), gate);
    let green = logic.and(&clean.starts[job], &passes(&run, gate));
    let lost_lane = gate_job
        .needs
        .iter()
        .filter(|lane| workflow.jobs[**lane].ancestors.contains(&job))
        .find_map(|&lane| {
            let lost = logic.all([
                green.clone(),
                clean.starts[lane].clone(),
                run.starts[lane].not(),
            ]);
            Some((workflow.jobs[lane].id, logic.example(&lost)?))
        });
    match lost_lane {
        Some((lane, example)) => {
            let message = format!(
                "if `{name}` fails when {example}, `{lane}` is skipped and the gate is green"
            );
            workflow
                .finding(rules::GATE_MISSES_JOB, gate_job.needs_line(), message)
                .with_fix(fix)
        }
        None => workflow
            .finding(
                rules::GATE_MISSES_JOB,
                gate_job.needs_line(),
                format!("the gate does not see the result of `{name}`"),
            )
            .with_fix(fix)
            .with_severity(Severity::Warning),
    }
}

fn can_skip(clean: &Run<'_>, gate: usize) -> Option<Finding> {
    let (workflow, logic) = (clean.model.workflow, &clean.model.logic);
    let gate_job = &workflow.jobs[gate];
    if gate_job
        .condition
        .as_ref()
        .is_some_and(Template::is_just_always)
    {
        return None;
    }
    // A job that the gate does not need directly has a rule of its own.
    let watched = || {
        gate_job
            .needs
            .iter()
            .copied()
            .filter(|job| !workflow.jobs[*job].may_fail())
    };
    let starts_with = |mishap: Mishap| (mishap, clean.with(mishap, gate).starts.swap_remove(gate));
    let trials: Vec<_> = watched()
        .map(Mishap::Fails)
        .chain(watched().map(Mishap::IsCancelled))
        .map(starts_with)
        .collect();
    // A gate that is off for drafts, say, is off on purpose. Only events in which it can run count.
    let ever = logic.any(
        trials
            .iter()
            .map(|(_, starts)| logic.for_some_change(starts)),
    );
    let in_force = if ever.is_false() {
        logic.constant(true)
    } else {
        ever
    };
    let example = |(mishap, starts): &(Mishap, Bdd)| {
        let job = mishap.job()?;
        Some((
            workflow.jobs[job].id,
            logic.example(&logic.all([
                clean.starts[job].clone(),
                starts.not(),
                in_force.clone(),
            ]))?,
        ))
    };
    let line = gate_job.condition_line();
    let outcome = format!(
        "`{}` is skipped, which GitHub counts as passing",
        gate_job.id
    );
    let fix = "give it `if: always()`";
    if let Some((trial, (job, example))) = trials
        .iter()
        .find_map(|trial| Some((trial, example(trial)?)))
    {
        let mishap = if matches!(trial.0, Mishap::Fails(_)) {
            "fails"
        } else {
            "is cancelled"
        };
        return Some(
            workflow
                .finding(
                    rules::GATE_CAN_SKIP,
                    line,
                    format!("if `{job}` {mishap} when {example}, {outcome}"),
                )
                .with_fix(fix),
        );
    }
    let (job, _) =
        watched().find_map(|job| example(&starts_with(Mishap::RunIsCancelledDuring(job))))?;
    Some(
        workflow
            .finding(
                rules::GATE_CAN_SKIP,
                line,
                format!("if the run is cancelled during `{job}`, {outcome}"),
            )
            .with_fix(fix)
            .with_severity(Severity::Warning),
    )
}

/// When the gate is known to be green.
fn passes(run: &Run<'_>, gate: usize) -> Bdd {
    let (job, logic) = (&run.model.workflow.jobs[gate], &run.model.logic);
    let step_passes = |step: &Step<'_>| {
        logic.or(
            &run.step_runs(job, step.condition.as_ref()).not(),
            &script_passes(run, job, step),
        )
    };
    logic.or(
        &run.starts[gate].not(),
        &logic.all(job.steps.iter().map(step_passes)),
    )
}

fn script_passes(run: &Run<'_>, gate: &Job<'_>, step: &Step<'_>) -> Bdd {
    let logic = &run.model.logic;
    if always_fails(step) {
        return logic.constant(false);
    }
    let allowed = |input: &str, job: usize| {
        let list = step
            .body
            .get("with")
            .and_then(|with| Template::of(with.get(input)?).ok());
        let id = run.model.workflow.jobs[job].id;
        list.map_or(logic.constant(false), |list| {
            run.in_step(gate, &list).when(logic, |value| match value {
                Value::Known(text) => logic.constant(
                    text.sema()
                        .to_string()
                        .split(|c| " ,\n\"[]".contains(c))
                        .any(|it| it == id),
                ),
                // `toJSON(needs)`, which names them all.
                Value::Words { .. } => logic.constant(true),
                Value::Opaque(_) => logic.constant(false),
            })
        })
    };
    // A shell script cannot be evaluated. One that asks for success and never speaks of skips is taken to refuse them.
    let script = step.text("run");
    let strict = Invocation::find(step.body, "ci-lanes", "gate").map_or(
        script.contains("success") && !script.contains("skipped"),
        |call| call.has("--workflow"),
    );
    let tolerates = |job: usize| {
        if !is_alls_green(step) {
            return logic.and(&run.ends(job, "skipped"), &logic.constant(!strict));
        }
        logic.or(
            &allowed("allowed-failures", job),
            &logic.and(&run.ends(job, "skipped"), &allowed("allowed-skips", job)),
        )
    };
    logic.all(
        gate.needs
            .iter()
            .map(|&job| logic.or(&run.ends(job, "success"), &tolerates(job))),
    )
}
