//! All that a plan is made from.

use std::collections::BTreeSet;

use anyhow::Result;
use gw_impact::{Split, Target};

use crate::changed::ChangedFile;
use crate::plan::basis::WhyWhole;
use crate::plan::findings::MapFindings;
use crate::plan::router::Router;
use crate::scope_source::Source;
use crate::tests_to_run::TestsToRun;

pub struct Facts<'a> {
    pub grounds: Grounds<'a>,
    pub changed: &'a [ChangedFile],
    pub whole_suite: &'a WholeSuite,
    /// Whether the test command has a `{targets}`.
    pub takes_targets: bool,
    /// An audit runs everything, and checks what would have run otherwise.
    pub is_audit: bool,
    pub split: Option<&'a Split>,
    /// The test files that a collection has just failed to load, if the plan is to say so.
    pub not_loading: &'a [String],
}

/// What the tests are to be chosen by.
pub enum Grounds<'a> {
    Pinned(&'a PinnedScope),
    Maps(&'a MapFindings),
    Routing(Routing<'a>),
    None(WhyWhole),
}

/// A scope that the user wrote.
pub struct PinnedScope {
    /// This is `Frontmatter` or `Config`.
    pub source: Source,
    pub words: Vec<String>,
}

pub struct Routing<'a> {
    pub router: Router<'a>,
    /// Says why the change is not known, if it is not.
    pub unresolved: Option<String>,
    /// Spec Kitty gives a list of paths the routing's own targets, even in doubt. That is kept where
    /// they hold all of these files, which must then be known to be the only tests.
    pub only_tests: Option<BTreeSet<String>>,
}

/// Where the test command looks for tests when it is given no target.
#[derive(Default)]
pub struct WholeSuite {
    /// These are paths from the root.
    pub paths: Vec<String>,
    /// Whether the user named them after `--`.
    pub is_bounded: bool,
}

/// What only the head's checkout can tell, and the plan seldom needs.
pub trait Checkout {
    /// Whether a target's file or folder exists. `path` is from the root.
    fn has(&self, path: &str) -> bool;

    fn is_folder(&self, path: &str) -> bool;

    /// The tests that pytest collects, with one entry for each case. A file or folder that is skipped
    /// or does not load counts as one. Returns `None` if the whole suite does not load.
    fn collect(&self, tests: &TestsToRun) -> Result<Option<Vec<Target>>>;
}
