//! The way in and out of a program: common flags, the working directory and the exit code.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, Parser};

use crate::{manual, output};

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
}

impl Outcome {
    pub fn pass_if(passed: bool) -> Self {
        if passed { Self::Pass } else { Self::Fail }
    }
}

pub fn main(run: fn() -> Result<Outcome>) -> ExitCode {
    match run() {
        Ok(Outcome::Pass) => ExitCode::SUCCESS,
        Ok(Outcome::Fail) => ExitCode::from(1),
        Err(error) => {
            output::error(&format!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

/// Parses the command line. One that names no subcommand means `default_command`.
pub fn parse_args<T: Parser>(default_command: Option<&str>) -> T {
    let mut args: Vec<OsString> = std::env::args_os().collect();
    let mut program = T::command().propagate_version(true).arg(manual::argument());
    if let Some(default) = default_command {
        let usage = format!(
            "{} [OPTIONS] [COMMAND]  (the default is `{default}`)",
            program.get_name()
        );
        program = program.override_usage(usage);
    }
    if args
        .get(1)
        .is_some_and(|first| first.to_string_lossy().starts_with(manual::FLAG))
    {
        // On its own, because the program's command line may require a subcommand.
        let alone = clap::Command::default()
            .arg(manual::argument())
            .get_matches_from(args);
        let text = manual::generate(
            program,
            alone
                .get_one::<String>("generate")
                .map_or("man", String::as_str),
        );
        let written = text
            .map_err(anyhow::Error::from)
            .and_then(|text| output::bytes(&text));
        std::process::exit(written.map_or(2, |()| 0));
    }
    if let Some(default) =
        default_command.filter(|_| !names_a_command::<T>(args.get(1..).unwrap_or_default()))
    {
        args.insert(args.len().min(1), default.into());
    }
    T::from_arg_matches(&program.get_matches_from(args)).unwrap_or_else(|error| error.exit())
}

fn names_a_command<T: Parser>(args: &[OsString]) -> bool {
    let mut words = args.iter().map(|arg| arg.to_string_lossy());
    while let Some(word) = words.next() {
        match word.as_ref() {
            "-C" => drop(words.next()),
            "--json" | "--github" => {}
            attached if attached.starts_with("-C") => {}
            "help" | "-h" | "--help" | "-V" | "--version" => return true,
            other => return T::command().find_subcommand(other).is_some(),
        }
    }
    false
}

/// `bazel run` starts a program among its runfiles, and says where the user really is.
pub fn enter_working_directory(directory: Option<&Path>) -> Result<()> {
    let started_in = std::env::var_os("BUILD_WORKING_DIRECTORY").map(PathBuf::from);
    for step in started_in.as_deref().into_iter().chain(directory) {
        std::env::set_current_dir(step).with_context(|| {
            format!(
                "cannot enter {}; give -C an existing directory",
                step.display()
            )
        })?;
    }
    Ok(())
}
