//! The shell of a program: its arguments, exit codes, output and GitHub Actions files.

mod command_line;
pub mod findings;
pub mod github;
mod manual;
pub mod output;
mod range_args;
mod shell;
pub mod style;

pub use command_line::{parse_args, similar_command};
pub use range_args::{ChangeArgs, RangeArgs};
pub use shell::{Common, Outcome, enter_working_directory, main};
