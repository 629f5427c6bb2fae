//! The work that the gate asks for.

use std::collections::HashSet;

use anyhow::Result;
use gw_impact::Target;

use crate::plan::Widening;
use crate::test_run::TestRun;
use crate::tests_to_run::TestsToRun;

pub trait Runs {
    fn head(&mut self, tests: &TestsToRun) -> Result<TestRun>;

    /// The tests that can see what this run of a selection has left behind, if it lacks any of them.
    fn widening(&mut self, tests: &TestsToRun, run: &TestRun) -> Result<Option<Widening>>;

    /// Runs tests at the head once more, to see whether a failure or a skip comes back.
    fn head_again(&mut self, tests: &TestsToRun) -> Result<TestRun>;

    /// Runs those of the tests that the base has, now.
    fn base(&mut self, tests: &TestsToRun) -> Result<TestRun>;

    /// Collects the tests at the base, with every ignored file that they may need, and runs none.
    fn base_collection(&mut self, tests: &TestsToRun) -> Result<TestRun>;

    /// How many times the test command starts pytest if nothing fails. `None` stands for once.
    fn sessions_of_command(&mut self) -> Result<Option<usize>>;

    /// An earlier run at the base of just these tests, if one is stored.
    fn stored_base(&mut self, tests: &TestsToRun) -> Option<TestRun>;

    /// What these tests did in an earlier run at the base, if a stored run holds them.
    fn stored_base_holding(&mut self, tests: &TestsToRun) -> Option<TestRun>;

    /// The ids that failed at the base by reports that do not say why, such as Spec Kitty's.
    fn reported_base_failures(&mut self) -> HashSet<String>;

    /// Says why a failure in this run of the base would prove nothing about the base itself.
    fn why_unfair(&mut self, base: &TestRun) -> Option<String>;

    /// Names a guarded import at the head that asks for a name which the change has removed.
    fn swallowed_import(&mut self) -> Option<String>;

    /// Whether the head's source still has this test's `def`.
    fn is_still_defined(&mut self, test: &Target) -> bool;

    /// If the change pins other packages, the first of the `skipped` tests that nothing shows to
    /// have been skipped with the old ones too, and the file of those pins.
    fn first_skip_that_pins_may_cause(
        &mut self,
        skipped: Vec<Target>,
        base: &TestRun,
    ) -> Option<(Target, String)>;

    /// Those of the `skipped` tests that the base may run. A map shows that it skips the others too.
    fn may_run_at_base(&mut self, skipped: Vec<Target>) -> Result<Vec<Target>>;

    /// Those of the recorded `tests` that a commit between the map and the base has reached.
    fn reached_before_the_base<'t>(&mut self, tests: &[&'t Target]) -> Result<Vec<&'t Target>>;
}
