//! `coverage-diff`: scores the lines that a change touches against coverage reports, and refuses
//! bad evidence.

mod analysis;
mod args;
mod config;
mod coverage_config;
mod edits;
mod evidence;
mod filter;
mod format;
mod function_starts;
#[doc(hidden)]
pub mod fuzzing;
mod judge;
mod language;
mod later_edits;
mod locate;
mod measured_folders;
mod nothing_to_run;
mod patch;
mod python;
mod reconcile;
mod render;
mod report;
mod scope;
mod score;
mod stale;
mod threshold;
mod unlisted;
mod verdict;

use anyhow::Result;
use args::{Cli, Command};
pub use config::Config;
use gw_cli::Outcome;

pub fn run() -> Result<Outcome> {
    let Cli { command, common } = gw_cli::parse_args(Some("score"));
    gw_cli::enter_working_directory(common.directory.as_deref())?;
    match command {
        Command::Score(args) => score::run(&args, &common),
        Command::Filter(args) => filter::run(&args, &common),
        Command::Reconcile(args) => reconcile::run(&args, &common),
    }
}
