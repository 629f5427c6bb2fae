//! Why a run that has no new failure may still have no verdict.

use std::fmt;

use gw_impact::Target;

use crate::test_run::Skip;

/// The first test that did not run, for no reason that the change gives.
#[derive(Debug)]
pub enum Unaccounted {
    NeverRan(Target),
    /// Tests are skipped or gone, and this module of the project no longer loads.
    BrokenImport(String),
    /// Tests are gone, and this guarded import asks for a name that the change has removed.
    SwallowedImport(String),
    /// The test is still written down, in a file that has not changed.
    NoLongerCollected(Target),
    /// The test skips on a failed import, and the change edits this file of pins.
    MayLackPackage {
        test: Target,
        pins: String,
    },
    NowSkipped {
        id: String,
        skip: Skip,
    },
}

impl fmt::Display for Unaccounted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BrokenImport(module) => write!(
                f,
                "{module} fails to import, and tests are skipped or no longer collected; \
                 import it by hand to see why"
            ),
            Self::SwallowedImport(import) => write!(
                f,
                "the import of {import} no longer finds that name, and tests are no longer \
                 collected; mend that import, or delete it with its tests"
            ),
            Self::NoLongerCollected(test) => write!(
                f,
                "{test} passes at the base and is no longer collected, although its file has not \
                 changed; check the conditions around it, or delete it"
            ),
            Self::MayLackPackage { test, pins } => write!(
                f,
                "{test} is skipped because an import fails, {pins} pins other packages, and the base \
                 ran with the head's; give it its own with --setup-command and --test-command, or \
                 use a test map of the base"
            ),
            Self::NeverRan(test) => write!(
                f,
                "{test} was planned and did not run, and nothing shows that it was removed; \
                 check that pytest collects it here, or run `review-gate record --refresh`"
            ),
            Self::NowSkipped {
                id,
                skip: Skip::FailedImport,
            } => write!(
                f,
                "{id} used to pass, and is now skipped because an import fails; mend that import"
            ),
            Self::NowSkipped { id, .. } => write!(
                f,
                "{id} passes at the base and is now skipped, although its file has not changed; \
                 `pytest -rs` shows why"
            ),
        }
    }
}
