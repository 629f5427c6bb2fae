//! The timeline of one run, and the tests that its new pieces expose.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use gw_python::Fingerprint;
use serde::Deserialize;

use crate::memory::Place;
use crate::targets::{Target, Targets};
use crate::timeline::seen::{PastRun, Seen, key_of};

/// Finding the readers of a state takes a walk through the map. Beyond this many, neighbours share one.
const MAX_NEW_STATES: usize = 32;
/// A home that more tests than this have cleared is taken for a cache.
const MAX_CLEARERS: usize = 5;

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
    pub(super) unfollowed: Vec<u64>,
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
pub(super) struct Span {
    piece: u64,
    /// The ways to all that holds the piece.
    within: Vec<u64>,
    /// The way to the value that the piece replaces, or else to the table that has gained it.
    home: u64,
    set_by: usize,
    cleared_by: Option<usize>,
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

impl Timeline {
    pub(crate) fn add_to(&self, seen: &mut Seen) {
        seen.unfollowed.extend(&self.unfollowed);
        seen.add_run(&self.as_past_run(|_| true));
    }

    /// The position of a turn's test. A turn that a crash has cut short has none.
    fn position_of(&self, turn: usize) -> Option<usize> {
        let position = self.turns.get(turn).copied();
        position.filter(|it| *it < self.tests.len())
    }

    pub(super) fn as_past_run(&self, is_kept: impl Fn(&Span) -> bool) -> PastRun {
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

    /// The turns of the tests that end with this span's piece there, as they never have: the one
    /// that has set it, and any that used to clear it. `keys` has the key of each collected test.
    pub(super) fn new_turns(&self, span: &Span, keys: &[Fingerprint], seen: &Seen) -> Vec<usize> {
        if span.within.iter().any(|it| seen.unfollowed.contains(it)) {
            return Vec::new();
        }
        let clearers = seen.clearers_by_piece.get(&span.piece);
        let end = match clearers {
            Some(_) => span.cleared_by.unwrap_or(self.turns.len()),
            None => span.set_by + 1,
        };
        let is_new = |turn: &usize| {
            self.position_of(*turn).is_some_and(|position| {
                let test = keys[position];
                let acts_on_piece =
                    *turn == span.set_by || clearers.is_some_and(|it| it.contains(&test));
                acts_on_piece && !seen.has_ended_with(test, span.piece)
            })
        };
        (span.set_by..end).filter(is_new).collect()
    }

    pub(super) fn keys(&self) -> Vec<Fingerprint> {
        self.tests.iter().map(key_of).collect()
    }

    /// `picked` are the tests of the selection that has given this timeline.
    pub(crate) fn new_state(&self, seen: &Seen, picked: &Targets) -> Vec<NewState<'_>> {
        let is_left_out: Vec<bool> = self.tests.iter().map(|it| !picked.holds(it)).collect();
        let keys = self.keys();
        let mut exposures = BTreeSet::new();
        for (number, group) in self.groups.iter().enumerate() {
            for span in &group.spans {
                if let Some(start) = self.skipped_clearer(span, &keys, &is_left_out, seen) {
                    exposures.insert(Exposure {
                        end: start + 1,
                        start,
                        group: number,
                    });
                }
            }
            let new_turns = group.spans.iter().flat_map(|span| {
                let turns = self.new_turns(span, &keys, seen).into_iter();
                turns.map(move |turn| (span, turn))
            });
            for (span, turn) in new_turns {
                let mut later = self.positions_after(turn, span);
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

    /// The position of a test that is left out, and would have cleared the piece before a selected one.
    /// Without it, nothing shows whether that one sets the piece again.
    fn skipped_clearer(
        &self,
        span: &Span,
        keys: &[Fingerprint],
        is_left_out: &[bool],
        seen: &Seen,
    ) -> Option<usize> {
        let clearers = seen.clearers_by_piece.get(&span.piece)?;
        // Each test that is added for such a home would call for another.
        if seen.busy_homes.contains(&span.home) {
            return None;
        }
        let turns = span.set_by..span.cleared_by.unwrap_or(self.turns.len());
        let mut positions = turns.rev().filter_map(|turn| self.position_of(turn));
        let last_selected = positions.find(|at| !is_left_out[*at])?;
        let mut between = self.position_of(span.set_by)?..last_selected;
        between.find(|at| is_left_out[*at] && clearers.contains(&keys[*at]))
    }

    /// The homes that the run ends with something in, or that many of its tests clear, as with a cache.
    pub(super) fn busy_homes(&self) -> impl Iterator<Item = u64> {
        let mut ends_by_home: HashMap<u64, HashSet<Option<usize>>> = HashMap::new();
        for span in self.groups.iter().flat_map(|group| &group.spans) {
            ends_by_home
                .entry(span.home)
                .or_default()
                .insert(span.cleared_by);
        }
        ends_by_home.retain(|_, ends| ends.contains(&None) || ends.len() > MAX_CLEARERS);
        ends_by_home.into_keys()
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

    /// The positions of the tests after this turn that would start with the span's piece in a whole run.
    fn positions_after(&self, turn: usize, span: &Span) -> Range<usize> {
        let after = |turn: usize| Some(self.position_of(turn)? + 1);
        let start = after(turn).unwrap_or(0);
        // At the desk, a test that has failed runs before its place in the order.
        let end = span.cleared_by.and_then(after).filter(|it| *it >= start);
        start..end.unwrap_or(self.tests.len())
    }
}
