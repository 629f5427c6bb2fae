//! From which test to which each piece of state was in memory, and which tests have never run with one.
//!
//! A piece of state is a hash of a fact about the project's memory, such as "this table has that key".
//! A test's turn is its number among those that have run.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use gw_python::Fingerprint;
use serde::{Deserialize, Serialize};

use crate::memory::Place;
use crate::targets::{Target, Targets};

/// Finding the readers of a state takes a walk through the map. Beyond this many, neighbours share one.
const MAX_NEW_STATES: usize = 32;

/// What one process of pytest reports.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Timeline {
    /// All that were collected, in the order of a whole run.
    tests: Vec<Target>,
    /// For each turn, the position of its test among those.
    turns: Vec<usize>,
    groups: Vec<Group>,
    /// The ways to the counters and to the tables that are too large to follow.
    unfollowed: Vec<u64>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Group {
    /// The slots that lead to these pieces. A run of the whole suite leaves them out.
    slots: Vec<(Place, String)>,
    spans: Vec<Span>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Span {
    piece: u64,
    /// The ways to all that holds the piece.
    within: Vec<u64>,
    set_by: usize,
    cleared_by: Option<usize>,
}

/// What a map keeps of its runs' timelines.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct PastTimelines {
    runs: Vec<PastRun>,
    unfollowed: BTreeSet<u64>,
}

#[derive(Debug, Serialize, Deserialize)]
struct PastRun {
    /// The test of each turn.
    tests: Vec<Fingerprint>,
    /// Each piece comes with the turns at whose end it was there.
    spans: Vec<(u64, Range<usize>)>,
}

/// Answers for several runs what they have seen.
#[derive(Default)]
pub(crate) struct Seen {
    /// In these two, turns come with the number of their run, and in the order of time.
    turns_by_test: HashMap<Fingerprint, Vec<(usize, usize)>>,
    spans_by_piece: HashMap<u64, Vec<(usize, Range<usize>)>>,
    unfollowed: HashSet<u64>,
    runs: usize,
}

/// State that a test has left for the first time.
pub(crate) struct NewState<'a> {
    pub slots: Vec<(&'a Place, &'a str)>,
    /// The tests that a whole run would give it to, and that have never started with it.
    pub exposed: &'a [Target],
}

/// The positions of the tests that are exposed to a piece of one group. Those that end alike sort together.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Exposure {
    end: usize,
    start: usize,
    group: usize,
}

fn key_of(test: &Target) -> Fingerprint {
    Fingerprint::of(test.to_string().as_bytes())
}

impl Timeline {
    /// The position of a turn's test. A turn that a crash has cut short has none.
    fn position_of(&self, turn: usize) -> Option<usize> {
        let position = self.turns.get(turn).copied();
        position.filter(|it| *it < self.tests.len())
    }

    fn as_past_run(&self, is_kept: impl Fn(&Span) -> bool) -> PastRun {
        let tests = self.turns.iter().filter_map(|it| self.tests.get(*it));
        let spans = self.groups.iter().flat_map(|group| &group.spans);
        let turns_of = |span: &Span| span.set_by..span.cleared_by.unwrap_or(self.turns.len());
        PastRun {
            tests: tests.map(key_of).collect(),
            spans: spans
                .filter(|span| is_kept(span))
                .map(|span| (span.piece, turns_of(span)))
                .collect(),
        }
    }

    /// Whether none of those runs has seen this span's test end with its piece there.
    fn is_new(&self, span: &Span, seen: &Seen) -> bool {
        let is_followed = !span.within.iter().any(|it| seen.unfollowed.contains(it));
        let setter = self.position_of(span.set_by).map(|it| &self.tests[it]);
        is_followed && setter.is_some_and(|test| !seen.has_ended_with(key_of(test), span.piece))
    }

    /// `picked` are the tests of the selection that has given this timeline.
    pub(crate) fn new_state(&self, seen: &Seen, picked: &Targets) -> Vec<NewState<'_>> {
        let is_left_out: Vec<bool> = self.tests.iter().map(|it| !picked.holds(it)).collect();
        let keys: Vec<Fingerprint> = self.tests.iter().map(key_of).collect();
        let mut exposures = BTreeSet::new();
        for (number, group) in self.groups.iter().enumerate() {
            for span in group.spans.iter().filter(|span| self.is_new(span, seen)) {
                let mut later = self.positions_with(span);
                // From the first test that has started with the piece, the recorded run shows what comes of it.
                if seen.spans_by_piece.contains_key(&span.piece) {
                    let knows_piece = |at: &usize| {
                        is_left_out[*at] && seen.has_started_with(keys[*at], span.piece)
                    };
                    later.end = later.clone().find(knows_piece).unwrap_or(later.end);
                }
                if later.clone().any(|at| is_left_out[at]) {
                    exposures.insert(Exposure {
                        end: later.end,
                        start: later.start,
                        group: number,
                    });
                }
            }
        }

        let exposures = Vec::from_iter(exposures);
        let batches = exposures.chunks(exposures.len().div_ceil(MAX_NEW_STATES).max(1));
        batches.map(|batch| self.state_of(batch)).collect()
    }

    fn state_of(&self, batch: &[Exposure]) -> NewState<'_> {
        let start = batch.iter().map(|it| it.start).min().unwrap_or(0);
        let end = batch.iter().map(|it| it.end).max().unwrap_or(0);
        let slots = batch.iter().flat_map(|it| &self.groups[it.group].slots);
        let slots: BTreeSet<_> = slots.map(|(place, name)| (place, name.as_str())).collect();
        NewState {
            slots: slots.into_iter().collect(),
            exposed: &self.tests[start..end],
        }
    }

    /// The positions of the tests that would start with this span's piece in a whole run.
    fn positions_with(&self, span: &Span) -> Range<usize> {
        let after = |turn: usize| Some(self.position_of(turn)? + 1);
        let start = after(span.set_by).unwrap_or(0);
        // At the desk, a test that has failed runs before its place in the order.
        let end = span.cleared_by.and_then(after).filter(|it| *it >= start);
        start..end.unwrap_or(self.tests.len())
    }
}

impl PastTimelines {
    /// An update keeps only what is new, so that the map does not grow with each run.
    pub fn add(&mut self, timelines: &[Timeline]) {
        let mut seen = Seen::default();
        seen.add_past(self);
        for timeline in timelines {
            self.unfollowed.extend(&timeline.unfollowed);
            seen.unfollowed.extend(&timeline.unfollowed);
        }
        for timeline in timelines {
            let run = timeline.as_past_run(|span| timeline.is_new(span, &seen));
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
        }
        self.runs += 1;
    }

    fn has_ended_with(&self, test: Fingerprint, piece: u64) -> bool {
        let mut turns = self.turns_by_test.get(&test).into_iter().flatten();
        turns.any(|(run, turn)| self.was_there_after(*run, *turn, piece))
    }

    fn has_started_with(&self, test: Fingerprint, piece: u64) -> bool {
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
