//! The shell of a program: its arguments, exit codes, output and GitHub Actions files.

pub mod finding;
pub mod github;
mod manual;
pub mod output;
mod range_args;
mod shell;
pub mod style;

pub use range_args::{ChangeArgs, RangeArgs};
pub use shell::{Common, Outcome, enter_working_directory, main, parse_args};
