//! `scenario-contract`: finds broken Gherkin scenarios without running them, and sums up the
//! results of running them.

mod args;
mod check;
mod commands;
mod config;
mod definitions;
mod evidence;
mod files;
#[doc(hidden)]
pub mod fuzzing;
mod gherkin;
mod line_error;
mod problem;
mod python;
mod rules;
mod runner;
mod runners;
mod skips;
mod tag_expression;

use anyhow::Result;
use args::{Cli, Command};
pub use config::Config;
use gw_cli::Outcome;

pub fn run() -> Result<Outcome> {
    let Cli { command, common } = gw_cli::parse_args(None);
    gw_cli::enter_working_directory(common.directory.as_deref())?;
    match command {
        Command::Check(args) => commands::check::run(&args, &common),
        Command::List(args) => commands::list::run(&args, &common),
        Command::Evidence(args) => evidence::run(&args, &common),
    }
}
