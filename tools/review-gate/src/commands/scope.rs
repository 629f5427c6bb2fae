//! `scope`: shows which tests would run.

use anyhow::Result;
use gw_changes::ChangeSet;
use gw_cli::{Common, Outcome, github, output};
use serde_json::json;

use crate::args::ScopeArgs;
use crate::render;
use crate::store::Store;
use crate::workspace::Workspace;

pub fn run(args: &ScopeArgs, common: &Common) -> Result<Outcome> {
    let workspace = Workspace::load(args, None)?;
    let scope = &workspace.scope;
    if let ChangeSet::Unresolved(why) = &workspace.change
        && !scope.is_pinned()
    {
        return Err(why.clone().into());
    }
    let estimate = estimate(&workspace);
    if common.json {
        let mut document = serde_json::to_value(scope)?;
        document["shard_count"] = scope.shard_count().into();
        document["estimated_seconds"] = estimate.into();
        output::json(&document)?;
    } else {
        output::text(&render::scope(scope, estimate))?;
    }
    if common.github {
        github::set_outputs([("targets", json!(scope.targets).to_string())])?;
        let summary = github::markdown(&render::scope_summary(scope, estimate));
        github::add_summary(&format!("### review-gate scope\n\n{summary}\n"))?;
    }
    Ok(Outcome::Pass)
}

/// A list of paths works outside a repository, where no timings are stored.
fn estimate(workspace: &Workspace) -> Option<f64> {
    let git_directory = workspace.repo().ok()?.common_directory().ok()?;
    Store::new(&git_directory).estimate(&workspace.scope.targets)
}
