//! Turns a scope into a plan, and hands that to the gate.

use std::collections::HashSet;

use anyhow::Result;
use gw_cli::output;

use crate::decide::gate::{self, FromMap, Plan};
use crate::decide::selected;
use crate::decide::verdict::{Report, Verdict};
use crate::render;
use crate::sides::Sides;
use crate::workspace::Workspace;

pub fn run(sides: &mut Sides<'_>) -> Result<Report> {
    match sides.workspace.scope.selected {
        Some(_) => run_selection(sides),
        None => run_paths(sides),
    }
}

/// A plan that has no targets yet.
fn plan_of_change(workspace: &Workspace) -> Plan {
    let mut plan = Plan::default();
    for file in workspace.changed.iter().filter(|file| file.is_test) {
        plan.changed_tests.push(file.path.clone());
        plan.deletes_tests |= file.is_deleted;
        if file.is_added || file.is_deleted {
            plan.one_sided.0.insert(file.path.clone());
        }
    }
    plan
}

/// Runs targets that were picked test by test.
fn run_selection(sides: &mut Sides<'_>) -> Result<Report> {
    let workspace = sides.workspace;
    let scope = &workspace.scope;
    let mut plan = Plan {
        targets: scope.targets.clone(),
        ..plan_of_change(workspace)
    };
    // Only a part of a changed file may run, and the base must run the same part.
    let deleted: HashSet<&String> = workspace
        .changed
        .iter()
        .filter(|file| file.is_deleted)
        .map(|file| &file.path)
        .collect();
    plan.changed_tests.retain(|file| deleted.contains(file));
    plan.from_map = scope.selected.as_ref().map(|selected| FromMap {
        passed: selected.passed_when_recorded.clone(),
        leaves_tests_out: selected.tests_left_out > 0,
    });
    if plan.targets.is_empty() {
        let report = match &plan.from_map {
            Some(from_map) if from_map.leaves_tests_out => {
                Report::without_run(Verdict::NoNewFailures, render::why_nothing_runs(scope))
            }
            _ => no_coverage(workspace),
        };
        return gate::with_nothing_to_run(sides, &plan, report);
    }
    output::aside(&render::scope_summary(scope, workspace.estimate()));
    let whole = Plan {
        targets: vec![".".into()],
        ..plan_of_change(workspace)
    };
    selected::decide(sides, &plan, &whole)
}

/// Runs a scope whose targets are arguments for the test command.
fn run_paths(sides: &mut Sides<'_>) -> Result<Report> {
    let Sides {
        workspace,
        equipment,
        ..
    } = *sides;
    let scope = &workspace.scope;
    let mut plan = plan_of_change(workspace);
    let missing = scope.missing_targets(sides.head.checkout());
    plan.missing_target = missing.first().map(ToString::to_string);

    if !equipment.runner.command.takes_targets {
        if workspace.changed.is_empty() && scope.targets.is_empty() {
            return Ok(no_coverage(workspace));
        }
        output::aside("the test command has no {targets}, so all of it runs");
        return gate::decide(sides, &plan);
    }
    plan.targets = scope
        .targets
        .iter()
        .filter(|target| !missing.contains(target))
        .cloned()
        .collect();
    // With only the options of a pinned scope left, a runner would run everything.
    if let Some(target) = &plan.missing_target
        && (plan.targets.is_empty() || scope.is_pinned())
    {
        return Ok(Report::without_run(
            Verdict::Incomplete,
            gate::missing_target_reason(target),
        ));
    }
    if plan.targets.is_empty() {
        return gate::with_nothing_to_run(sides, &plan, no_coverage(workspace));
    }
    output::aside(&render::scope_summary(scope, workspace.estimate()));
    gate::decide(sides, &plan)
}

fn no_coverage(workspace: &Workspace) -> Report {
    let reason = match workspace.scope.uncovered.first() {
        Some(file) => format!(
            "no test covers the change ({}: {}); set a scope, or run its tests yourself",
            file.path, file.message
        ),
        None if workspace.changed.is_empty() => "nothing changed".into(),
        None => "the change only deletes tests".into(),
    };
    Report::without_run(Verdict::NoCoverage, reason)
}
