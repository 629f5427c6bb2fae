//! Keeps the recorder from changing a verdict. A test can fail for being watched, as one that times
//! itself or counts its frames does.

use std::path::Path;

use anyhow::Result;
use gw_impact::{Reason, Targets};

use crate::runner::Purpose;
use crate::sides::HeadSide;
use crate::test_run::{Test, TestRun};
use crate::tests_to_run::TestsToRun;

/// Returns a run without the recorder, if that is the one to judge by.
///
/// The failed tests run again on their own first, which is quick. One that passes there may also have
/// failed for what an earlier test left behind, and only a run of the same tests can tell.
pub fn run_if_in_doubt(
    head: &HeadSide<'_>,
    tests: &TestsToRun,
    recorded: &TestRun,
    junit_copy: Option<&Path>,
) -> Result<Option<TestRun>> {
    let failed = Targets::all_for(
        recorded.failed_tests().filter_map(Test::target),
        &Reason::InQuestion,
    );
    if failed.is_empty() {
        return Ok(None);
    }
    let label = "trying the failures without the recorder";
    let alone = head.run_for(Purpose::Confirm, label, &tests.only(failed))?;
    let fails_again = |test: &Test| alone.failed_tests().any(|again| again.id == test.id);
    if alone.cut_short.is_some() || recorded.failed_tests().all(fails_again) {
        return Ok(None);
    }
    let label = "testing without the recorder";
    let run = head.run_for(Purpose::Unrecorded { junit_copy }, label, tests)?;
    Ok(Some(run).filter(|run| run.cut_short.is_none()))
}
