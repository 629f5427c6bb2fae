//! What one run of the tests showed, whether pytest's plugin reported it or JUnit XML.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use gw_impact::{Leftover, Memory, NamedTests, Process, Target, Timeline, Trace};
use gw_junit::Status;
use serde::{Deserialize, Serialize};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct TestRun {
    pub tests: Vec<Test>,
    /// If this is set, tests may be missing from `tests`, and it says why.
    pub cut_short: Option<String>,
    /// Only the pytest plugin can tell this, so it is `None` for other runners.
    pub usage: Option<Usage>,
    #[serde(skip)]
    pub state: RunState,
    #[serde(skip)]
    pub seconds: f64,
    /// The test command's own. It is `None` if the gate stopped that.
    #[serde(skip)]
    pub exit_code: Option<i32>,
    /// The end of what the runner printed.
    #[serde(skip)]
    pub output: String,
    /// How many times the command started pytest.
    #[serde(skip)]
    pub sessions: usize,
    #[serde(skip)]
    pub observed: Observed,
}

/// What a run reports only when it is asked to probe, to collect, to take snapshots or to record.
#[derive(Debug, Default)]
pub struct Observed {
    pub collected: Vec<Target>,
    /// The tests that did not run because `-x` or `--maxfail` had stopped the run.
    pub left_after_failure: Vec<Target>,
    pub traces: Vec<Trace>,
    pub processes: Vec<Process>,
    /// Each session has one snapshot.
    pub memory: Vec<Memory>,
    /// It is `None` if there is no snapshot from after the tests.
    pub leftovers: Option<Vec<Leftover>>,
    /// All that the tests have set in memory, also what a later one has cleared away.
    pub state: BTreeSet<String>,
    pub timelines: Vec<Timeline>,
    pub snapshot_error: Option<String>,
    /// Collecting what the tests have dropped raises an error, which would fail some later test.
    pub has_left_harmful_garbage: bool,
    /// If this is set, the kernel did not show all that the command opened, and it says why.
    pub unwatched_because: Option<String>,
    /// A probe finds one of these for each pytest that the command starts.
    pub environments: BTreeSet<PythonEnvironment>,
    /// The variables that the command gives Python. They are never shown or stored.
    pub variables: BTreeMap<String, String>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct PythonEnvironment {
    pub interpreter: String,
    /// The environment's own folder.
    pub prefix: PathBuf,
    /// The folder that describes each installed package.
    pub packages: Vec<PathBuf>,
}

/// How the runner's process ended. The names are Spec Kitty's.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RunState {
    #[default]
    NotStarted,
    Completed,
    TimedOut,
    Cancelled,
    LaunchFailed,
    IncompleteOutput,
}

/// One test, or one file that was skipped whole or did not load.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Test {
    /// The id as JUnit XML spells it, which is what the output shows.
    pub id: String,
    /// The path from the repository's root. It is empty if the runner does not tell.
    pub file: String,
    /// What tells the test from the others in its file. Under pytest it is the end of the node id,
    /// such as `TestCart::test_total[1]`, and it is empty for the file itself.
    pub name: String,
    pub status: Status,
    /// A test can fail in several subtests, and again in its teardown.
    pub failures: Vec<Failure>,
    pub seconds: f64,
    /// The file as pytest would take it on its command line, wherever the command starts it.
    #[serde(default, skip_serializing)]
    pub file_argument: String,
    /// Only the plugin tells this.
    #[serde(default, skip_serializing)]
    pub skip: Option<Skip>,
    /// A test in quarantine that has failed keeps its `failures`, and has the status of a flaky one.
    #[serde(default, skip_serializing)]
    pub is_quarantined: bool,
}

/// How a test came to be skipped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Skip {
    FailedImport,
    /// It is marked `xfail`, which pytest reports as a skip.
    ExpectedFailure,
    Other,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Failure {
    pub phase: Phase,
    /// This is empty unless a subtest failed.
    pub subtest: String,
    /// The type of the exception.
    pub kind: String,
    /// The first line of the message.
    pub message: String,
    /// The source line of the test at which it failed, and that line's number.
    pub statement: String,
    pub line: Option<usize>,
    /// The traceback and the captured output. They can hold secrets, so they are shown and not stored.
    #[serde(skip_serializing)]
    pub details: String,
    /// Whether the rest of the story is in the runner's output, as after a crash or with `-s`.
    #[serde(skip_serializing)]
    pub is_uncaptured: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Collect,
    Setup,
    #[default]
    Call,
    Teardown,
    /// The process died while the test ran.
    Crash,
}

/// What the Python processes of a run ran with.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Usage {
    /// The folder of the Python environment.
    pub prefix: String,
    /// The interpreter and each installed package, with their versions.
    pub environment: Vec<String>,
    /// The real path of the folder in which pytest started.
    #[serde(default, skip_serializing)]
    pub started_in: String,
    /// The file from which pytest took its settings, as a path from the root.
    #[serde(default, skip_serializing)]
    pub settings_file: Option<String>,
    /// Files of the project that were loaded from somewhere else than the checkout under test.
    pub foreign_modules: BTreeSet<String>,
    /// The folders of installed copies of the project, in whose place the checkout's code ran.
    pub passed_over_copies: BTreeSet<String>,
    /// Files that such a copy has and the checkout lacks.
    pub files_only_in_copies: BTreeSet<String>,
    /// The checkout's modules that were imported, as paths from its root.
    pub loaded: BTreeSet<String>,
    /// Those that something tried to import, and that did not load.
    #[serde(default)]
    pub failed_imports: BTreeSet<String>,
    #[serde(default, skip_serializing)]
    pub reports: UserReports,
    /// The checkout's files that were opened. It is empty unless the run was asked to watch them.
    pub opened: BTreeSet<String>,
}

/// The full paths of the reports that the user has asked pytest for.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct UserReports {
    pub junit: Option<PathBuf>,
    pub coverage: BTreeSet<PathBuf>,
}

impl Usage {
    /// Adds what another process of the same run used.
    pub fn absorb(&mut self, other: Self) {
        if self.environment.is_empty() {
            self.prefix = other.prefix;
            self.environment = other.environment;
            self.started_in = other.started_in;
            self.settings_file = other.settings_file;
        } else if self.environment != other.environment {
            // The command runs several environments, and a change of any of them must show.
            let mut more = other.environment;
            more.retain(|entry| !self.environment.contains(entry));
            self.environment.extend(more);
        }
        self.foreign_modules.extend(other.foreign_modules);
        self.passed_over_copies.extend(other.passed_over_copies);
        self.files_only_in_copies.extend(other.files_only_in_copies);
        self.loaded.extend(other.loaded);
        self.failed_imports.extend(other.failed_imports);
        self.reports.junit = self.reports.junit.take().or(other.reports.junit);
        self.reports.coverage.extend(other.reports.coverage);
        self.opened.extend(other.opened);
    }
}

impl Test {
    /// A test that has passed, of which nothing more is known yet.
    pub fn named(id: String) -> Self {
        Self {
            id,
            file: String::new(),
            name: String::new(),
            status: Status::Passed,
            failures: Vec::new(),
            seconds: 0.0,
            file_argument: String::new(),
            skip: None,
            is_quarantined: false,
        }
    }

    /// Whether this stands for a file or folder that was skipped whole or did not load.
    pub fn is_whole_path(&self) -> bool {
        self.name.is_empty()
    }

    pub fn has_failed(&self) -> bool {
        self.status.is_failure()
    }

    /// Whether pytest's plugin saw it skipped. An expected failure has run, and does not count.
    pub fn was_skipped(&self) -> bool {
        self.skip.is_some_and(|skip| skip != Skip::ExpectedFailure)
    }

    /// Whether this is a test that was not skipped, as opposed to a whole file.
    pub fn was_executed(&self) -> bool {
        self.status.is_pass() || self.status == Status::Failed
    }

    /// The name without its parameters, which can differ from one run to the next.
    pub fn function(&self) -> &str {
        self.name
            .split_once('[')
            .map_or(&self.name, |(function, _)| function)
    }

    /// This test's function, as a map knows it. It is `None` under another runner than pytest.
    pub fn target(&self) -> Option<Target> {
        if self.file.is_empty() {
            return None;
        }
        Some(Target {
            file: self.file.clone(),
            name: self.function().to_owned(),
        })
    }
}

impl TestRun {
    /// A run that gave no results, for the reason `why`.
    pub fn none(why: impl Into<String>) -> Self {
        Self {
            cut_short: Some(why.into()),
            ..Self::default()
        }
    }

    pub fn failed_tests(&self) -> impl Iterator<Item = &Test> {
        self.tests.iter().filter(|test| test.has_failed())
    }

    /// Keeps the failures of the tests in quarantine from counting. `named` are those of the config.
    pub fn apply_quarantine(&mut self, named: &NamedTests) {
        for test in self
            .tests
            .iter_mut()
            .filter(|it| it.status == Status::Failed)
        {
            test.is_quarantined |= named.has_case(&format!("{}::{}", test.file, test.name));
            if test.is_quarantined {
                test.status = Status::Flaky;
            }
        }
    }

    pub fn failures_in_quarantine(&self) -> Vec<Test> {
        let quarantined = self.tests.iter().filter(|test| test.is_quarantined);
        let failed = quarantined.filter(|test| !test.failures.is_empty());
        failed.cloned().collect()
    }

    /// The project's modules that something tried to import in vain.
    pub fn failed_imports(&self) -> impl Iterator<Item = &String> {
        self.usage.iter().flat_map(|usage| &usage.failed_imports)
    }

    /// Where pytest says that it has written its JUnit XML.
    pub fn junit_report(&self) -> Option<&PathBuf> {
        self.usage.as_ref()?.reports.junit.as_ref()
    }

    /// Whether it has run every test, or has stopped at a failure as the user wished.
    pub fn has_ended_in_order(&self) -> bool {
        self.cut_short.is_none() || !self.observed.left_after_failure.is_empty()
    }

    pub fn executed(&self) -> usize {
        self.tests.iter().filter(|test| test.was_executed()).count()
    }

    pub fn unloaded_files(&self) -> impl Iterator<Item = &Test> {
        self.tests
            .iter()
            .filter(|test| test.status == Status::FailedToLoad)
    }

    /// Says so if the run loaded some of the project's code from outside its own checkout.
    pub fn why_foreign(&self) -> Option<String> {
        let module = self.usage.as_ref()?.foreign_modules.first()?;
        Some(format!(
            "the tests imported {module}, which is not this checkout's code; \
             install the project with `pip install -e .`"
        ))
    }

    /// Says why this run cannot show that nothing broke. Returns `None` if it can.
    pub fn why_incomplete(&self) -> Option<String> {
        self.why_broken_off().or_else(|| self.why_nothing_ran())
    }

    /// Says so if the run did not get to all of the checkout's own tests.
    pub fn why_broken_off(&self) -> Option<String> {
        if let Some(file) = self.unloaded_files().next() {
            return Some(format!("{} did not load", file.id));
        }
        self.cut_short.clone().or_else(|| self.why_foreign())
    }

    fn why_nothing_ran(&self) -> Option<String> {
        if self.tests.is_empty() {
            return Some("no test ran".into());
        }
        if self.executed() == 0 {
            return Some("every test was skipped".into());
        }
        let failed_in_setup = |test: &Test| {
            test.failures
                .iter()
                .any(|failure| failure.phase == Phase::Setup)
        };
        if self
            .tests
            .iter()
            .filter(|test| test.was_executed())
            .all(failed_in_setup)
        {
            return Some("every test failed in its set-up, so none of them ran".into());
        }
        None
    }
}
