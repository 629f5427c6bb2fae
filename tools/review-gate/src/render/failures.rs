//! What went wrong in a test, in the runner's own words.

use std::collections::HashSet;

use anyhow::Result;
use gw_cli::output::{self, clipped, printable};
use gw_cli::{Common, style};

use crate::test_run::{Failure, Phase, Test};

const SHOWN_OUTPUT_LINES: usize = 15;
const SHOWN_OUTPUT_LINES_FOR_FAILURES: usize = 1000;

/// The message of a test's first failure, and how many more it has.
pub fn messages(test: &Test) -> String {
    match &test.failures[..] {
        [] => String::new(),
        [only] => message(only),
        [first, others @ ..] => format!("{} (and {} more)", message(first), others.len()),
    }
}

pub fn message(failure: &Failure) -> String {
    match failure.phase {
        _ if !failure.subtest.is_empty() => format!("[{}] {}", failure.subtest, failure.message),
        Phase::Setup => format!("in set-up, {}", failure.message),
        Phase::Teardown => format!("in teardown, {}", failure.message),
        Phase::Collect | Phase::Call | Phase::Crash => failure.message.clone(),
    }
}

/// Each failure's traceback and captured output. `output` is the end of what the runner printed, which
/// stands in for them where the runner is not pytest.
pub fn tracebacks<'a>(tests: impl Iterator<Item = &'a Test>, output: &str) -> String {
    let mut text = String::new();
    let mut shown = HashSet::new();
    let mut lacks_details = false;
    for test in tests {
        for failure in &test.failures {
            lacks_details |= failure.details.is_empty() || failure.is_uncaptured;
            // A broken fixture gives each of its tests the very same traceback.
            if !failure.details.is_empty() && shown.insert(&failure.details) {
                text += &format!("{}\n", style::bad(printable(&test.id)));
                text.extend(failure.details.lines().map(quoted));
                text += "\n";
            }
        }
    }
    if lacks_details && !output.trim().is_empty() {
        text.extend(
            last(output, SHOWN_OUTPUT_LINES_FOR_FAILURES)
                .into_iter()
                .map(quoted),
        );
        text += "\n";
    }
    text
}

/// Prints tracebacks with the answer, or on stderr if the answer is JSON.
pub fn show(text: &str, common: &Common) -> Result<()> {
    if !common.json {
        return output::text(text);
    }
    if !text.is_empty() {
        output::aside(text.trim_end());
    }
    Ok(())
}

/// The end of what a runner printed.
pub fn last_lines(output: &str) -> String {
    let lines = last(output, SHOWN_OUTPUT_LINES).into_iter();
    lines.map(|line| quoted(clipped(line, 200))).collect()
}

fn last(output: &str, count: usize) -> Vec<&str> {
    let mut lines: Vec<&str> = output.lines().collect();
    lines.split_off(lines.len().saturating_sub(count))
}

fn quoted(line: &str) -> String {
    let line = format!("{} {}", style::faint("|"), printable(line));
    format!("{}\n", line.trim_end())
}
