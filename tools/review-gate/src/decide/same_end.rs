//! Runs a selection, and widens it until it leaves nothing behind that a test outside it can see.

use anyhow::Result;

use crate::decide::runs::Runs;
use crate::plan::{Expectation, Plan, Widening};
use crate::test_run::TestRun;
use crate::tests_to_run::TestsToRun;

pub struct FirstRun {
    pub tests: TestsToRun,
    pub run: TestRun,
    /// Each says why more tests ran than were planned.
    pub warnings: Vec<String>,
}

pub fn run(runs: &mut impl Runs, plan: &Plan, tests: &TestsToRun) -> Result<FirstRun> {
    let mut first = FirstRun {
        tests: tests.clone(),
        run: runs.head(tests)?,
        warnings: Vec::new(),
    };
    while plan.is_selection() && first.tests.picked().is_some() {
        let widening = match newly_skipped(plan, &first.run) {
            Some(why) => Some(Widening::to_whole_suite(tests, why)),
            None => runs.widening(&first.tests, &first.run)?,
        };
        let Some(widening) = widening else {
            break;
        };
        let Widening { tests, why, .. } = widening.following(first.warnings.len());
        first.tests = tests;
        first.warnings.push(match first.tests.picked() {
            Some(_) => format!("more tests ran, because {why}"),
            None => format!("the whole suite ran, because {why}"),
        });
        first.run = runs.head(&first.tests)?;
    }
    Ok(first)
}

/// Such a test no longer does what later tests may need it to do, such as putting something back.
fn newly_skipped(plan: &Plan, run: &TestRun) -> Option<String> {
    let mut skipped = run.tests.iter().filter(|test| test.was_skipped());
    let test = skipped.find(|test| {
        let expectation = test.target().and_then(|it| plan.expected().get(&it));
        expectation == Some(&Expectation::Passed)
    })?;
    Some(format!(
        "{} passed when it was recorded, and is skipped now",
        test.id
    ))
}
