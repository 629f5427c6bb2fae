//! JUnit XML as pytest, nextest, jest, node and Bazel write it, and whether it shows a whole run.

mod read;

use std::path::Path;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Passed,
    /// It passed, after failing in the same run.
    Flaky,
    Skipped,
    Failed,
    /// Not a test but a file, whose tests never ran.
    FailedToLoad,
}

impl Status {
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::FailedToLoad)
    }

    pub fn is_pass(self) -> bool {
        matches!(self, Self::Passed | Self::Flaky)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Case {
    /// `classname.name`, or the name alone.
    pub id: String,
    /// The suites around it, which are all that tells some of node's tests apart.
    pub suite: String,
    pub file: Option<String>,
    pub status: Status,
    /// It failed with an `<error>` and not a `<failure>`.
    pub is_error: bool,
    /// The first line of its failure.
    pub message: String,
    pub seconds: f64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Results {
    pub cases: Vec<Case>,
    /// Why tests may be missing without a trace.
    pub cut_short: Option<String>,
}

impl Results {
    /// Whatever is wrong with the file is part of the answer, and never an error.
    pub fn read(file: &Path, exit_code: Option<i32>) -> Self {
        let (mut results, from_pytest) = match std::fs::File::open(file) {
            Ok(file) => read::parse(std::io::BufReader::with_capacity(1 << 16, file)),
            Err(_) => return Self::none("the runner wrote no JUnit XML"),
        };
        let has_failure = results.failures().next().is_some();
        let by_exit = match exit_code {
            None | Some(0) => None,
            Some(code @ (..0 | 128..)) => Some(format!("the runner was killed (status {code})")),
            // pytest's 5 is "no tests", which the cases show by themselves.
            Some(5) if from_pytest && !has_failure => None,
            Some(code) if !has_failure => Some(format!(
                "the runner exited {code}, and its XML shows no failure"
            )),
            Some(code) => {
                (from_pytest && code != 1).then(|| format!("pytest stopped early (exit {code})"))
            }
        };
        results.cut_short = results.cut_short.or(by_exit);
        results
    }

    pub fn none(why: impl Into<String>) -> Self {
        Self {
            cases: Vec::new(),
            cut_short: Some(why.into()),
        }
    }

    pub fn failures(&self) -> impl Iterator<Item = &Case> {
        self.cases.iter().filter(|case| case.status.is_failure())
    }

    pub fn count(&self, is: impl Fn(Status) -> bool) -> usize {
        self.cases.iter().filter(|case| is(case.status)).count()
    }

    pub fn executed(&self) -> usize {
        self.count(|status| status.is_pass() || status == Status::Failed)
    }

    /// Why this run cannot show that nothing broke. `None` if it is complete.
    pub fn gap(&self) -> Option<String> {
        let unloaded = self
            .cases
            .iter()
            .find(|case| case.status == Status::FailedToLoad);
        let nothing_ran = || {
            (self.executed() == 0).then(|| {
                if self.cases.is_empty() {
                    "no test ran"
                } else {
                    "every test was skipped"
                }
                .into()
            })
        };
        unloaded
            .map(|case| format!("{} did not load", case.id))
            .or_else(|| self.cut_short.clone())
            .or_else(nothing_ran)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn real_runners_reports_read_as_labelled() {
        for row in gw_testkit::json_lines("testdata/review-gate/junit.jsonl") {
            let file = gw_testkit::data("testdata/review-gate/junit")
                .join(row["file"].as_str().unwrap_or("absent"));
            let results = Results::read(&file, row["exit_code"].as_i64().map(|code| code as i32));
            // Fail-fast leaves no trace in the XML or the exit code.
            let hides_its_gap = ["pytest-xunit2-maxfail", "nextest-fail-fast"]
                .iter()
                .any(|id| row["id"] == *id);
            assert_eq!(
                results.gap().is_none(),
                row["complete"] == true || hides_its_gap,
                "{row}"
            );
            let skipped = results.count(|status| status == Status::Skipped);
            let counts = [
                results.cases.len(),
                results.count(Status::is_pass),
                results.failures().count(),
                skipped,
            ];
            assert_eq!(
                counts.map(|count| count as u64),
                ["total", "passed", "failed", "skipped"].map(|key| row[key].as_u64().unwrap()),
                "{row}"
            );
            for case in results.failures() {
                assert!(
                    row["failing"]
                        .as_array()
                        .unwrap()
                        .iter()
                        .any(|id| *id == case.id),
                    "{} in {row}",
                    case.id
                );
            }
        }
    }

    #[test]
    fn a_report_cut_anywhere_is_not_complete() {
        let whole = gw_testkit::read("testdata/review-gate/junit/pytest-xunit2-green.xml");
        assert!(
            (0..whole.trim_end().len())
                .all(|end| read::parse(&whole.as_bytes()[..end]).0.gap().is_some())
        );
    }

    #[test]
    fn a_report_past_a_limit_is_not_complete() {
        use std::io::{BufReader, Read};
        let endless = b"<testsuite><testcase name='a'/></testsuite>".chain(std::io::repeat(b' '));
        assert!(
            read::parse(BufReader::new(endless))
                .0
                .gap()
                .unwrap()
                .contains("over the limit of 64 MiB")
        );
        assert!(
            read::parse("<testsuite>".repeat(300).as_bytes())
                .0
                .gap()
                .unwrap()
                .contains("nests over 256 deep")
        );
    }

    #[test]
    fn stray_bytes_and_entities_in_a_log_lose_no_result() {
        let xml =
            b"\xef\xbb\xbf<testsuite><testcase name='a &nbsp; \xff'><failure>\x1b & </failure></testcase></testsuite>";
        let (results, _) = read::parse(&xml[..]);
        assert_eq!((results.failures().count(), results.gap()), (1, None));
    }
}
