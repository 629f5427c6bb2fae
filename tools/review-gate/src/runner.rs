//! Runs the test command in a checkout, and reads what it left.

mod command;
mod events;
mod group;
mod handover;
mod junit;
mod opened;
mod plugin;
mod private_values;
mod process;
mod purpose;
mod terminal;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
pub use command::{TestCommand, quote, quote_all};
use gw_changes::HOOK_VARIABLES;
use gw_cli::output;
use gw_files::{atomic, scratch};
use gw_impact::NamedTests;
use gw_project::ImportRoots;
pub use handover::Handover;
use junit::ReportWatch;
use opened::OpenedEarly;
pub use process::was_interrupted;
use process::{Ending, Finished};
pub use purpose::Purpose;
use regex::Regex;
pub use terminal::Terminal;

use crate::test_run::{RunState, TestRun};
use crate::tests_to_run::TestsToRun;
use crate::working_folder::WorkingFolder;

/// A shell exits with these when it cannot start a program, or cannot find it.
const LAUNCH_FAILURES: [i32; 2] = [126, 127];

const HIDDEN_BY_TOX: &str = "tox has not passed the gate's variables on to pytest; add the line \
    `pass_env = PYTEST_ADDOPTS, PYTHONPATH` under `[testenv]` in tox.ini, or name both in the `pass_env` that you have";

#[derive(Clone)]
pub struct Runner {
    pub command: TestCommand,
    /// The same, without those arguments after `--` that ask for a part of the suite, if there are any.
    pub wider_command: Option<TestCommand>,
    pub terminal: Option<Terminal>,
    /// The tests that the config puts in quarantine.
    pub quarantine: NamedTests,
    pub setup_command: Option<String>,
    pub folder: WorkingFolder,
    /// Whether the user expects a JUnit report of their own from pytest.
    pub asks_for_junit: bool,
    /// The limit for each run.
    pub timeout: Option<Duration>,
    /// An absolute folder for the plugin's bytecode.
    pub bytecode_cache: Option<PathBuf>,
    /// The checkouts that an install may point at, the user's own first.
    pub checkouts: Vec<PathBuf>,
}

/// One run of the test command.
pub struct Job<'a> {
    /// What the progress line calls it. A quick job has none.
    pub label: &'a str,
    pub checkout: &'a Path,
    pub import_roots: &'a ImportRoots,
    pub tests: &'a TestsToRun,
    pub purpose: Purpose<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Plugin {
    Load,
    LeaveOut,
}

impl Runner {
    /// Runs the user's setup command, if there is one, at the root of a fresh checkout.
    pub fn set_up(&self, checkout: &Path) -> Result<()> {
        let Some(script) = &self.setup_command else {
            return Ok(());
        };
        let Finished { ending, output } =
            self.supervise("setting up", shell(script, checkout), None, || {})?;
        anyhow::ensure!(
            matches!(ending, Ending::Exited(0)),
            "the setup command failed: {}",
            output.lines().last().unwrap_or_default()
        );
        Ok(())
    }

    pub fn run(&self, job: &Job<'_>) -> Result<TestRun> {
        let run = self.run_once(job, Plugin::Load, None)?;
        if !run.tests.is_empty() || !plugin::failed_to_load(&run.output) {
            return Ok(run);
        }
        if !job.purpose.is_testing() {
            return Ok(TestRun::none(
                "the test command replaces PYTHONPATH; add to the variable instead, as in PYTHONPATH=src:$PYTHONPATH",
            ));
        }
        output::warning(
            "the test command replaces PYTHONPATH, so pytest runs without the plugin that checks \
             whose code it imports; add to the variable instead, as in PYTHONPATH=src:$PYTHONPATH",
        );
        self.run_once(job, Plugin::LeaveOut, None)
    }

    /// Collects the suite, and runs the tests that come back through `handover`.
    pub fn run_with_pause(&self, job: &Job<'_>, handover: Handover) -> Result<TestRun> {
        self.run_once(job, Plugin::Load, Some(handover))
    }

    /// The runner of the whole suite, of which this one may take a part.
    pub fn widened(&self) -> Self {
        let mut wider = self.clone();
        if let Some(command) = wider.wider_command.take() {
            wider.command = command;
        }
        wider
    }

    fn terminal_for(&self, purpose: Purpose<'_>) -> Option<&Terminal> {
        self.terminal.as_ref().filter(|_| purpose.writes_reports())
    }

    /// All that decides what a run of `tests` does, apart from its targets.
    pub fn identity(&self, tests: &TestsToRun) -> String {
        let mut identity = self.command.identity().to_owned();
        if let TestsToRun::Picked { within, .. } = tests {
            identity.extend(within.iter().map(|word| format!(" {}", quote(word))));
        }
        match self.folder.path().as_str() {
            "" => identity,
            folder => format!("cd {} && {identity}", quote(folder)),
        }
    }

    fn run_once(
        &self,
        job: &Job<'_>,
        plugin: Plugin,
        mut handover: Option<Handover>,
    ) -> Result<TestRun> {
        let scratch = scratch::folder("gatewright-run-")?;
        let report = scratch.path().join("junit.xml");
        let mut command = self.shell_command(job, &report)?;
        let request = plugin::Request {
            checkout: job.checkout,
            checkouts: &self.checkouts,
            import_roots: job.import_roots,
            purpose: job.purpose,
            selection: job.tests.picked(),
            awaits_selection: handover.is_some(),
            junit_file: &report,
            bytecode_cache: self.bytecode_cache.as_deref(),
            timeout: self.timeout,
            terminal: self.terminal_for(job.purpose),
            load_into_pytest: plugin == Plugin::Load,
        };
        let left = request.attach_to(&mut command, scratch.path())?;

        let started = Instant::now();
        let mut watch = ReportWatch::new(&report);
        let look = || {
            watch.look();
            handover = handover.take().and_then(|it| it.look(&left));
        };
        let supervise = || match self.terminal_for(job.purpose) {
            Some(terminal) => terminal.run(command, look),
            None => self.supervise(job.label, command, Some(&left.copies), look),
        };
        let (finished, opened_early) = match job.purpose {
            Purpose::Record { folders, .. } => {
                opened::watch_during(job.checkout, folders, &left.marks, supervise)
            }
            _ => (supervise(), Ok(OpenedEarly::default())),
        };
        let Finished { ending, output } = finished?;
        let mut run = self.read_results(&ending, &left.events, watch, &output, job.checkout)?;
        match opened_early {
            Ok(opened) => run.observed.traces.push(opened.into_trace()),
            Err(why) => run.observed.unwatched_because = Some(why),
        }
        run.seconds = started.elapsed().as_secs_f64();
        run.output = output;
        if let Ending::Exited(code) = ending {
            run.exit_code = Some(code);
        }
        run.apply_quarantine(&self.quarantine);
        if let Some(usage) = &run.usage {
            let missed = self.folder.why_settings_were_missed(usage);
            run.cut_short = run.cut_short.or(missed);
        }
        if let Some(copy) = job.purpose.junit_copy()
            && let Ok(xml) = std::fs::read(run.junit_report().unwrap_or(&report))
        {
            atomic::write(copy, &xml).with_context(|| {
                format!("cannot write {}; pass another --junitxml", copy.display())
            })?;
        }
        job.tests.drop_other_skips(&mut run);
        self.tidy_texts(&mut run, job.checkout);
        if let Some(coverage) = job.purpose.coverage() {
            coverage.keep(&left.coverage, &run, job.checkout)?;
        }
        Ok(run)
    }

    fn supervise(
        &self,
        label: &str,
        command: Command,
        copies: Option<&Path>,
        look: impl FnMut(),
    ) -> Result<Finished> {
        let supervision = process::Supervision {
            label,
            timeout: self.timeout,
            private_values: &self.command.private_values,
            copies: copies.map(Path::to_owned),
        };
        supervision.run(command, look)
    }

    fn shell_command(&self, job: &Job<'_>, report: &Path) -> Result<Command> {
        let script = match job.purpose {
            Purpose::Probe => &self.command.probe_script(),
            _ if matches!(self.terminal_for(job.purpose), Some(Terminal::AsPytest { .. })) => {
                self.command.plain_script()
            }
            // pytest writes one JUnit report, so the user's is copied if they ask for one.
            _ if job.purpose.junit_copy().is_some() && !self.asks_for_junit => self.command.script_with_junit().context(
                "--junitxml needs the test command to write that report; add --junitxml={output_file} to it",
            )?,
            _ => self.command.script(),
        };
        let folder = self.folder.path();
        let mut command = shell(script, &job.checkout.join(folder.as_str()));
        command
            .args(job.tests.arguments().spelled_in(folder))
            .env(command::OUTPUT_VARIABLE, report)
            // Commands that were written for Spec Kitty expect these two.
            .env("SPEC_KITTY_CMD_OUTPUT_FILE", report)
            .env("PWHEADLESS", "1")
            // Otherwise jest-junit leaves out a file that does not load.
            .env("JEST_JUNIT_REPORT_TEST_SUITE_ERRORS", "true");
        Ok(command)
    }

    /// A run that was stopped still shows the failures that it had seen by then.
    fn read_results(
        &self,
        ending: &Ending,
        events: &Path,
        report: ReportWatch<'_>,
        output: &str,
        checkout: &Path,
    ) -> Result<TestRun> {
        let code = match *ending {
            Ending::Exited(code) => Some(code),
            Ending::TimedOut(_) => None,
            Ending::Interrupted => {
                return Ok(TestRun {
                    state: RunState::Cancelled,
                    ..TestRun::none("the run was interrupted")
                });
            }
        };
        let mut run = match (events::read(events, code)?, report.results(code), code) {
            (Some(run), Some(results), _) => junit::add_others(run, results),
            (Some(run), None, _) => run,
            (None, Some(results), _) => junit::from_results(results),
            (None, None, None) => TestRun::default(),
            (None, None, Some(code)) => {
                let mut run = junit::without_report(code, output, checkout);
                run.state = if LAUNCH_FAILURES.contains(&code) {
                    RunState::LaunchFailed
                } else {
                    RunState::IncompleteOutput
                };
                if self.command.runs_tox() && has_pytests_summary(output) {
                    run.cut_short = Some(HIDDEN_BY_TOX.into());
                }
                return Ok(run);
            }
        };
        if let Ending::TimedOut(limit) = ending {
            run.state = RunState::TimedOut;
            run.cut_short = Some(format!(
                "the tests took over {} s; raise --timeout, or narrow the scope",
                limit.as_secs()
            ));
            return Ok(run);
        }
        run.state = RunState::Completed;
        // Fail-fast leaves no trace in JUnit XML. pytest at least prints that it stopped.
        let stopped_early = run.usage.is_none()
            && (self.command.may_fail_fast || output.contains("!!! stopping after "));
        if stopped_early && run.cut_short.is_none() && run.failed_tests().next().is_some() {
            run.cut_short = Some(
                "the runner stops at a failure; switch fail-fast off in the test command".into(),
            );
        }
        Ok(run)
    }

    /// Ids and messages can hold a checkout's full path, which differs between the two sides. They
    /// can also hold the value of an option.
    fn tidy_texts(&self, run: &mut TestRun, checkout: &Path) {
        let folders = self
            .checkouts
            .iter()
            .map(PathBuf::as_path)
            .chain([checkout]);
        let mut folders: Vec<String> = folders.map(|folder| folder.display().to_string()).collect();
        // One checkout can lie inside another.
        folders.sort_by_key(|folder| std::cmp::Reverse(folder.len()));
        let temporary = format!("{}/", std::env::temp_dir().display()).replace("//", "/");
        let shorten = |text: &mut String| {
            if !text.contains('/') {
                return;
            }
            for folder in &folders {
                *text = text.replace(&format!("{folder}/"), "").replace(folder, ".");
            }
            *text = text.replace(&temporary, "/tmp/");
        };
        let private_values = &self.command.private_values;
        for test in &mut run.tests {
            for id in [&mut test.id, &mut test.name] {
                // Only a test's parameters can come from an option.
                if let Some(bracket) = id.find('[') {
                    let mut parameters = id.split_off(bracket);
                    private_values.scrub(&mut parameters);
                    id.push_str(&parameters);
                }
                shorten(id);
            }
            for failure in &mut test.failures {
                private_values.scrub(&mut failure.details);
                for text in [&mut failure.message, &mut failure.subtest] {
                    private_values.scrub(text);
                    shorten(text);
                }
            }
        }
        if let Some(why) = &mut run.cut_short {
            private_values.scrub(why);
        }
    }
}

fn has_pytests_summary(output: &str) -> bool {
    let summary = Regex::new(r"\d+ (passed|failed|skipped|deselected|errors?)\b.* in [\d.]+s");
    summary.is_ok_and(|summary| summary.is_match(output))
}

/// The targets follow as the script's arguments.
fn shell(script: &str, folder: &Path) -> Command {
    let mut command = Command::new(gw_files::posix_shell::program());
    if cfg!(windows) {
        // Git's shell would rewrite a test's id, such as `test_get[/a/b]`, as if it held a Unix path.
        command.env("MSYS2_ARG_CONV_EXCL", "*");
    }
    // With a trap, the shell waits on Ctrl-C for the program that it runs, and starts no other.
    let script = format!("trap 'exit 130' INT; {script}");
    command
        .args(["-c", &script, "review-gate"])
        .current_dir(folder);
    // Any test that runs git would otherwise act on the user's checkout.
    for name in HOOK_VARIABLES {
        command.env_remove(name);
    }
    command
}
