//! `ci-lanes`: which jobs of a workflow a change runs, and whether its wiring can be trusted.
//!
//! `workflow` and `expression` read a workflow, and `model` runs it on paper. The three commands
//! differ in what they tell the model: `select` gives it the groups that a change matches, `gate`
//! the jobs' real results, and `check` nothing, so that its answer holds for every change.
//! `init` writes a workflow, and has `check` prove it. `golden` asks `select` about stored changes.

mod args;
mod check;
mod config;
mod expression;
mod filter_output;
mod gate;
mod github_context;
mod golden;
mod graph;
mod init;
mod model;
mod must_test;
mod needs;
mod roles;
mod rules;
mod select;
mod survey;
mod workflow;

use anyhow::Result;
use args::{Cli, Command};
pub use config::Config;
use gw_cli::Outcome;

pub fn run() -> Result<Outcome> {
    let Cli { command, common } = gw_cli::parse_args(None);
    gw_cli::enter_working_directory(common.directory.as_deref())?;
    match command {
        Command::Init(args) => init::run(&args, &common),
        Command::Select(args) => select::run(&args, &common),
        Command::Check(args) => check::run(&args, &common),
        Command::Golden(args) => golden::run(&args, &common),
        Command::Gate(args) => gate::run(&args, &common),
    }
}
