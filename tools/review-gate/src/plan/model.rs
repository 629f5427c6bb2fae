//! The plan itself.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use gw_impact::{Split, Target, Targets};

use crate::plan::basis::{Basis, WhyWhole};
use crate::plan::router::Routes;
use crate::plan::shares::Shares;
use crate::tests_to_run::TestsToRun;

/// What this machine is to run. The fields are private, so no command can alter a plan.
#[derive(Debug)]
pub struct Plan {
    pub(super) tests: TestsToRun,
    pub(super) basis: Basis,
    pub(super) targets: Vec<String>,
    pub(super) routes: Routes,
    pub(super) shares: Option<Shares>,
    pub(super) expected: BTreeMap<Target, Expectation>,
    pub(super) absent: Option<Absent>,
    pub(super) audited: Option<Audited>,
    pub(super) split: Option<Split>,
    /// The part of a map's suite that the user has asked for after `--`.
    pub(super) asked_for: Option<Targets>,
    pub(super) test_edits: TestEdits,
    pub(super) nothing_changed: bool,
}

/// What is known beforehand of one test function.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Expectation {
    /// It passed when it was recorded. It must run, unless it has been removed since.
    Passed,
    /// pytest has just collected it here, so it must run.
    Collected,
}

/// Something that should run, and that the checkout lacks. There can then be no verdict.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Absent {
    Target(String),
    /// A test file that a sparse checkout or an empty submodule leaves out.
    NotCheckedOut(String),
}

/// What would have run, were this no audit.
#[derive(Debug)]
pub struct Audited {
    pub tests: TestsToRun,
    pub why_whole: Option<WhyWhole>,
}

/// What the change does to the tests' own files.
#[derive(Debug, Default)]
pub struct TestEdits {
    /// The base runs these whole, to show which of their tests have stopped running.
    pub to_compare: Vec<String>,
    pub added: HashSet<String>,
    pub deleted: HashSet<String>,
    /// Every changed test file and `conftest.py`. An edit there can be meant to skip a test.
    pub edited: HashSet<String>,
}

impl Plan {
    pub fn tests(&self) -> &TestsToRun {
        &self.tests
    }

    pub fn basis(&self) -> &Basis {
        &self.basis
    }

    /// The files, folders, node ids and pinned words that the output lists.
    pub fn targets(&self) -> &[String] {
        &self.targets
    }

    pub fn routes(&self) -> &Routes {
        &self.routes
    }

    pub fn shares(&self) -> Option<&Shares> {
        self.shares.as_ref()
    }

    /// Whether a map, or another shard, answers for tests that do not run here.
    pub fn leaves_tests_out(&self) -> bool {
        self.shares().is_some_and(|it| it.left_out().tests > 0)
    }

    /// Whether a map vouches for tests that do not run.
    pub fn is_selection(&self) -> bool {
        self.basis == Basis::Maps && self.leaves_tests_out()
    }

    pub fn is_asked_for(&self, test: &Target) -> bool {
        self.asked_for.as_ref().is_none_or(|part| part.holds(test))
    }

    pub fn expected(&self) -> &BTreeMap<Target, Expectation> {
        &self.expected
    }

    pub fn absent(&self) -> Option<&Absent> {
        self.absent.as_ref()
    }

    pub fn audited(&self) -> Option<&Audited> {
        self.audited.as_ref()
    }

    pub fn is_of_another_shard(&self, file: &str) -> bool {
        self.split.as_ref().is_some_and(|split| !split.owns(file))
    }

    pub fn test_edits(&self) -> &TestEdits {
        &self.test_edits
    }

    pub fn nothing_changed(&self) -> bool {
        self.nothing_changed
    }
}

impl fmt::Display for Absent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Target(target) => write!(
                f,
                "the target {target} does not exist; correct the routing or the scope"
            ),
            Self::NotCheckedOut(file) => write!(
                f,
                "{file} should run, and is not checked out; \
                 widen the sparse checkout, or run `git submodule update --init`"
            ),
        }
    }
}
