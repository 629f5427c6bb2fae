//! Runs the test command in a checkout and reads what it left.

mod command;
mod process;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
pub use command::TestCommand;
use gw_junit::{Case, Results, Status};
use process::{Ending, Supervisor};
use serde::Serialize;

const IMPORT_REDIRECT: &str = include_str!("runner/sitecustomize.py");
/// In a git hook these name the user's checkout, and any test that runs git would act on it.
const HOOK_VARIABLES: [&str; 4] = ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_PREFIX"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RunState {
    NotStarted,
    Completed,
    TimedOut,
    Cancelled,
    LaunchFailed,
    IncompleteOutput,
}

pub struct Ran {
    pub results: Results,
    pub state: RunState,
    pub seconds: f64,
    /// The end of what it printed.
    pub output: String,
}

pub struct Runner {
    pub command: TestCommand,
    pub setup: Option<String>,
    /// The user's checkout.
    root: PathBuf,
    supervisor: Supervisor,
}

impl Runner {
    pub fn new(
        command: TestCommand,
        setup: Option<String>,
        root: &Path,
        timeout: Duration,
    ) -> Result<Self> {
        Ok(Self {
            command,
            setup,
            root: root.into(),
            supervisor: Supervisor::new(timeout)?,
        })
    }

    pub fn was_interrupted(&self) -> bool {
        self.supervisor.was_interrupted()
    }

    /// Prepares a fresh checkout. The inner error says what went wrong.
    pub fn set_up(&self, checkout: &Path) -> Result<Result<(), String>> {
        let Some(script) = &self.setup else {
            return Ok(Ok(()));
        };
        Ok(
            match self.supervisor.run("setting up", shell(script, checkout))? {
                (Ending::Exited(0), _) => Ok(()),
                (_, output) => Err(format!(
                    "the setup command failed: {}",
                    output.lines().last().unwrap_or_default()
                )),
            },
        )
    }

    pub fn run(&self, label: &str, checkout: &Path, targets: &[String]) -> Result<Ran> {
        let scratch =
            tempfile::tempdir().context("cannot make a temporary folder; check TMPDIR")?;
        let report = scratch.path().join("junit.xml");
        let mut command = shell(&self.command.script, checkout);
        // A file's name must not read as an option, or as pytest's `@file` of arguments.
        let as_path = |it: &String| {
            if it.starts_with(['-', '@']) && checkout.join(it).exists() {
                format!("./{it}")
            } else {
                it.clone()
            }
        };
        let mut options = std::env::var_os("PYTEST_ADDOPTS").unwrap_or_default();
        options.push(" --maxfail=0");
        command
            .args(targets.iter().map(as_path))
            .env("PYTEST_ADDOPTS", options)
            .env("PWHEADLESS", "1");
        // Otherwise jest-junit leaves out a file that does not load.
        command.env("JEST_JUNIT_REPORT_TEST_SUITE_ERRORS", "true");
        command.envs([
            (command::OUTPUT_VARIABLE, &report),
            ("SPEC_KITTY_CMD_OUTPUT_FILE", &report),
        ]);
        if checkout != self.root {
            self.redirect_imports(&mut command, checkout, scratch.path())?;
        }
        let started = std::time::Instant::now();
        let (ending, output) = self.supervisor.run(label, command)?;
        let (mut results, state) = match ending {
            Ending::TimedOut(limit) => (
                Results::none(format!(
                    "the tests took over {} s; raise --timeout, or narrow the scope",
                    limit.as_secs()
                )),
                RunState::TimedOut,
            ),
            Ending::Interrupted => (
                Results::none("the run was interrupted"),
                RunState::Cancelled,
            ),
            Ending::Exited(code) if !report.exists() => {
                let state = if matches!(code, 126 | 127) {
                    RunState::LaunchFailed
                } else {
                    RunState::IncompleteOutput
                };
                (without_report(code, &output, checkout), state)
            }
            Ending::Exited(code) => (Results::read(&report, Some(code)), RunState::Completed),
        };
        // Fail-fast leaves no trace in the XML.
        let stopped_early = self.command.may_fail_fast || output.contains("!!! stopping after ");
        if stopped_early && results.failures().next().is_some() {
            results.cut_short.get_or_insert_with(|| {
                "the runner stops at a failure; switch fail-fast off in the test command".into()
            });
        }
        // node names a file that does not load by its full path, which differs between checkouts.
        let prefix = format!("{}/", checkout.display());
        for text in results.cases.iter_mut().flat_map(|case| {
            [&mut case.id, &mut case.suite]
                .into_iter()
                .chain(&mut case.file)
        }) {
            if text.contains(&prefix) {
                *text = text.replace(&prefix, "");
            }
        }
        Ok(Ran {
            results,
            state,
            seconds: started.elapsed().as_secs_f64(),
            output,
        })
    }

    /// An editable install points at the user's checkout, whichever one the tests run in.
    fn redirect_imports(
        &self,
        command: &mut Command,
        checkout: &Path,
        scratch: &Path,
    ) -> Result<()> {
        std::fs::write(scratch.join("sitecustomize.py"), IMPORT_REDIRECT)?;
        let inherited = std::env::var_os("PYTHONPATH").filter(|it| !it.is_empty());
        let own = [scratch.to_owned(), checkout.join("src")]
            .into_iter()
            .filter(|folder| folder.is_dir());
        let path: OsString =
            std::env::join_paths(own.chain(inherited.iter().flat_map(std::env::split_paths)))?;
        command
            .env("PYTHONPATH", path)
            .env("GATEWRIGHT_HEAD", &self.root)
            .env("GATEWRIGHT_BASE", checkout);
        Ok(())
    }
}

fn shell(script: &str, folder: &Path) -> Command {
    let mut command = Command::new("sh");
    command
        .args(["-c", script, "review-gate"])
        .current_dir(folder);
    for name in HOOK_VARIABLES {
        command.env_remove(name);
    }
    command
}

/// pytest writes no XML when a conftest.py does not load, and a broken import often shows there first.
fn without_report(code: i32, output: &str, checkout: &Path) -> Results {
    let last_line = output
        .lines()
        .rfind(|line| !line.trim().is_empty())
        .unwrap_or_default();
    let mut results = Results::none(format!(
        "the test command exited {code} and wrote no JUnit XML to {{output_file}}; it last said: {last_line:.200}"
    ));
    let conftest = output
        .split_once("ImportError while loading conftest '")
        .and_then(|(_, rest)| rest.split_once('\''));
    results.cases.extend(conftest.map(|(path, _)| {
        Case {
            id: Path::new(path)
                .strip_prefix(checkout)
                .map_or(path.into(), |it| it.display().to_string()),
            suite: String::new(),
            file: None,
            status: Status::FailedToLoad,
            is_error: true,
            message: last_line.into(),
            seconds: 0.0,
        }
    }));
    results
}
