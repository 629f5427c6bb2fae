//! The tests that pass, or fail, only after earlier ones, which they therefore bring along.

use std::collections::HashSet;

use crate::map::{Prerequisites, TestMap};
use crate::reason::Reason;
use crate::targets::{State, Target, Targets};

impl TestMap {
    /// The tests that failed when they were recorded, and that can run ahead of all others.
    pub fn failures_without_prerequisites(&self) -> Vec<Target> {
        let with_needs: HashSet<u32> = self.prerequisites.iter().map(|it| it.test).collect();
        let mut failures = Vec::new();
        for (index, test) in (0..).zip(&self.tests) {
            if test.state == State::Failed && !with_needs.contains(&index) {
                failures.push(self.target_of(test));
            }
        }
        failures
    }

    /// Adds to `targets` all that they need. Reading a map checks that each such test exists.
    pub(crate) fn bring_along(
        &self,
        targets: &mut Targets,
        gone: &Targets,
        for_failures_too: bool,
    ) {
        let target = |index: u32| self.target_of(&self.tests[index as usize]);
        let mut waiting: Vec<&Prerequisites> = self.prerequisites.iter().rev().collect();
        if !for_failures_too {
            waiting.retain(|entry| self.tests[entry.test as usize].state != State::Failed);
        }
        loop {
            let before = waiting.len();
            waiting.retain(|entry| {
                let test = target(entry.test);
                if !targets.holds(&test) {
                    return true;
                }
                let reason = Reason::NeededBy(test.to_string().into());
                for earlier in entry.earlier.iter().map(|index| target(*index)) {
                    if !gone.holds(&earlier) {
                        targets.add(earlier, &reason);
                    }
                }
                false
            });
            if waiting.len() == before {
                return;
            }
        }
    }
}
