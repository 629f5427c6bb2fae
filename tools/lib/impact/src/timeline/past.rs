//! What a map keeps of the timelines of its runs.

use std::collections::{BTreeSet, HashSet};

use gw_python::Fingerprint;
use serde::{Deserialize, Serialize};

use crate::targets::Target;
use crate::timeline::run::Timeline;
use crate::timeline::seen::{PastRun, Seen, key_of};

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct PastTimelines {
    runs: Vec<PastRun>,
    unfollowed: BTreeSet<u64>,
    /// See `Timeline::busy_homes`. Only a full recording shows them.
    busy_homes: BTreeSet<u64>,
}

impl PastTimelines {
    /// Drops what the `outdated` tests no longer do. A leak that was mended is then news when it comes back.
    pub fn forget(&mut self, outdated: &[Target], timelines: &[Timeline]) {
        let outdated: HashSet<Fingerprint> = outdated.iter().map(key_of).collect();
        let mut now = Seen::default();
        for timeline in timelines {
            timeline.add_to(&mut now);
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

    pub fn of_full_recording(timelines: &[Timeline]) -> Self {
        let mut past = Self {
            busy_homes: timelines.iter().flat_map(Timeline::busy_homes).collect(),
            ..Self::default()
        };
        past.add(timelines);
        past
    }

    /// An update keeps only what is new, so that the map does not grow with each run.
    pub fn add(&mut self, timelines: &[Timeline]) {
        let mut seen = Seen::default();
        self.add_to(&mut seen);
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

    pub fn add_to(&self, seen: &mut Seen) {
        seen.unfollowed.extend(&self.unfollowed);
        seen.busy_homes.extend(&self.busy_homes);
        for run in &self.runs {
            seen.add_run(run);
        }
    }
}
