//! What the timelines of earlier runs have seen.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use gw_python::Fingerprint;
use serde::{Deserialize, Serialize};

use crate::targets::Target;
use crate::timeline::{Timeline, key_of};

/// What a map keeps of its runs' timelines.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct PastTimelines {
    runs: Vec<PastRun>,
    unfollowed: BTreeSet<u64>,
}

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
    runs: usize,
}

impl PastTimelines {
    /// Drops what the `outdated` tests no longer do. A leak that was mended is then news when it comes back.
    pub fn forget(&mut self, outdated: &[Target], timelines: &[Timeline]) {
        let outdated: HashSet<Fingerprint> = outdated.iter().map(key_of).collect();
        let mut now = Seen::default();
        for timeline in timelines {
            now.add_timeline(timeline);
        }
        for PastRun { tests, spans } in &mut self.runs {
            spans.retain(|(piece, turns)| {
                let ended_with_piece = tests.get(turns.clone()).unwrap_or_default();
                let is_still_set = |setter: &Fingerprint| {
                    !outdated.contains(setter) || now.has_ended_with(*setter, *piece)
                };
                let clearers = now.clearers_by_piece.get(piece);
                let is_cleared =
                    clearers.is_some_and(|all| ended_with_piece.iter().any(|it| all.contains(it)));
                ended_with_piece.first().is_some_and(is_still_set) && !is_cleared
            });
        }
        self.runs.retain(|run| !run.spans.is_empty());
    }

    /// An update keeps only what is new, so that the map does not grow with each run.
    pub fn add(&mut self, timelines: &[Timeline]) {
        let mut seen = Seen::default();
        seen.add_past(self);
        for timeline in timelines {
            self.unfollowed.extend(&timeline.unfollowed);
            seen.unfollowed.extend(&timeline.unfollowed);
        }
        for timeline in timelines {
            let keys = timeline.keys();
            let run =
                timeline.as_past_run(|span| !timeline.new_turns(span, &keys, &seen).is_empty());
            if !run.spans.is_empty() {
                self.runs.push(run);
            }
        }
    }
}

impl Seen {
    pub fn add_past(&mut self, past: &PastTimelines) {
        self.unfollowed.extend(&past.unfollowed);
        for run in &past.runs {
            self.add_run(run);
        }
    }

    pub fn add_timeline(&mut self, timeline: &Timeline) {
        self.unfollowed.extend(&timeline.unfollowed);
        self.add_run(&timeline.as_past_run(|_| true));
    }

    fn add_run(&mut self, run: &PastRun) {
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
