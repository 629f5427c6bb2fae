//! How many tests a plan runs and leaves out, and how long they took when they were recorded.

use gw_impact::{State, Target, Targets, TimedTest};

/// These are known only where the tests are picked one by one, by a map or for a shard.
#[derive(Debug, Default)]
pub struct Shares {
    pub planned: Share,
    /// What a map proves that the change cannot reach.
    pub unreached: Share,
    pub of_other_shards: Share,
    /// The quickest test that passed when it was recorded, and that does not run.
    pub quickest_left_out: Option<Target>,
}

/// A number of test cases, and their recorded time.
#[derive(Debug, Clone, Copy, Default)]
pub struct Share {
    pub tests: usize,
    pub seconds: f64,
}

impl Shares {
    pub fn count<'a>(
        tests: impl Iterator<Item = &'a TimedTest>,
        planned: &Targets,
        is_own: impl Fn(&str) -> bool,
    ) -> Self {
        let mut shares = Self::default();
        let mut quickest: Option<&TimedTest> = None;
        for test in tests {
            if planned.holds(&test.target) {
                shares.planned.add(test);
                continue;
            }
            if is_own(&test.target.file) {
                shares.unreached.add(test);
            } else {
                shares.of_other_shards.add(test);
            }
            if test.state == State::Passed && quickest.is_none_or(|it| test.seconds < it.seconds) {
                quickest = Some(test);
            }
        }
        shares.quickest_left_out = quickest.map(|test| test.target.clone());
        shares
    }

    /// All that does not run on this machine.
    pub fn left_out(&self) -> Share {
        Share {
            tests: self.unreached.tests + self.of_other_shards.tests,
            seconds: self.unreached.seconds + self.of_other_shards.seconds,
        }
    }
}

impl Share {
    fn add(&mut self, test: &TimedTest) {
        self.tests += test.cases as usize;
        self.seconds += test.seconds;
    }

    /// The seconds, to a thousandth.
    pub fn rounded_seconds(self) -> f64 {
        (self.seconds * 1000.0).round() / 1000.0
    }
}
