//! One failure is no proof. This runs the head's failures again, and sets the flaky ones apart.

use std::collections::BTreeSet;

use anyhow::Result;
use gw_junit::Status;

use crate::decide::cause::Cause;
use crate::decide::pairing::{self, OneSidedFiles};
use crate::decide::runs::Runs;
use crate::targets;
use crate::test_run::{Test, TestRun};

/// With more failed tests than this, their names could overflow a command line.
const MAX_NAMED_TESTS: usize = 500;

/// A test that fails at the head, and is not flaky.
#[derive(Debug, Clone)]
pub struct Broken {
    /// The test's position in the head's run.
    pub index: usize,
    pub causes: Vec<Cause>,
}

/// What the head does with the targets.
pub struct HeadResult {
    /// The last run of all the targets.
    pub run: TestRun,
    pub broken: Vec<Broken>,
    /// The ids of the tests that both passed and failed.
    pub flaky: BTreeSet<String>,
    /// Whether the broken tests were seen to fail without the others, too.
    pub fail_alone: bool,
}

pub fn run_head(runs: &mut impl Runs, targets: &[String]) -> Result<HeadResult> {
    let first = runs.head(targets)?;
    if first.failed_tests().next().is_none() {
        return Ok(HeadResult::new(first, Vec::new(), BTreeSet::new()));
    }
    // The failed tests alone are quick to run. If one of them passes so, it may be flaky or it may
    // depend on the tests before it, and only the same run again tells which.
    if let Some(failed) = narrowed(first.failed_tests(), targets) {
        let again = runs.head_again(&failed)?;
        if let Some(broken) = all_repeated(&first, &again) {
            let result = HeadResult::new(first, broken, BTreeSet::new());
            return Ok(HeadResult {
                fail_alone: true,
                ..result
            });
        }
    }
    let mut second = runs.head_again(targets)?;
    if second.tests.is_empty() {
        let why = second.why_incomplete().unwrap_or_default();
        second.cut_short = Some(format!("failures could not be confirmed: {why}"));
        return Ok(HeadResult::new(second, Vec::new(), BTreeSet::new()));
    }
    Ok(compare(first, second))
}

impl HeadResult {
    fn new(run: TestRun, broken: Vec<Broken>, mut flaky: BTreeSet<String>) -> Self {
        // The runner itself may have retried a test until it passed.
        let retried = run.tests.iter().filter(|test| test.status == Status::Flaky);
        flaky.extend(retried.map(|test| test.id.clone()));
        Self {
            run,
            broken,
            flaky,
            fail_alone: false,
        }
    }
}

/// The targets that run just these tests. Returns `None` where the runner cannot be asked for that.
pub fn narrowed<'a>(
    tests: impl Iterator<Item = &'a Test>,
    targets: &[String],
) -> Option<Vec<String>> {
    // The options of a pinned scope belong with its targets, and a command with no targets has no
    // way to run fewer tests.
    if targets.is_empty() || targets::has_options(targets) {
        return None;
    }
    let named: BTreeSet<String> = tests.map(Test::target).collect::<Option<_>>()?;
    if named.len() > MAX_NAMED_TESTS {
        return None;
    }
    Some(named.into_iter().collect())
}

/// Returns the failures of `first` if `again` repeats every one of them.
fn all_repeated(first: &TestRun, again: &TestRun) -> Option<Vec<Broken>> {
    let partners = pairing::partners(&first.tests, &again.tests, &OneSidedFiles::default());
    let mut broken = Vec::new();
    for (index, test) in first.tests.iter().enumerate() {
        if !test.has_failed() {
            continue;
        }
        let causes = Cause::seen_twice(&test.failures, &partners[index]?.failures);
        if causes.len() < test.failures.len() {
            return None;
        }
        broken.push(Broken { index, causes });
    }
    Some(broken)
}

/// Compares two runs of the same targets.
fn compare(first: TestRun, mut second: TestRun) -> HeadResult {
    let no_moves = OneSidedFiles::default();
    let mut flaky = BTreeSet::new();
    let mut not_reached = Vec::new();
    let in_second = pairing::partners(&first.tests, &second.tests, &no_moves);
    for (test, partner) in first.tests.iter().zip(in_second) {
        if !test.has_failed() {
            continue;
        }
        // A file that loads leaves no entry of its own.
        let loads_now = test.status == Status::FailedToLoad && second.cut_short.is_none();
        match partner {
            Some(partner) if partner.has_failed() => {}
            Some(partner) if partner.status.is_pass() => drop(flaky.insert(test.id.clone())),
            None if loads_now => drop(flaky.insert(test.id.clone())),
            // Nothing has shown that the test can pass, so its one failure stands.
            _ => not_reached.push(test.clone()),
        }
    }

    let mut broken = Vec::new();
    let in_first = pairing::partners(&second.tests, &first.tests, &no_moves);
    for (index, (test, partner)) in second.tests.iter().zip(in_first).enumerate() {
        if !test.has_failed() {
            continue;
        }
        if partner.is_some_and(|partner| partner.status.is_pass()) {
            flaky.insert(test.id.clone());
            continue;
        }
        let earlier_failures = partner.map_or(&[][..], |partner| &partner.failures);
        let mut causes = Cause::seen_twice(&test.failures, earlier_failures);
        if causes.is_empty() {
            causes = test.failures.iter().map(Cause::seen_once).collect();
        }
        broken.push(Broken { index, causes });
    }
    for test in not_reached {
        broken.push(Broken {
            index: second.tests.len(),
            causes: test.failures.iter().map(Cause::seen_once).collect(),
        });
        second.tests.push(test);
    }
    HeadResult::new(second, broken, flaky)
}
