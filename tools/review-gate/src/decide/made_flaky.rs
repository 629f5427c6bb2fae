//! Finds the flaky tests that the change has made so.
//!
//! One failure among passes shows nothing, since the base may fail as seldom. So a test is blamed only
//! if it goes on failing now and then at the head, and never fails in many more runs of the base. With
//! the numbers below, a test that fails every other time is blamed in 96 of 100 such cases. One that is as
//! flaky at the base is blamed in at most 3, whatever its rate.

use anyhow::Result;
use gw_junit::Status;

use crate::decide::confirm::HeadResult;
use crate::decide::pairing;
use crate::decide::runs::Runs;
use crate::plan::TestEdits;
use crate::test_run::Test;
use crate::tests_to_run::TestsToRun;

const TRIES_AT_HEAD: usize = 10;
/// The tries at the head end early if so many have all passed.
const PASSES_TO_TRUST: usize = 5;
const FAILURES_TO_SUSPECT: usize = 2;
const TRIES_AT_BASE: usize = 20;

/// Each test is as it was when it last failed.
pub fn find(
    runs: &mut impl Runs,
    tests: &TestsToRun,
    head: &HeadResult,
    edits: &TestEdits,
) -> Result<Vec<Test>> {
    // The project itself has asked for the retries of a test that the runner calls flaky.
    let flaky = head
        .run
        .tests
        .iter()
        .filter(|test| head.flaky.contains(&test.id));
    let flaky: Vec<Test> = flaky
        .filter(|it| it.status != Status::Flaky)
        .cloned()
        .collect();
    let suspects = failing_often(runs, tests, &flaky)?;
    let (in_new_files, older): (Vec<Test>, _) = suspects
        .into_iter()
        .partition(|test| edits.added.contains(&test.file) && edits.deleted.is_empty());
    Ok([in_new_files, steady_at_base(runs, tests, older, edits)?].concat())
}

fn failing_often(runs: &mut impl Runs, tests: &TestsToRun, flaky: &[Test]) -> Result<Vec<Test>> {
    let Some(alone) = tests.only_these(flaky.iter()).filter(|it| !it.is_empty()) else {
        return Ok(Vec::new());
    };
    let mut failures: Vec<Vec<Test>> = vec![Vec::new(); flaky.len()];
    for done in 0..TRIES_AT_HEAD {
        let is_trusted = done == PASSES_TO_TRUST && failures.iter().all(Vec::is_empty);
        if is_trusted || failures.iter().all(|it| it.len() >= FAILURES_TO_SUSPECT) {
            break;
        }
        let run = runs.head_again(&alone)?;
        for (seen, test) in failures
            .iter_mut()
            .zip(pairing::partners(flaky, &run.tests, None))
        {
            seen.extend(test.filter(|it| it.has_failed()).cloned());
        }
    }
    failures.retain(|seen| seen.len() >= FAILURES_TO_SUSPECT);
    Ok(failures
        .into_iter()
        .filter_map(|mut seen| seen.pop())
        .collect())
}

fn steady_at_base(
    runs: &mut impl Runs,
    tests: &TestsToRun,
    mut suspects: Vec<Test>,
    edits: &TestEdits,
) -> Result<Vec<Test>> {
    for _ in 0..TRIES_AT_BASE {
        let Some(alone) = tests
            .only_these(suspects.iter())
            .filter(|it| !it.is_empty())
        else {
            break;
        };
        let moved_from = Vec::from_iter(edits.deleted.iter().cloned());
        let run = runs.base(&alone.including(&moved_from))?;
        if run.why_broken_off().is_some() {
            return Ok(Vec::new());
        }
        let partners = pairing::partners(&suspects, &run.tests, Some(edits));
        if partners.iter().all(Option::is_none) {
            break;
        }
        let pairs = suspects.iter().zip(partners);
        let steady = pairs.filter(|(_, at_base)| !at_base.is_some_and(Test::has_failed));
        suspects = steady.map(|(test, _)| test.clone()).collect();
    }
    Ok(suspects)
}
