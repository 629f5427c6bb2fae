//! Says with which pieces each test has started and ended, in some runs.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use gw_python::Fingerprint;
use serde::{Deserialize, Serialize};

use crate::targets::Target;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct PastRun {
    /// The test of each turn.
    pub tests: Vec<Fingerprint>,
    /// Each piece comes with the turns at whose end it was there.
    pub spans: Vec<(u64, Range<usize>)>,
}

/// Answers for several runs what they have seen.
#[derive(Default)]
pub(crate) struct Seen {
    /// In these two, turns come with the number of their run, and in the order of time.
    turns_by_test: HashMap<Fingerprint, Vec<(usize, usize)>>,
    pub(super) spans_by_piece: HashMap<u64, Vec<(usize, Range<usize>)>>,
    pub(super) clearers_by_piece: HashMap<u64, HashSet<Fingerprint>>,
    pub(super) unfollowed: HashSet<u64>,
    pub(super) busy_homes: HashSet<u64>,
    runs: usize,
}

pub(super) fn key_of(test: &Target) -> Fingerprint {
    Fingerprint::of(test.to_string().as_bytes())
}

impl Seen {
    pub(super) fn add_run(&mut self, run: &PastRun) {
        for (turn, test) in run.tests.iter().enumerate() {
            let turns = self.turns_by_test.entry(*test).or_default();
            turns.push((self.runs, turn));
        }
        for (piece, turns) in &run.spans {
            let spans = self.spans_by_piece.entry(*piece).or_default();
            spans.push((self.runs, turns.clone()));
            if let Some(clearer) = run.tests.get(turns.end) {
                self.clearers_by_piece
                    .entry(*piece)
                    .or_default()
                    .insert(*clearer);
            }
        }
        self.runs += 1;
    }

    pub(super) fn has_ended_with(&self, test: Fingerprint, piece: u64) -> bool {
        let mut turns = self.turns_by_test.get(&test).into_iter().flatten();
        turns.any(|(run, turn)| self.was_there_after(*run, *turn, piece))
    }

    pub(super) fn has_started_with(&self, test: Fingerprint, piece: u64) -> bool {
        let mut turns = self.turns_by_test.get(&test).into_iter().flatten();
        turns.any(|(run, turn)| *turn > 0 && self.was_there_after(*run, turn - 1, piece))
    }

    fn was_there_after(&self, run: usize, turn: usize, piece: u64) -> bool {
        let Some(spans) = self.spans_by_piece.get(&piece) else {
            return false;
        };
        let begun =
            spans.partition_point(|(its_run, turns)| (*its_run, turns.start) <= (run, turn));
        let latest = spans[..begun].last();
        latest.is_some_and(|(its_run, turns)| *its_run == run && turn < turns.end)
    }
}
