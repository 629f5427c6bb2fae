//! `scope`: shows the plan.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use gw_changes::ChangeSet;
use gw_cli::{Common, Outcome, github, output};
use gw_files::atomic;
use gw_project::RepoPath;
use serde_json::{Value, json};

use crate::args::{AnswerArgs, ScopeArgs};
use crate::commands::explain;
use crate::gather::{self, Wishes};
use crate::plan::Plan;
use crate::render;
use crate::sides::HeadSide;
use crate::tests_to_run::as_path_argument;
use crate::workspace::{RunnerFlags, Workspace};

pub fn run(args: &ScopeArgs, answer: &AnswerArgs, common: &Common) -> Result<Outcome> {
    let workspace = Workspace::of_change(args)?;
    let runner = workspace.runner(&args.command, &RunnerFlags::default())?;
    let wishes = Wishes {
        outputs: Vec::from_iter(answer.args_file.clone()),
        shows_files_that_do_not_load: answer.explain.is_none(),
        ..Wishes::default()
    };
    let head = HeadSide::new(&workspace, &runner);
    let planned = gather::plan_for_change(&workspace, &runner, &head, args, &wishes)?;
    let plan = &planned.plan;
    // A map is compared with the head alone, so it needs no base.
    if let ChangeSet::Unresolved(why) = &workspace.change
        && !plan.basis().is_pinned()
        && !planned.findings.were_asked_for()
    {
        return Err(why.clone().into());
    }
    if let Some(file) = &answer.args_file {
        write_arguments(file, plan, &workspace)?;
    }
    if let Some(test) = &answer.explain {
        explain::run(test, &planned, common)?;
        return Ok(Outcome::Pass);
    }

    let estimate = planned.estimate(&workspace);
    if common.json {
        output::json(&document(plan, estimate))?;
    } else {
        output::text(&render::plan::text(plan, estimate))?;
    }
    if common.github {
        github::set_outputs([
            ("targets", json!(plan.targets()).to_string()),
            ("has_tests", (!plan.targets().is_empty()).to_string()),
        ])?;
        let summary = github::markdown(&render::plan::summary(plan, estimate));
        github::add_summary(&format!("### review-gate scope\n\n{summary}\n"))?;
    }
    Ok(Outcome::Pass)
}

fn document(plan: &Plan, estimate: Option<f64>) -> Value {
    let routes = plan.routes();
    let mut document = json!({
        "source": plan.basis().source(),
        "groups": routes.groups,
        "shard_groups": routes.shard_groups,
        "composite_dirs": routes.composite_dirs,
        "targets": plan.targets(),
        "uncovered": routes.uncovered,
        "whole_because": plan.basis().why_whole().map(ToString::to_string),
    });
    if let Some((shares, picked)) = plan.shares().zip(plan.tests().picked()) {
        let reasons = picked
            .iter()
            .map(|(test, why)| (test.to_string(), why.to_string()));
        document["tests_selected"] = shares.planned.tests.into();
        document["seconds_selected"] = shares.planned.rounded_seconds().into();
        document["tests_left_out"] = shares.left_out().tests.into();
        document["seconds_left_out"] = shares.left_out().rounded_seconds().into();
        document["reasons"] = json!(BTreeMap::from_iter(reasons));
    }
    document["shard_count"] = routes.shard_count().into();
    document["estimated_seconds"] = estimate.into();
    document
}

/// Writes one argument to a line, as pytest reads them from `@FILE`.
///
/// With no argument pytest runs everything, and with no test it exits 5. So where no recorded test
/// is among the targets, the quickest one is added.
fn write_arguments(file: &Path, plan: &Plan, workspace: &Workspace) -> Result<()> {
    let (mut lines, mut targets) = match plan.tests().picked() {
        None if plan.basis().is_pinned() => {
            let arguments = plan.tests().arguments();
            (arguments.words.clone(), arguments.paths.clone())
        }
        _ => (Vec::new(), plan.targets().to_vec()),
    };
    if let Some(shares) = plan.shares().filter(|shares| shares.planned.tests == 0) {
        targets.extend(shares.quickest_left_out.iter().map(ToString::to_string));
    }
    if lines.is_empty() && targets.is_empty() {
        output::warning("there is no test to name, so the file names the whole suite");
        targets.clone_from(&workspace.whole_suite.paths);
    }
    // pytest starts paths at the current folder.
    let here = workspace.current_folder();
    let from_here = |target: &String| RepoPath::new(&here).way_to(RepoPath::new(target));
    lines.extend(targets.iter().map(from_here).map(as_path_argument));
    for line in &lines {
        ensure!(
            !line.contains(['\n', '\r']),
            "{line:?} has a line break, which pytest cannot read from a file; use `review-gate run`"
        );
    }
    atomic::write(file, (lines.join("\n") + "\n").as_bytes())
        .with_context(|| format!("cannot write {}; pass another --args-file", file.display()))
}
