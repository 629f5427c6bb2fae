//! What every Gatewright command line shares: flags, exit codes, output, GitHub Actions files and config.

pub mod config;
pub mod finding;
pub mod github;
pub mod globs;
pub mod input;
pub mod journal;
mod manual;
pub mod output;
mod shell;
pub mod style;
pub mod yaml;

pub use shell::{Common, Outcome, enter_working_directory, main, parse_args};
