//! Reads what the pytest plugin reported. Each process leaves a file with one event on each line.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use gw_impact::{Leftover, Memory, Process, Target, Timeline, Trace};
use gw_junit::Status;
use rayon::prelude::*;
use serde::Deserialize;

use crate::test_run::{Failure, Phase, PythonEnvironment, Test, TestRun, Usage};

/// This is from `pytest.ExitCode`. The results show by themselves that no test ran.
const NO_TESTS_COLLECTED: i32 = 5;

/// An event is an object whose one key names its kind. With that key first, serde need not buffer the rest.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Event {
    /// A session has begun. A pytest-xdist worker sends none of its own.
    Started,
    /// pytest gave up before any session began.
    DidNotStart,
    /// A test has been set up, so it is the one to name if the process dies.
    Running(Running),
    /// A test has failed, and its teardown is yet to come.
    Failing(Test),
    Test(Test),
    Usage(Usage),
    Finished {
        cut_short: Option<String>,
    },
    /// A test that a run has only collected.
    Collected(Target),
    StoppedAtFailure {
        left: Vec<Target>,
    },
    /// This is all that a probe sends.
    Environment {
        interpreter: String,
        #[serde(default)]
        prefix: PathBuf,
        packages: Vec<PathBuf>,
        #[serde(default)]
        variables: BTreeMap<String, String>,
    },
    Memory(Box<Memory>),
    Leftovers {
        slots: Vec<Leftover>,
        state: Vec<String>,
    },
    Timeline(Timeline),
    HarmfulGarbage,
    NoSnapshot {
        why: String,
    },
    Trace(Box<Trace>),
    Recorded(Box<Process>),
}

#[derive(Deserialize)]
struct Running {
    id: String,
    file: String,
    name: String,
    file_argument: String,
}

/// Returns `None` if no pytest session began. `exit_code` is that of the whole test command, and is
/// `None` if the gate stopped it.
pub fn read(folder: &Path, exit_code: Option<i32>) -> Result<Option<TestRun>> {
    let mut files = Vec::new();
    for entry in
        fs::read_dir(folder).context("the tests removed a temporary folder; check TMPDIR")?
    {
        files.push(entry?.path());
    }
    files.sort();
    let parsed: Vec<_> = files.par_iter().map(|file| events_in(file)).collect();
    let mut run = TestRun::default();
    for events in parsed {
        let has_started = add_process(events?, exit_code.is_none(), &mut run);
        run.sessions += usize::from(has_started);
    }
    if run.sessions == 0 {
        return Ok(None);
    }
    if let (None, Some(code)) = (&run.cut_short, exit_code) {
        run.cut_short = why_exit_is_abnormal(code, &run);
    }
    Ok(Some(run))
}

fn events_in(file: &Path) -> Result<Vec<Event>> {
    let lines = BufReader::new(File::open(file)?).lines();
    let mut events = Vec::new();
    for line in lines.map_while(Result::ok) {
        match serde_json::from_str(&line) {
            Ok(event) => events.push(event),
            Err(error) if error.is_data() => bail!(
                "the pytest plugin reported what the program does not know ({error}); please report this bug"
            ),
            // A process that was killed may leave half a line, and then it has not finished either.
            Err(_) => break,
        }
    }
    Ok(events)
}

/// Adds one process's events to `run`, and returns whether that process began a session.
fn add_process(events: Vec<Event>, was_stopped: bool, run: &mut TestRun) -> bool {
    let mut has_started = false;
    let mut has_finished = false;
    let mut running = None;
    let mut failing: Vec<Test> = Vec::new();
    let mut is_recording = false;
    for event in events {
        match event {
            Event::Started => has_started = true,
            Event::DidNotStart => {
                let why = "one of the command's runs of pytest did not get past its conftest.py";
                run.cut_short = Some(why.into());
            }
            Event::Running(test) => running = Some(test),
            Event::Failing(test) => {
                running = None;
                failing.retain(|earlier| earlier.id != test.id);
                failing.push(test);
            }
            Event::Test(test) => {
                running = None;
                failing.retain(|earlier| earlier.id != test.id);
                run.tests.push(test);
            }
            Event::Usage(usage) => run.usage.get_or_insert_default().absorb(usage),
            Event::Finished { cut_short } => {
                has_finished = true;
                run.cut_short = run.cut_short.take().or(cut_short);
            }
            Event::Collected(test) => run.observed.collected.push(test),
            Event::StoppedAtFailure { left } => run.observed.left_after_failure = left,
            Event::Environment {
                interpreter,
                prefix,
                packages,
                variables,
            } => {
                (has_started, has_finished) = (true, true);
                run.observed.environments.insert(PythonEnvironment {
                    interpreter,
                    prefix,
                    packages,
                });
                run.observed.variables.extend(variables);
            }
            Event::Memory(memory) => run.observed.memory.push(*memory),
            Event::Leftovers { slots, state } => {
                run.observed.state.extend(state);
                run.observed.leftovers.get_or_insert_default().extend(slots)
            }
            Event::Timeline(timeline) => run.observed.timelines.push(timeline),
            Event::HarmfulGarbage => run.observed.has_left_harmful_garbage = true,
            Event::NoSnapshot { why } => {
                run.observed.snapshot_error = run.observed.snapshot_error.take().or(Some(why))
            }
            Event::Trace(trace) => {
                is_recording = true;
                run.observed.traces.push(*trace);
            }
            Event::Recorded(process) => {
                is_recording = false;
                run.observed.processes.push(*process);
            }
        }
    }
    if is_recording {
        run.cut_short = Some("a process died before it had reported all that it recorded".into());
    }
    if has_started && !has_finished {
        run.cut_short = Some("pytest died before the end of the run".into());
        // A test that was merely running when the gate stopped pytest has not failed.
        run.tests
            .extend(running.filter(|_| !was_stopped).map(crashed));
    }
    run.tests.append(&mut failing);
    has_started
}

fn crashed(test: Running) -> Test {
    let failure = Failure {
        phase: Phase::Crash,
        is_uncaptured: true,
        message: "the process died while this test ran".into(),
        ..Failure::default()
    };
    Test {
        file: test.file,
        name: test.name,
        file_argument: test.file_argument,
        status: Status::Failed,
        failures: vec![failure],
        ..Test::named(test.id)
    }
}

/// A command can fail for something that no test shows, such as a coverage threshold.
fn why_exit_is_abnormal(code: i32, run: &TestRun) -> Option<String> {
    let has_failure = run.failed_tests().next().is_some();
    match code {
        0 | NO_TESTS_COLLECTED => None,
        // pytest exits with 1 for failed tests, and a wrapper such as `make` has its own status.
        1..128 if has_failure => None,
        ..0 | 128.. => Some(format!("the runner was killed (status {code})")),
        _ => Some(format!("the runner exited {code}, and no test failed")),
    }
}
