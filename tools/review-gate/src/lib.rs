//! `review-gate`: runs the tests that a change can reach, and blames it only for failures that the
//! base does not have.
//!
//! A command goes through three steps.
//!
//! 1. `workspace`, `gather` and `maps` find out the facts: the change, the settings and the test maps.
//! 2. `plan` turns them into the one plan that every command consumes. It is pure.
//! 3. `decide` asks for the runs that the plan needs, and assigns blame. It is pure too. `sides` does
//!    those runs, in the head's and the base's checkouts, through `runner`.

mod always_run;
mod args;
mod changed;
mod commands;
mod coverage;
mod decide;
mod evidence;
mod gather;
mod ignored_files;
mod maps;
mod plan;
mod pytest_options;
mod recording;
mod render;
mod runner;
mod scope_source;
mod settings;
mod shard_times;
mod sides;
mod spec_kitty;
mod store;
mod test_run;
mod tests_to_run;
mod whole_paths;
mod working_folder;
mod workspace;

use anyhow::Result;
use args::{Cli, Command};
use gw_cli::Outcome;
pub use settings::Settings;

pub fn run() -> Result<Outcome> {
    let Cli { command, common } = gw_cli::parse_args(None);
    gw_cli::enter_working_directory(common.directory.as_deref())?;
    match command {
        Command::Run { tests, policy } => commands::run::run(&tests, &policy, &common),
        Command::Scope { tests, answer } => commands::scope::run(&tests, &answer, &common),
        Command::Record(args) => commands::record::run(&args, &common),
        Command::Pytest(args) => commands::pytest::run(&args),
        Command::Report(args) => commands::report::run(&args, &common),
        Command::History(args) => commands::history::run(&args, &common),
        Command::Balance { maps } => commands::balance::run(&maps, &common),
        Command::Baseline(args) => commands::baseline::run(&args, &common),
        Command::Results { file, exit_code } => commands::results::run(&file, exit_code, &common),
    }
}
