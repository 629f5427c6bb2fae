//! The outcome of a whole run, from its JUnit file and the runner's exit code.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::case::{Case, Status};
use crate::xml;

const BUFFER_BYTES: usize = 64 << 10;

// These two are from `pytest.ExitCode`.
const PYTEST_TESTS_FAILED: i32 = 1;
const PYTEST_NO_TESTS_COLLECTED: i32 = 5;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Results {
    pub cases: Vec<Case>,
    /// If this is set, tests may be missing from `cases`, and it says why.
    pub cut_short: Option<String>,
}

impl Results {
    /// Reads a JUnit file, and checks it against the runner's exit code if that is known.
    ///
    /// This never fails. Whatever is wrong with the file is recorded in `cut_short`.
    pub fn read(file: &Path, exit_code: Option<i32>) -> Self {
        match File::open(file) {
            Ok(file) => Self::parse(BufReader::with_capacity(BUFFER_BYTES, file), exit_code),
            Err(_) => Self::none("the runner wrote no JUnit XML"),
        }
    }

    fn parse(source: impl BufRead, exit_code: Option<i32>) -> Self {
        let report = xml::parse(source);
        let mut results = Self {
            cases: report.cases,
            cut_short: report.cut_short,
        };
        if results.cut_short.is_none()
            && let Some(code) = exit_code
        {
            results.cut_short = results.why_exit_is_abnormal(code, report.from_pytest);
        }
        results
    }

    /// Returns `None` if a run that ended normally with these cases would exit with `code`.
    fn why_exit_is_abnormal(&self, code: i32, from_pytest: bool) -> Option<String> {
        let has_failure = self.failures().next().is_some();
        match code {
            0 => None,
            // Python reports death by a signal as a negative status, and a shell as 128 or more.
            ..0 | 128.. => Some(format!("the runner was killed (status {code})")),
            // The cases show by themselves that no test ran.
            PYTEST_NO_TESTS_COLLECTED if from_pytest && !has_failure => None,
            _ if !has_failure => Some(format!(
                "the runner exited {code}, and its XML shows no failure"
            )),
            PYTEST_TESTS_FAILED => None,
            _ if from_pytest => Some(format!("pytest stopped early (exit {code})")),
            // Other runners each have a code of their own for failed tests.
            _ => None,
        }
    }

    /// Returns the results of a run that left none, for the reason `why`.
    pub fn none(why: impl Into<String>) -> Self {
        Self {
            cases: Vec::new(),
            cut_short: Some(why.into()),
        }
    }

    pub fn failures(&self) -> impl Iterator<Item = &Case> {
        self.cases.iter().filter(|case| case.status.is_failure())
    }

    /// Counts the cases whose status satisfies `is_wanted`.
    pub fn count(&self, is_wanted: impl Fn(Status) -> bool) -> usize {
        self.cases
            .iter()
            .filter(|case| is_wanted(case.status))
            .count()
    }

    /// Counts the tests that ran, whether they passed or failed.
    pub fn executed(&self) -> usize {
        self.count(|status| status.is_pass() || status == Status::Failed)
    }

    /// Says why this run cannot show that nothing broke. Returns `None` if the run is complete.
    pub fn why_incomplete(&self) -> Option<String> {
        for case in &self.cases {
            if case.status == Status::FailedToLoad {
                return Some(format!("{} did not load", case.id));
            }
        }
        if let Some(reason) = &self.cut_short {
            return Some(reason.clone());
        }
        if self.cases.is_empty() {
            return Some("no test ran".into());
        }
        if self.executed() == 0 {
            return Some("every test was skipped".into());
        }
        if self
            .cases
            .iter()
            .filter(|case| case.failed_in_setup())
            .count()
            == self.executed()
        {
            return Some("every test failed in its set-up, so none of them ran".into());
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    /// A run that stops at its first failure leaves no trace of that in the XML or the exit code.
    const LOOK_COMPLETE: [&str; 2] = ["pytest-xunit2-maxfail", "nextest-fail-fast"];

    fn why_incomplete(xml: impl BufRead) -> Option<String> {
        Results::parse(xml, None).why_incomplete()
    }

    #[test]
    fn real_runners_reports_read_as_labelled() {
        for row in gw_testkit::json_lines("testdata/review-gate/junit.jsonl") {
            let file = gw_testkit::data("testdata/review-gate/junit")
                .join(row["file"].as_str().unwrap_or("absent"));
            let results = Results::read(&file, row["exit_code"].as_i64().map(|code| code as i32));

            let looks_complete =
                row["complete"] == true || LOOK_COMPLETE.iter().any(|id| row["id"] == *id);
            assert_eq!(results.why_incomplete().is_none(), looks_complete, "{row}");

            let skipped = results.count(|status| status == Status::Skipped);
            assert_eq!(row["total"], results.cases.len(), "{row}");
            assert_eq!(row["passed"], results.count(Status::is_pass), "{row}");
            assert_eq!(row["failed"], results.failures().count(), "{row}");
            assert_eq!(row["skipped"], skipped, "{row}");

            for case in results.failures() {
                let labelled = row["failing"].as_array().unwrap();
                let is_labelled = labelled.iter().any(|id| *id == case.id);
                assert!(is_labelled, "{} in {row}", case.id);
            }
        }
    }

    #[test]
    fn a_report_cut_anywhere_is_not_complete() {
        let whole = gw_testkit::read("testdata/review-gate/junit/pytest-xunit2-green.xml");
        for end in 0..whole.trim_end().len() {
            let start = &whole.as_bytes()[..end];
            assert!(why_incomplete(start).is_some(), "cut at byte {end}");
        }
    }

    #[test]
    fn a_report_past_a_limit_is_not_complete() {
        let endless = b"<testsuite><testcase name='a'/></testsuite>".chain(std::io::repeat(b' '));
        let reason = why_incomplete(BufReader::new(endless)).unwrap();
        assert!(reason.contains("over the limit of 64 MiB"));

        let deep = "<testsuite>".repeat(300);
        let reason = why_incomplete(deep.as_bytes()).unwrap();
        assert!(reason.contains("nests over 256 deep"));
    }

    #[test]
    fn stray_bytes_and_entities_in_a_log_lose_no_result() {
        let xml = b"\xef\xbb\xbf<testsuite><testcase name='a &nbsp; \xff'>\
                    <failure>\x1b & </failure></testcase></testsuite>";
        let results = Results::parse(&xml[..], None);
        assert_eq!(results.failures().count(), 1);
        assert_eq!(results.why_incomplete(), None);
    }
}
