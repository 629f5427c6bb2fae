//! The audit, which checks a plan against a run of everything.

use gw_junit::Status;
use serde::Serialize;

use crate::plan::{Audited, WhyWhole};
use crate::test_run::Test;
use crate::tests_to_run::Membership;

#[derive(Serialize)]
pub struct Audit {
    /// The ids of the tests that newly fail, and that the scope would have left out.
    pub left_out: Vec<String>,
    /// Whether the scope was the whole suite, so that it could miss nothing.
    pub scope_was_whole: bool,
    #[serde(skip)]
    pub why_whole: Option<WhyWhole>,
}

impl Audit {
    pub fn of(audited: &Audited, new_failures: &[Test]) -> Self {
        let scope = Membership::of(&audited.tests);
        let is_unloaded = |test: &Test| test.status == Status::FailedToLoad;
        // A module that does not load fails every file that imports it, and one of them shows that.
        let shows_load_error = new_failures
            .iter()
            .any(|test| is_unloaded(test) && scope.has_any_of_file(&test.file));
        let is_shown = |test: &Test| {
            audited.why_whole.is_some()
                || scope.has_test(test)
                || (is_unloaded(test) && shows_load_error)
        };
        let left_out = new_failures.iter().filter(|test| !is_shown(test));
        Self {
            scope_was_whole: audited.why_whole.is_some(),
            why_whole: audited.why_whole.clone(),
            left_out: left_out.map(|test| test.id.clone()).collect(),
        }
    }
}
