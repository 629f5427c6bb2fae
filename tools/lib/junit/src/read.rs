//! The streaming reader. It counts elements, since the totals in attributes are often wrong.

use std::collections::HashMap;
use std::io::BufRead;

use bstr::ByteSlice;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::{Case, Results, Status};

const MAX_DEPTH: usize = 256;
/// One tag, or one run of captured output.
const MAX_ITEM_BYTES: u64 = 64 << 20;
const MAX_MESSAGE_BYTES: usize = 200;

/// The results, and whether pytest wrote them.
pub(crate) fn parse(source: impl BufRead) -> (Results, bool) {
    let mut reader = Reader::from_reader(source.take(MAX_ITEM_BYTES));
    reader.config_mut().allow_dangling_amp = true;
    let (mut state, mut buffer, mut depth) = (State::default(), Vec::new(), 0);
    loop {
        buffer.clear();
        reader.get_mut().set_limit(MAX_ITEM_BYTES);
        // The limit looks like the end of the file to the reader.
        match reader
            .read_event_into(&mut buffer)
            .ok()
            .filter(|_| reader.get_ref().limit() > 0)
        {
            Some(Event::Start(tag)) if depth < MAX_DEPTH => {
                state.open(&tag);
                depth += 1;
            }
            Some(Event::Empty(tag)) => {
                state.open(&tag);
                state.close(tag.local_name().as_ref());
            }
            Some(Event::End(tag)) => {
                state.close(tag.local_name().as_ref());
                depth -= 1;
            }
            Some(Event::Eof) if depth == 0 => break,
            Some(Event::Eof | Event::Start(_)) | None => {
                let why = match (reader.get_ref().limit(), depth) {
                    (0, _) => format!("has an item over the limit of {} MiB", MAX_ITEM_BYTES >> 20),
                    (_, MAX_DEPTH) => format!("nests over {MAX_DEPTH} deep"),
                    _ => "is broken or cut short".into(),
                };
                state.results.cut_short = Some(format!(
                    "the JUnit XML {why} at byte {}",
                    reader.buffer_position()
                ));
                break;
            }
            Some(_) => {}
        }
    }
    (state.results, state.from_pytest)
}

#[derive(Default)]
struct State {
    results: Results,
    from_pytest: bool,
    suites: Vec<String>,
    current: Option<Case>,
    is_todo: bool,
    /// Where each id is among the cases, for the runners that write one test several times.
    seen: HashMap<String, usize>,
}

impl State {
    fn open(&mut self, tag: &BytesStart<'_>) {
        let name = tag.local_name();
        let Some(case) = &mut self.current else {
            match name.as_ref() {
                b"testsuites" | b"testsuite" => self.open_suite(tag),
                b"testcase" => self.open_case(tag),
                b"error" | b"failure" => {
                    self.results.cut_short = Some("a suite failed outside any test".into())
                }
                _ => {}
            }
            return;
        };
        match name.as_ref() {
            b"failure" | b"error" if !case.status.is_failure() => {
                let [message] = attributes(tag, ["message"]);
                let is_script = [".js", ".mjs", ".cjs", ".ts"]
                    .iter()
                    .any(|end| case.id.ends_with(end));
                let never_loaded = message == "collection failure"
                    || case.id.starts_with("Test suite failed to run.")
                    || (is_script && message == "test failed");
                let first_line = message.lines().next().unwrap_or_default();
                case.is_error = name.as_ref() == b"error";
                case.message =
                    first_line[..first_line.floor_char_boundary(MAX_MESSAGE_BYTES)].into();
                case.status = if never_loaded {
                    Status::FailedToLoad
                } else {
                    Status::Failed
                };
            }
            b"skipped" => {
                self.is_todo = attributes(tag, ["type"]) == ["todo"];
                case.status = if case.status.is_failure() {
                    case.status
                } else {
                    Status::Skipped
                };
            }
            b"flakyFailure" | b"flakyError" if case.status == Status::Passed => {
                case.status = Status::Flaky
            }
            _ => {}
        }
    }

    fn open_suite(&mut self, tag: &BytesStart<'_>) {
        let [name] = attributes(tag, ["name"]);
        self.from_pytest |= matches!(name.as_str(), "pytest" | "pytest tests");
        // Joined as they open, since there are far more cases than suites.
        let outer = self.suites.last().filter(|outer| !outer.is_empty());
        let is_root = tag.local_name().as_ref() == b"testsuites";
        self.suites.push(if is_root {
            String::new()
        } else {
            outer.map(|outer| format!("{outer}/{name}")).unwrap_or(name)
        });
    }

    fn open_case(&mut self, tag: &BytesStart<'_>) {
        let [class, name, file, time, status] =
            attributes(tag, ["classname", "name", "file", "time", "status"]);
        let id = if class.is_empty() {
            name
        } else {
            format!("{class}.{name}")
        };
        if id.is_empty() || id == "pytest.internal" {
            self.results.cut_short = Some("the run was interrupted in the middle of a test".into());
        }
        let status = match status.as_str() {
            "notrun" | "skipped" | "disabled" => Status::Skipped,
            "failed" | "fail" | "error" => Status::Failed,
            _ => Status::Passed,
        };
        let (suite, seconds) = (
            self.suites.last().cloned().unwrap_or_default(),
            time.parse().ok().filter(|it: &f64| it.is_finite()),
        );
        self.current = Some(Case {
            id,
            suite,
            file: Some(file).filter(|it| !it.is_empty()),
            status,
            is_error: false,
            message: String::new(),
            seconds: seconds.unwrap_or_default(),
        });
    }

    fn close(&mut self, name: &[u8]) {
        match name {
            b"testsuites" | b"testsuite" if self.current.is_none() => drop(self.suites.pop()),
            b"testcase" => self
                .current
                .take()
                .into_iter()
                .filter(|case| !case.id.is_empty())
                .for_each(|case| self.keep(case)),
            _ => {}
        }
    }

    fn keep(&mut self, mut case: Case) {
        // node runs a todo, and a failure of it is expected.
        if std::mem::take(&mut self.is_todo) {
            case.status = Status::Skipped;
        }
        let cases = &mut self.results.cases;
        // pytest repeats a test for a teardown error or a retry. Elsewhere, two tests can share a name.
        let repeats = self.from_pytest || case.status == Status::FailedToLoad;
        let index = if repeats {
            *self.seen.entry(case.id.clone()).or_insert(cases.len())
        } else {
            cases.len()
        };
        match cases.get_mut(index) {
            None => cases.push(case),
            Some(earlier) if earlier.status.is_failure() => {}
            Some(earlier) if earlier.status.is_pass() && case.status.is_pass() => {
                earlier.status = Status::Flaky
            }
            Some(earlier) => *earlier = case,
        }
    }
}

/// Empty for those that are absent.
fn attributes<const N: usize>(tag: &BytesStart<'_>, names: [&str; N]) -> [String; N] {
    let mut values = names.map(|_| String::new());
    for attribute in tag.attributes().with_checks(false).flatten() {
        if let Some(index) = names
            .iter()
            .position(|name| name.as_bytes() == attribute.key.as_ref())
        {
            let raw = attribute.value.to_str_lossy();
            values[index] =
                quick_xml::escape::unescape(&raw).map_or_else(|_| raw.to_string(), String::from);
        }
    }
    values
}
