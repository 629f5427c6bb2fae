//! The way in and out of a program: common flags, the working directory and the exit code.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;

use crate::output;

// The flags of every program. A doc comment here would replace the program's own in `--help`.
#[derive(Debug, Args)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// Print one JSON document instead of text
    #[arg(long, global = true)]
    pub json: bool,
    /// Also write GitHub Actions step outputs, annotations and a job summary
    #[arg(long, global = true)]
    pub github: bool,
    /// Run as if started in DIR
    #[arg(short = 'C', global = true, value_name = "DIR")]
    pub directory: Option<PathBuf>,
}

/// The answer of a program that ran. One that could not run returns an error, which is exit 2.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Pass,
    Fail,
    /// The program stands in for another one, and ends with that one's exit code.
    Relayed(u8),
}

impl Outcome {
    pub fn pass_if(passed: bool) -> Self {
        if passed { Self::Pass } else { Self::Fail }
    }
}

/// Runs a program, prints its error if it has one, and gives its exit code.
pub fn main(run: fn() -> Result<Outcome>) -> ExitCode {
    match run() {
        Ok(Outcome::Pass) => ExitCode::SUCCESS,
        Ok(Outcome::Fail) => ExitCode::from(1),
        Ok(Outcome::Relayed(code)) => ExitCode::from(code),
        Err(error) => {
            output::error(&format!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

/// Enters the folder that the user started the program in, and from there the folder of `-C`.
pub fn enter_working_directory(directory: Option<&Path>) -> Result<()> {
    if let Some(started_in) = bazel_working_directory() {
        enter(&started_in)?;
    }
    if let Some(directory) = directory {
        enter(directory)?;
    }
    Ok(())
}

/// `bazel run` starts a program among its runfiles, and says here where the user really is.
pub(crate) fn bazel_working_directory() -> Option<PathBuf> {
    std::env::var_os("BUILD_WORKING_DIRECTORY").map(PathBuf::from)
}

fn enter(folder: &Path) -> Result<()> {
    std::env::set_current_dir(folder).with_context(|| {
        format!(
            "cannot enter {}; give -C an existing directory",
            folder.display()
        )
    })
}
