//! The part of a suite that runs whatever changes, which is all that a user can mend about a map.

use std::collections::BTreeMap;

use anyhow::Result;
use gw_impact::{NamedTests, Needs, Reason, State, TestMap, TimedTest};
use serde::Serialize;

/// The chain to a test is looked up for this many of the slowest. The rest go by their reason alone.
const MAX_CHAINS: usize = 200;

#[derive(Default, Serialize)]
pub struct AlwaysRun {
    /// The part of the recorded time, from 0 to 1.
    pub share: f64,
    /// The costliest comes first.
    pub causes: Vec<Cause>,
}

#[derive(Serialize)]
pub struct Cause {
    pub reason: String,
    pub tests: usize,
    pub share: f64,
}

impl AlwaysRun {
    /// `configured` are the tests of the config's `always_run`.
    pub fn of(map: &TestMap, configured: &NamedTests) -> Result<Self> {
        let needs = Needs {
            always: Some(configured),
            ..Needs::estimate()
        };
        let selection = map.select(&[], needs)?;
        let mut tests: Vec<TimedTest> = map.timed_tests().collect();
        // The tests of other shards have no time here.
        tests.retain(|test| test.state != State::NotRecorded || test.seconds > 0.0);
        tests.sort_by(|one, other| other.seconds.total_cmp(&one.seconds));
        let total = tests.iter().map(|test| test.seconds).sum::<f64>();

        let mut by_reason: BTreeMap<String, Cause> = BTreeMap::new();
        let mut chains = 0;
        for test in &tests {
            let reason = match (
                selection.whole_because(),
                selection.targets.reason_for(&test.target),
            ) {
                (Some(why), _) => why.to_string(),
                (None, Some(reason @ Reason::Unobserved(_))) if chains < MAX_CHAINS => {
                    chains += 1;
                    match map.chain_to(&test.target, &selection.reach)?.as_slice() {
                        // The step after the cause is a fixture or a module that many tests share.
                        [_, shared, _, ..] => format!("{reason}, in {shared}"),
                        _ => reason.to_string(),
                    }
                }
                (None, Some(reason)) => reason.to_string(),
                (None, None) => continue,
            };
            let cause = by_reason.entry(reason.clone()).or_insert(Cause {
                reason,
                tests: 0,
                share: 0.0,
            });
            cause.tests += test.cases as usize;
            cause.share += test.seconds / total.max(f64::MIN_POSITIVE);
        }
        let mut causes: Vec<Cause> = by_reason.into_values().collect();
        causes.sort_by(|one, other| other.share.total_cmp(&one.share));
        Ok(Self {
            share: causes.iter().fold(0.0, |sum, cause| sum + cause.share),
            causes,
        })
    }
}
