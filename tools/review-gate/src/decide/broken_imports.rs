//! A guard such as `except ImportError` can turn a broken module into tests that are skipped, or that
//! are not even collected. No test fails then, so this looks at the imports themselves.

use std::collections::HashMap;

use anyhow::Result;
use gw_impact::Target;

use crate::decide::runs::Runs;
use crate::decide::unaccounted::Unaccounted;
use crate::test_run::{Test, TestRun};
use crate::tests_to_run::TestsToRun;

/// The first import of the project's own that the change has broken, if that may have cost a test.
/// `head` is a run of `tests`.
pub fn first(
    runs: &mut impl Runs,
    tests: &TestsToRun,
    head: &TestRun,
) -> Result<Option<Unaccounted>> {
    let swallowed = runs.swallowed_import();
    if swallowed.is_none() && head.failed_imports().next().is_none() {
        return Ok(None);
    }
    let base = runs.base_collection(tests)?;
    let has_lost_cases = has_lost_cases(&base, head);
    if has_lost_cases && let Some(import) = swallowed {
        return Ok(Some(Unaccounted::SwallowedImport(import)));
    }
    if !has_lost_cases && !head.tests.iter().any(Test::was_skipped) {
        return Ok(None);
    }
    // A base that cannot be collected does not show that the module failed before, too.
    let is_silent = base.why_broken_off().is_some();
    let has_loaded = |module: &String| {
        base.usage
            .as_ref()
            .is_some_and(|it| it.loaded.contains(module))
    };
    let mut failed = head.failed_imports();
    Ok(failed
        .find(|module| is_silent || has_loaded(module))
        .cloned()
        .map(Unaccounted::BrokenImport))
}

fn has_lost_cases(base: &TestRun, head: &TestRun) -> bool {
    let mut cases: HashMap<Target, isize> = HashMap::new();
    for test in &base.observed.collected {
        *cases.entry(test.clone()).or_default() += 1;
    }
    for test in head.tests.iter().filter_map(Test::target) {
        *cases.entry(test).or_default() -= 1;
    }
    cases.values().any(|more_at_base| *more_at_base > 0)
}
