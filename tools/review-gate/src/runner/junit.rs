//! Results from JUnit XML, which is the way in for every runner but pytest.

use std::collections::HashSet;
use std::path::Path;
use std::time::SystemTime;

use gw_cli::output;
use gw_junit::{Case, Results, Status};
use gw_project::RepoPath;

use crate::test_run::{Failure, Phase, Test, TestRun};

/// Keeps each report that a command writes to `{output_file}`. One that runs several environments, as
/// tox does, writes one for each, and the last would hide the failures of the others.
pub struct ReportWatch<'a> {
    file: &'a Path,
    /// The whole reports that were seen while the command ran, each with the time of its file.
    seen: Vec<(SystemTime, Vec<Case>)>,
    last_read: Option<SystemTime>,
}

impl<'a> ReportWatch<'a> {
    pub fn new(file: &'a Path) -> Self {
        Self {
            file,
            seen: Vec::new(),
            last_read: None,
        }
    }

    fn modified(&self) -> Option<SystemTime> {
        self.file.metadata().and_then(|it| it.modified()).ok()
    }

    /// This must be called more often than a test runner can start and finish.
    pub fn look(&mut self) {
        let Some(modified) = self.modified().filter(|it| Some(*it) != self.last_read) else {
            return;
        };
        let results = Results::read(self.file, None);
        // A report that is being written is read again at the next look.
        if results.cut_short.is_none() && self.modified() == Some(modified) {
            self.last_read = Some(modified);
            self.seen.push((modified, results.cases));
        }
    }

    /// The cases of all the reports. Returns `None` if the command left none.
    pub fn results(self, exit_code: Option<i32>) -> Option<Results> {
        let last_modified = self.modified()?;
        let mut earlier = self.seen;
        earlier.retain(|(modified, _)| *modified != last_modified);
        let has_failed =
            |(_, cases): &(_, Vec<Case>)| cases.iter().any(|it| it.status.is_failure());
        // An earlier report's failure accounts for the exit status.
        let exit_code = exit_code.filter(|_| !earlier.iter().any(has_failed));
        let mut results = Results::read(self.file, exit_code);
        for (_, mut cases) in earlier.into_iter().rev() {
            // A runner that rewrites its report after each test has only added to it.
            if cases.len() >= results.cases.len() || !results.cases.starts_with(&cases) {
                cases.append(&mut results.cases);
                results.cases = cases;
            }
        }
        Some(results)
    }
}

pub fn from_results(results: Results) -> TestRun {
    TestRun {
        tests: results.cases.into_iter().map(to_test).collect(),
        cut_short: results.cut_short,
        ..TestRun::default()
    }
}

/// Adds the tests that the plugin did not see, as when one command runs pytest and another runner.
pub fn add_others(mut run: TestRun, results: Results) -> TestRun {
    // JUnit XML escapes some characters of a parameter id, so the two sources may differ in those.
    let function = |id: &str| id.split('[').next().unwrap_or_default().to_owned();
    let known: HashSet<String> = run.tests.iter().map(|test| function(&test.id)).collect();
    let failed: HashSet<String> = run.failed_tests().map(|test| function(&test.id)).collect();
    let is_unseen = |case: &Case| {
        // The same test may have failed in an environment that the plugin did not reach.
        let seen = if case.status.is_failure() {
            &failed
        } else {
            &known
        };
        !seen.contains(&function(&case.id))
    };
    let mut others = results.cases;
    // pytest leaves a nameless case for a test that it was stopped in.
    others.retain(|case| !case.id.is_empty() && is_unseen(case));
    run.tests.extend(others.into_iter().map(to_test));
    run
}

fn to_test(case: Case) -> Test {
    let mut failures = Vec::new();
    if case.status.is_failure() {
        let phase = match case.status {
            Status::FailedToLoad => Phase::Collect,
            _ if case.failed_in_setup() => Phase::Setup,
            _ => Phase::Call,
        };
        let kind = if case.is_error { "error" } else { "failure" };
        failures.push(Failure {
            phase,
            kind: kind.into(),
            message: case.message,
            ..Failure::default()
        });
    }
    Test {
        // Some of node's tests differ only in their suites.
        name: format!("{}/{}", case.suite, case.id),
        status: case.status,
        failures,
        seconds: case.seconds,
        ..Test::named(case.id)
    }
}

/// The result of a command that left no report. pytest leaves none when a `conftest.py` does not
/// load, and a broken import often shows there first, so that counts as a failure of the file.
pub fn without_report(code: i32, output: &str, checkout: &Path) -> TestRun {
    let last_line = output
        .lines()
        .rfind(|line| !line.trim().is_empty())
        .unwrap_or_default();
    if last_line.ends_with("No module named pytest") {
        return TestRun::none(format!(
            "{last_line}; install pytest there, or activate the environment that has it"
        ));
    }
    let mut run = TestRun::none(format!(
        "the test command exited {code} and wrote no JUnit XML to {{output_file}}; \
         it last said: {}",
        output::clipped(last_line, 200)
    ));
    if let Some((_, after)) = output.split_once("ImportError while loading conftest '")
        && let Some((path, _)) = after.split_once('\'')
    {
        let path = Path::new(path)
            .strip_prefix(checkout)
            .unwrap_or(Path::new(path));
        let path = path.display().to_string();
        let message = last_line.trim_start_matches("E ").trim().to_owned();
        run.tests.push(Test {
            // It keeps every test of its folder from loading.
            file: RepoPath::new(&path).parent().to_string(),
            status: Status::FailedToLoad,
            failures: vec![Failure {
                phase: Phase::Collect,
                message,
                details: output.to_owned(),
                ..Failure::default()
            }],
            ..Test::named(path)
        });
    }
    run
}
