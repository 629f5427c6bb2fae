//! `balance`: writes the file of times by which shards are balanced.

use std::path::PathBuf;

use anyhow::{Context, Result};
use gw_cli::output::{self, count};
use gw_cli::{Common, Outcome, style};
use gw_files::atomic;
use gw_impact::{FileTimes, State};
use serde_json::json;

use crate::args::CommandArgs;
use crate::maps;
use crate::shard_times::FILE;
use crate::workspace::Workspace;

pub fn run(named_maps: &[PathBuf], common: &Common) -> Result<Outcome> {
    let workspace = Workspace::of_checkout(&CommandArgs::default())?;
    let findings = maps::of_any_environment(&workspace.map_paths(named_maps))?;
    let mut times = FileTimes::new();
    for test in findings.known {
        if test.state != State::NotRecorded {
            *times.entry(test.target.file).or_default() += test.seconds;
        }
    }
    // Finer times would only make the file differ more from one recording to the next.
    for seconds in times.values_mut() {
        *seconds = (*seconds * 100.0).round() / 100.0;
    }
    let text = serde_json::to_string_pretty(&times)? + "\n";
    atomic::write(&workspace.root.join(FILE), text.as_bytes())
        .with_context(|| format!("cannot write {FILE}; check that the checkout is writable"))?;

    if common.json {
        output::json(&json!({"path": FILE, "files": times.len()}))?;
    } else {
        output::text(&format!(
            "{}: {FILE}, with the times of {}; commit it, and --shard balances by them\n",
            style::good("written"),
            count(times.len(), "test file")
        ))?;
    }
    Ok(Outcome::Pass)
}
