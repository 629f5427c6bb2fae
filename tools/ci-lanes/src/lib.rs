//! `ci-lanes`: which jobs of a workflow a change runs, and whether the workflow's wiring can be trusted.

mod args;
mod check;
mod expression;
mod gate;
mod github_context;
mod graph;
mod model;
mod roles;
mod rules;
mod select;
mod workflow;

use anyhow::Result;
use args::{Cli, Command};
use gw_cli::Outcome;

pub fn run() -> Result<Outcome> {
    let Cli { command, common } = gw_cli::parse_args(None);
    gw_cli::enter_working_directory(common.directory.as_deref())?;
    match command {
        Command::Select(args) => select::run(&args, &common),
        Command::Check(args) => check::run(&args, &common),
        Command::Gate(args) => gate::run(&args, &common),
    }
}
