//! One failure is no proof. This runs the head's failures again, and sets the flaky ones apart.

use std::collections::BTreeSet;

use anyhow::Result;
use gw_junit::Status;

use crate::decide::cause::Cause;
use crate::decide::pairing;
use crate::decide::runs::Runs;
use crate::test_run::{RunState, Test, TestRun};
use crate::tests_to_run::TestsToRun;

/// A test that fails at the head, and is not flaky.
#[derive(Debug, Clone)]
pub struct Broken {
    /// The test's position in the head's run.
    pub index: usize,
    pub causes: Vec<Cause>,
}

/// What the head does with the tests.
pub struct HeadResult {
    /// The last run of all the tests.
    pub run: TestRun,
    pub broken: Vec<Broken>,
    /// The ids of the tests that both passed and failed.
    pub flaky: BTreeSet<String>,
    /// Whether the broken tests were seen to fail without the others, too.
    pub fail_alone: bool,
}

/// `first` is a run of `tests` at the head. A failed test is tried again up to `retries` times.
pub fn failures_of(
    runs: &mut impl Runs,
    tests: &TestsToRun,
    first: TestRun,
    retries: u8,
) -> Result<HeadResult> {
    if retries == 0 || first.failed_tests().next().is_none() {
        return Ok(HeadResult::unconfirmed(first));
    }
    let mut result = after_one_retry(runs, tests, first)?;
    let broken = result.broken.iter();
    let broken: Vec<Test> = broken
        .map(|it| result.run.tests[it.index].clone())
        .collect();
    let alone = tests
        .only_these(broken.iter())
        .filter(|_| result.fail_alone);
    let again = || runs.head_again(alone.as_ref().unwrap_or(tests));
    let passed = passing_within(retries - 1, &broken, again)?;
    result
        .broken
        .retain(|it| !passed.contains(&result.run.tests[it.index].id));
    result.flaky.extend(passed);
    Ok(result)
}

/// The ids of those of the `failed` tests that pass in any of so many further runs.
pub fn passing_within(
    tries: u8,
    failed: &[Test],
    mut run_again: impl FnMut() -> Result<TestRun>,
) -> Result<BTreeSet<String>> {
    let mut passed = BTreeSet::new();
    for _ in 0..tries {
        if failed.iter().all(|test| passed.contains(&test.id)) {
            break;
        }
        let again = run_again()?;
        for (test, partner) in failed
            .iter()
            .zip(pairing::partners(failed, &again.tests, None))
        {
            if partner.is_some_and(|it| it.status.is_pass()) {
                passed.insert(test.id.clone());
            }
        }
    }
    Ok(passed)
}

fn after_one_retry(runs: &mut impl Runs, tests: &TestsToRun, first: TestRun) -> Result<HeadResult> {
    // The failed tests alone are quick to run. If one of them passes so, it may be flaky or it may
    // depend on the tests before it, and only the same run again tells which.
    if let Some(failed) = tests.only_these(first.failed_tests()) {
        let again = runs.head_again(&failed)?;
        if let Some(broken) = all_repeated(&first, &again) {
            let result = HeadResult::new(first, broken, BTreeSet::new());
            return Ok(HeadResult {
                fail_alone: true,
                ..result
            });
        }
    }
    let mut second = runs.head_again(tests)?;
    // A failure stands if the time ran out before the test could run again.
    if second.tests.is_empty() && second.state != RunState::TimedOut {
        let why = second.why_incomplete().unwrap_or_default();
        second.cut_short = Some(format!("failures could not be confirmed: {why}"));
        return Ok(HeadResult::new(second, Vec::new(), BTreeSet::new()));
    }
    Ok(compare(first, second))
}

impl HeadResult {
    fn unconfirmed(run: TestRun) -> Self {
        let mut broken = Vec::new();
        for (index, test) in run.tests.iter().enumerate() {
            if test.has_failed() {
                let causes = test.failures.iter().map(Cause::seen_once).collect();
                broken.push(Broken { index, causes });
            }
        }
        Self::new(run, broken, BTreeSet::new())
    }

    fn new(run: TestRun, broken: Vec<Broken>, mut flaky: BTreeSet<String>) -> Self {
        // The runner itself may have retried a test until it passed.
        let retried = run.tests.iter().filter(|test| test.status == Status::Flaky);
        let retried = retried.filter(|test| !test.is_quarantined);
        flaky.extend(retried.map(|test| test.id.clone()));
        Self {
            run,
            broken,
            flaky,
            fail_alone: false,
        }
    }
}

/// Returns the failures of `first` if `again` repeats every one of them.
fn all_repeated(first: &TestRun, again: &TestRun) -> Option<Vec<Broken>> {
    let partners = pairing::partners(&first.tests, &again.tests, None);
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

/// Compares two runs of the same tests.
fn compare(first: TestRun, mut second: TestRun) -> HeadResult {
    let mut flaky = BTreeSet::new();
    let mut not_reached = Vec::new();
    let in_second = pairing::partners(&first.tests, &second.tests, None);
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
    let in_first = pairing::partners(&second.tests, &first.tests, None);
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
