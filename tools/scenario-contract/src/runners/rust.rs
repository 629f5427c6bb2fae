//! The `cucumber` crate.

mod misreads;

use std::path::{Path, PathBuf};

use gw_findings::Severity;

use super::profile::{Loaded, Places, Rules, existing};
use crate::gherkin::Dialect;

pub(super) static RULES: Rules = Rules {
    name: "the Rust runner",
    dialect: Dialect::CUCUMBER,
    byte_order_mark: Some(Severity::Warning),
    several_matches: Some(Severity::Error),
    prefers_own_keyword: false,
    find,
    load: |_, files| Loaded::of_files(files),
    check_document: misreads::problems,
    check_definition: |_, _| None,
};

/// The crate's book keeps the features in `tests/features`, and the steps in a test beside them.
fn find(_: &[PathBuf]) -> Option<Places> {
    let features = existing(&["tests/features", "features"]);
    (Path::new("Cargo.toml").exists() && !features.is_empty()).then(|| Places {
        are_steps_named: false,
        features,
        steps: existing(&["tests"]),
    })
}
