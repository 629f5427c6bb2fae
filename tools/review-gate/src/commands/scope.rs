//! `scope`: shows which tests would run.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use gw_changes::ChangeSet;
use gw_cli::{Common, Outcome, github, output};
use gw_files::atomic;
use serde::Serialize;
use serde_json::json;

use crate::args::{AnswerArgs, ScopeArgs};
use crate::commands::{explain, shard};
use crate::render;
use crate::scope::Scope;
use crate::workspace::Workspace;

#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    scope: &'a Scope,
    shard_count: usize,
    estimated_seconds: Option<f64>,
}

pub fn run(args: &ScopeArgs, answer: &AnswerArgs, common: &Common) -> Result<Outcome> {
    let mut workspace = Workspace::load(args, answer.args_file.as_slice())?;
    // A map is compared with the head alone, so it needs no base.
    if let ChangeSet::Unresolved(why) = &workspace.change
        && !workspace.scope.is_pinned()
        && workspace.recorded.is_none()
    {
        return Err(why.clone().into());
    }
    if args.maps.shard.is_some() {
        let equipment = workspace.equipment(args, None, None)?;
        shard::narrow(&mut workspace, args, &equipment)?;
    }
    if let Some(file) = &answer.args_file {
        write_arguments(file, &workspace)?;
    }
    if let Some(test) = &answer.explain {
        explain::run(test, &workspace, common)?;
        return Ok(Outcome::Pass);
    }

    let scope = &workspace.scope;
    let estimate = workspace.estimate();
    if common.json {
        output::json(&Document {
            scope,
            shard_count: scope.shard_count(),
            estimated_seconds: estimate,
        })?;
    } else {
        output::text(&render::scope(scope, estimate))?;
    }
    if common.github {
        github::set_outputs([
            ("targets", json!(scope.targets).to_string()),
            ("has_tests", (!scope.targets.is_empty()).to_string()),
        ])?;
        let summary = github::markdown(&render::scope_summary(scope, estimate));
        github::add_summary(&format!("### review-gate scope\n\n{summary}\n"))?;
    }
    Ok(Outcome::Pass)
}

/// Writes one argument to a line, as pytest reads them from `@FILE`.
///
/// With no argument pytest runs everything, and with no test it exits 5. So where no recorded test
/// is among the targets, the quickest one is added.
fn write_arguments(file: &Path, workspace: &Workspace) -> Result<()> {
    let scope = &workspace.scope;
    let mut targets: Vec<&String> = scope.targets.iter().collect();
    if let Some(selected) = &scope.selected
        && selected.tests_selected == 0
    {
        targets.extend(&selected.quickest_left_out);
    }
    if targets.is_empty() {
        output::warning("there is no test to name, so the file names the whole suite");
        targets.extend(&workspace.whole_suite);
    }
    let depth = workspace
        .repo()
        .map_or(0, |repo| repo.current_folder().matches('/').count());
    let mut text = String::new();
    for target in targets {
        ensure!(
            !target.contains(['\n', '\r']),
            "{target:?} has a line break, which pytest cannot read from a file; use `review-gate run`"
        );
        // pytest starts paths at the current folder. A file's name must not read as an option, or
        // as another file of arguments.
        if !scope.is_pinned() && (depth > 0 || target.starts_with(['-', '@'])) {
            text += &format!("./{}", "../".repeat(depth));
        }
        text += &format!("{target}\n");
    }
    atomic::write(file, text.as_bytes())
        .with_context(|| format!("cannot write {}; pass another --args-file", file.display()))
}
