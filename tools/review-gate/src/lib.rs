//! `review-gate`: runs the tests that consume a change, and blames it only for failures that the base does not have.

mod args;
mod base;
mod blame;
mod commands;
mod gate;
mod record;
mod render;
mod runner;
mod scope;
mod settings;
mod spec_kitty;
mod store;
mod test_files;

use anyhow::Result;
use args::{Cli, Command};
use gw_cli::Outcome;

pub fn run() -> Result<Outcome> {
    let Cli { command, common } = gw_cli::parse_args(None);
    gw_cli::enter_working_directory(common.directory.as_deref())?;
    match command {
        Command::Scope(args) => commands::scope(&args, &common),
        Command::Results { file, exit_code } => commands::results(&file, exit_code, &common),
        Command::Baseline(args) => commands::baseline(&args, &common),
        Command::Run { tests, policy } => commands::run(&tests, &policy, &common),
    }
}
