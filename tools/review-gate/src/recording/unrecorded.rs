//! Keeps the recorder from changing a verdict. A test can fail for being watched, as one that times
//! itself or counts its frames does.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use gw_impact::{Reason, Targets};

use crate::decide::cause::Cause;
use crate::runner::Purpose;
use crate::sides::HeadSide;
use crate::test_run::{Test, TestRun};
use crate::tests_to_run::{Arguments, TestsToRun};

/// Returns a run without the recorder, if that is the one to judge by.
///
/// The failed tests run again first with only their own files, which is quick. One that does not fail
/// there in the same way may have failed for what another test left behind, and only a run of the
/// same tests can tell.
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
    let files = Arguments::of_paths(failed.files().map(String::from).collect());
    let in_own_files = TestsToRun::Arguments(files).only(failed);
    let alone = head.run_for(Purpose::Confirm, label, &in_own_files)?;
    // An id starts at pytest's rootdir, which can depend on the files that it is given.
    let by_place = alone.failed_tests().map(|it| ((&it.file, &it.name), it));
    let failed_alone: HashMap<_, _> = by_place.collect();
    let fails_again = |test: &Test| {
        let again = failed_alone.get(&(&test.file, &test.name));
        again.is_some_and(|it| !Cause::seen_twice(&test.failures, &it.failures).is_empty())
    };
    if alone.cut_short.is_some() || recorded.failed_tests().all(fails_again) {
        return Ok(None);
    }
    let label = "testing without the recorder";
    let purpose = Purpose::Unrecorded {
        junit_copy,
        takes_snapshots: false,
    };
    Ok(Some(head.run_for(purpose, label, tests)?).filter(TestRun::has_ended_in_order))
}
