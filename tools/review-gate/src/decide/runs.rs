//! The work that the gate asks for.

use std::collections::HashSet;

use anyhow::Result;

use crate::test_run::TestRun;

pub trait Runs {
    /// Runs the targets at the head.
    fn head(&mut self, targets: &[String]) -> Result<TestRun>;

    /// Runs targets at the head once more, to see whether a failure comes back.
    fn head_again(&mut self, targets: &[String]) -> Result<TestRun>;

    /// Runs those of the targets that the base has, now.
    fn base(&mut self, targets: &[String]) -> Result<TestRun>;

    /// An earlier run at the base of just these targets, if one is stored.
    fn stored_base(&mut self, targets: &[String]) -> Option<TestRun>;

    /// The tests that an earlier run at the base had in these files, if a stored run holds them.
    fn stored_base_holding(&mut self, files: &[String]) -> Option<TestRun>;

    /// The ids that failed at the base by reports that do not say why, such as Spec Kitty's.
    fn reported_base_failures(&mut self) -> HashSet<String>;

    /// Says why a failure in this run of the base would prove nothing about the base itself.
    fn why_unfair(&mut self, base: &TestRun) -> Option<String>;
}
