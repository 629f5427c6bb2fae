//! The gate over a selection of the suite, and the audit that checks a selection.

use anyhow::Result;
use gw_junit::Status;
use serde::Serialize;

use crate::decide::gate::{self, Plan};
use crate::decide::runs::Runs;
use crate::decide::verdict::Report;
use crate::targets::Holders;
use crate::test_run::Test;

/// A test that passed among all the others may fail on both sides only because they are left out.
/// That failure would hide a new one, so then `whole` decides.
pub fn decide(runs: &mut impl Runs, plan: &Plan, whole: &Plan) -> Result<Report> {
    let report = gate::decide(runs, plan)?;
    let Some(from_map) = plan
        .from_map
        .as_ref()
        .filter(|from_map| from_map.leaves_tests_out)
    else {
        return Ok(report);
    };
    let Some(test) = report
        .blame
        .pre_existing
        .iter()
        .find(|test| from_map.has_passed(test))
    else {
        return Ok(report);
    };
    let warning = format!(
        "the whole suite ran, because {} passed when it was recorded and now fails at the base too; \
         it may depend on other tests, or the map may be old",
        test.id
    );
    let mut report = gate::decide(runs, whole)?;
    report.warnings.push(warning);
    Ok(report)
}

#[derive(Serialize)]
pub struct Audit {
    /// The ids of the tests that newly fail, and that the scope would have left out.
    pub left_out: Vec<String>,
    /// Whether the scope was the whole suite, so that it could miss nothing.
    pub scope_was_whole: bool,
}

impl Audit {
    /// `report` is of a run of everything, and `targets` are the scope's.
    pub fn of(report: &Report, targets: &[String]) -> Self {
        let new_failures = &report.blame.new;
        let holders = Holders::of(targets);
        let is_unloaded = |test: &Test| test.status == Status::FailedToLoad;
        // A module that does not load fails every file that imports it, and one of them shows that.
        let shows_load_error = new_failures
            .iter()
            .any(|test| is_unloaded(test) && holders.touches(&test.file));
        let is_shown = |test: &Test| holders.holds(test) || (is_unloaded(test) && shows_load_error);
        let left_out = new_failures.iter().filter(|test| !is_shown(test));
        Self {
            scope_was_whole: targets == ["."],
            left_out: left_out.map(|test| test.id.clone()).collect(),
        }
    }
}
