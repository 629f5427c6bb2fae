//! When the gate is green in a given run.

use crate::expression::Template;
use crate::model::{Bdd, JobResult, Run, Value};
use crate::workflow::{Job, Step};

/// When the gate is known to be green. A gate that is skipped counts as green, as on GitHub.
pub fn is_green(run: &Run<'_>, gate: usize) -> Bdd {
    let logic = &run.model.logic;
    let job = &run.model.workflow.jobs[gate];
    let each_step_passes = job.steps.iter().map(|step| {
        let is_skipped = run.step_runs(job, step).not();
        logic.or(&is_skipped, &succeeds(run, job, step))
    });
    logic.or(&run.starts[gate].not(), &logic.all(each_step_passes))
}

/// When a step of the gate is known to succeed, if it runs.
fn succeeds(run: &Run<'_>, gate: &Job<'_>, step: &Step<'_>) -> Bdd {
    let logic = &run.model.logic;
    if step.always_fails() {
        return logic.constant(false);
    }
    let is_alls_green = step.is_alls_green();
    let accepts_skips = accepts_skips(step);
    let each_need_is_accepted = gate.needs.iter().map(|&need| {
        let is_excused = if is_alls_green {
            alls_green_excuses(run, gate, step, need)
        } else if accepts_skips {
            run.ends(need, JobResult::Skipped)
        } else {
            logic.constant(false)
        };
        logic.or(&run.ends(need, JobResult::Success), &is_excused)
    });
    logic.all(each_need_is_accepted)
}

/// Whether a step that runs a script takes every skipped job for a pass.
fn accepts_skips(step: &Step<'_>) -> bool {
    if let Some(invocation) = step.gate_invocation() {
        return !invocation.has("--workflow");
    }
    // Any other script cannot be evaluated. One that asks for success and never speaks of skips
    // is taken to refuse them.
    let script = step.text("run");
    !script.contains("success") || script.contains("skipped")
}

/// When the inputs of an `alls-green` step excuse a job that did not succeed.
fn alls_green_excuses(run: &Run<'_>, gate: &Job<'_>, step: &Step<'_>, need: usize) -> Bdd {
    let logic = &run.model.logic;
    let id = run.model.workflow.jobs[need].id;
    let may_fail = input_lists(run, gate, step, "allowed-failures", id);
    let may_skip = input_lists(run, gate, step, "allowed-skips", id);
    let is_skipped = run.ends(need, JobResult::Skipped);
    logic.or(&may_fail, &logic.and(&is_skipped, &may_skip))
}

/// When an input of the step, which is a list of jobs with commas or in JSON, holds `job_id`.
fn input_lists(run: &Run<'_>, gate: &Job<'_>, step: &Step<'_>, input: &str, job_id: &str) -> Bdd {
    const SEPARATORS: [char; 6] = [' ', ',', '\n', '"', '[', ']'];

    let logic = &run.model.logic;
    let Some(Ok(list)) = step.input(input).map(Template::of) else {
        return logic.constant(false);
    };
    run.value_in_step(gate, &list).when(logic, |value| {
        logic.constant(match value {
            Value::Known(known) => {
                let text = known.sema().to_string();
                text.split(SEPARATORS).any(|listed| listed == job_id)
            }
            // This is `toJSON(needs)`, which names every job.
            Value::Words { .. } => true,
            Value::Opaque(_) => false,
        })
    })
}
