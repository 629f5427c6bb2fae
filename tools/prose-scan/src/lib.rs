//! `prose-scan`: the command line around the prose-only proof.

mod args;
mod commands;
mod history;
mod render;
mod roles;

use anyhow::Result;
use args::{Cli, Command};
use gw_cli::Outcome;

pub fn run() -> Result<Outcome> {
    let Cli { command, common } = gw_cli::parse_args(Some("verdict"));
    gw_cli::enter_working_directory(common.directory.as_deref())?;
    match command {
        Command::Classify {
            base_file,
            head_file,
        } => commands::classify(&base_file, &head_file, &common),
        Command::Verdict { docs, change } => commands::verdict(&docs, &change, &common),
        Command::Roles { paths } => roles::run(&paths, &common),
        Command::Reduce { change } => commands::reduce(&change, &common),
        Command::History {
            limit,
            revision,
            docs,
        } => history::run(&revision, limit, &docs, &common),
    }
}
