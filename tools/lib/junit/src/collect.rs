//! Turns the elements of a JUnit file into test cases, allowing for each runner's habits.
//!
//! Only elements are counted, since the totals in a suite's attributes are often wrong.

use std::collections::HashMap;

use bstr::ByteSlice;
use quick_xml::events::BytesStart;

use crate::case::{Case, Status};

const MAX_MESSAGE_BYTES: usize = 200;
const SCRIPT_EXTENSIONS: [&str; 4] = [".js", ".mjs", ".cjs", ".ts"];

/// What one JUnit file says.
#[derive(Default)]
pub(crate) struct Report {
    pub cases: Vec<Case>,
    /// If this is set, tests may be missing from `cases`, and it says why.
    pub cut_short: Option<String>,
    pub from_pytest: bool,
}

/// Builds a [`Report`] from the elements of a file, as each opens and closes.
#[derive(Default)]
pub(crate) struct Collector {
    report: Report,
    /// The full name of each open suite, outermost first.
    open_suites: Vec<String>,
    open_case: Option<Case>,
    /// Whether the open case is one of node's `todo` tests.
    is_todo: bool,
    /// Where each id is among the cases, for the runners that write one test several times.
    index_by_id: HashMap<String, usize>,
}

impl Collector {
    pub(crate) fn open(&mut self, tag: &BytesStart<'_>) {
        let name = tag.local_name();
        let Some(case) = &mut self.open_case else {
            self.open_outside_case(tag);
            return;
        };
        match name.as_ref() {
            // Only the first failure of a case is recorded.
            b"failure" | b"error" if !case.status.is_failure() => record_failure(case, tag),
            b"skipped" => {
                let [kind] = attributes(tag, ["type"]);
                self.is_todo = kind == "todo";
                if !case.status.is_failure() {
                    case.status = Status::Skipped;
                }
            }
            b"flakyFailure" | b"flakyError" if case.status == Status::Passed => {
                case.status = Status::Flaky;
            }
            _ => {}
        }
    }

    pub(crate) fn close(&mut self, name: &[u8]) {
        match name {
            b"testsuites" | b"testsuite" if self.open_case.is_none() => {
                self.open_suites.pop();
            }
            b"testcase" => {
                if let Some(case) = self.open_case.take()
                    && !case.id.is_empty()
                {
                    self.add_case(case);
                }
            }
            _ => {}
        }
    }

    pub(crate) fn finish(self) -> Report {
        self.report
    }

    fn open_outside_case(&mut self, tag: &BytesStart<'_>) {
        match tag.local_name().as_ref() {
            b"testsuites" | b"testsuite" => self.start_suite(tag),
            b"testcase" => self.start_case(tag),
            b"error" | b"failure" => {
                self.report.cut_short = Some("a suite failed outside any test".into());
            }
            _ => {}
        }
    }

    fn start_suite(&mut self, tag: &BytesStart<'_>) {
        let [name] = attributes(tag, ["name"]);
        if name == "pytest" || name == "pytest tests" {
            self.report.from_pytest = true;
        }
        // Names are joined here and not for each case, since there are far more cases than suites.
        let is_root = tag.local_name().as_ref() == b"testsuites";
        let full_name = match self.open_suites.last() {
            _ if is_root => String::new(),
            Some(outer) if !outer.is_empty() => format!("{outer}/{name}"),
            _ => name,
        };
        self.open_suites.push(full_name);
    }

    fn start_case(&mut self, tag: &BytesStart<'_>) {
        let [class, name, file, time, status] =
            attributes(tag, ["classname", "name", "file", "time", "status"]);
        let id = if class.is_empty() {
            name
        } else {
            format!("{class}.{name}")
        };
        // pytest writes a case with no name when it is interrupted, and this one when it crashes.
        if id.is_empty() || id == "pytest.internal" {
            self.report.cut_short = Some("the run was interrupted in the middle of a test".into());
        }
        let status = match status.as_str() {
            "notrun" | "skipped" | "disabled" => Status::Skipped,
            "failed" | "fail" | "error" => Status::Failed,
            _ => Status::Passed,
        };
        let seconds = match time.parse::<f64>() {
            Ok(seconds) if seconds.is_finite() => seconds,
            _ => 0.0,
        };
        self.open_case = Some(Case {
            id,
            suite: self.open_suites.last().cloned().unwrap_or_default(),
            file: if file.is_empty() { None } else { Some(file) },
            status,
            is_error: false,
            message: String::new(),
            seconds,
        });
    }

    fn add_case(&mut self, mut case: Case) {
        // node runs a `todo` test, and expects that it may fail.
        if self.is_todo {
            case.status = Status::Skipped;
            self.is_todo = false;
        }
        let cases = &mut self.report.cases;
        // pytest writes a test again for a teardown error or a retry, and a file that did not load
        // counts once. In any other report, two different tests can share a name.
        let may_repeat = self.report.from_pytest || case.status == Status::FailedToLoad;
        if !may_repeat {
            cases.push(case);
            return;
        }
        let first_index = *self
            .index_by_id
            .entry(case.id.clone())
            .or_insert(cases.len());
        match cases.get_mut(first_index) {
            Some(earlier) => merge_repeat(earlier, case),
            None => cases.push(case),
        }
    }
}

/// Folds a later entry for the same test into the earlier one. A failure is never replaced.
fn merge_repeat(earlier: &mut Case, later: Case) {
    if earlier.status.is_failure() {
        return;
    }
    // pytest writes an attempt that failed and was retried as if it had passed.
    if earlier.status.is_pass() && later.status.is_pass() {
        earlier.status = Status::Flaky;
    } else {
        *earlier = later;
    }
}

/// Marks `case` as failed by `tag`, which is a `<failure>` or an `<error>`.
fn record_failure(case: &mut Case, tag: &BytesStart<'_>) {
    let [message] = attributes(tag, ["message"]);
    case.status = if is_load_failure(&case.id, &message) {
        Status::FailedToLoad
    } else {
        Status::Failed
    };
    case.is_error = tag.local_name().as_ref() == b"error";
    let first_line = message.lines().next().unwrap_or_default();
    let end = first_line.floor_char_boundary(MAX_MESSAGE_BYTES);
    case.message = first_line[..end].into();
}

/// Whether a failure is a runner's way to say that it could not load a file of tests.
fn is_load_failure(id: &str, message: &str) -> bool {
    let is_script = SCRIPT_EXTENSIONS
        .iter()
        .any(|extension| id.ends_with(extension));
    let in_pytest = message == "collection failure";
    let in_jest = id.starts_with("Test suite failed to run.");
    let in_node = is_script && message == "test failed";
    in_pytest || in_jest || in_node
}

/// Reads the attributes called `names` in one pass. One that is absent is returned empty.
fn attributes<const N: usize>(tag: &BytesStart<'_>, names: [&str; N]) -> [String; N] {
    let mut values = names.map(|_| String::new());
    for attribute in tag.attributes().with_checks(false).flatten() {
        let key = attribute.key.as_ref();
        let Some(index) = names.iter().position(|name| name.as_bytes() == key) else {
            continue;
        };
        let raw = attribute.value.to_str_lossy();
        values[index] = match quick_xml::escape::unescape(&raw) {
            Ok(unescaped) => unescaped.into_owned(),
            // An unknown entity is no reason to lose the test.
            Err(_) => raw.to_string(),
        };
    }
    values
}
