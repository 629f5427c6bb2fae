//! The tests that pass only after earlier ones, which they therefore bring along.

use crate::map::{Prerequisites, TestMap};
use crate::reason::Reason;
use crate::targets::Targets;

impl TestMap {
    /// Adds to `targets` all that they need. Reading a map checks that each such test exists.
    pub(crate) fn bring_along(&self, targets: &mut Targets, gone: &Targets) {
        let target = |index: u32| self.target_of(&self.tests[index as usize]);
        let mut waiting: Vec<&Prerequisites> = self.prerequisites.iter().rev().collect();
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
