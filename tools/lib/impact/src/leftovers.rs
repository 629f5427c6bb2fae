//! What tests leave behind in memory, and whether a recording has seen them leave it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::{Deserialize, Serialize};

use crate::memory::{Place, PlaceKind};

/// A slot whose value after the tests is not the one before them.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Leftover {
    pub(crate) place: Place,
    pub(crate) name: String,
    marks: Vec<Mark>,
}

/// One difference inside a slot's value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
struct Mark {
    /// A hash of the keys and attributes that lead there.
    way: u64,
    kind: MarkKind,
    /// A hash of what is there now, or by how much a counter has risen.
    number: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
enum MarkKind {
    Changed,
    Counted,
    /// An entry of a table, or an attribute of an object, has come or gone.
    Entry,
    /// This is the table to which that has happened.
    Table,
    /// The slot itself is new.
    Name,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Seen {
    Value(u64),
    CountUpTo(u64),
    /// Two recorded runs have left different things here, so it depends on which tests run.
    Anything,
}

/// What the recorded runs have left behind, by slot and way.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct UsualLeftovers {
    by_slot: BTreeMap<(Place, String), BTreeMap<u64, Seen>>,
    /// The namespaces that have gained names, as a module does in which code is generated.
    growing: BTreeSet<Place>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum News {
    Usual,
    /// The recorded tests count here too. It is news only if none of those has run.
    Counted,
    Unusual,
}

impl Leftover {
    /// What is left of `leftovers` without the marks that `others` have too.
    pub fn without(leftovers: &[Self], others: &[Self]) -> Vec<Self> {
        let mut known = HashSet::new();
        for other in others {
            known.extend(
                other
                    .marks
                    .iter()
                    .map(|it| (&other.place, &other.name, *it)),
            );
        }
        let mut rest = Vec::new();
        for leftover in leftovers {
            let mut own = leftover.clone();
            own.marks
                .retain(|it| !known.contains(&(&leftover.place, &leftover.name, *it)));
            if !own.marks.is_empty() {
                rest.push(own);
            }
        }
        rest
    }
}

impl UsualLeftovers {
    pub fn add(&mut self, leftover: &Leftover) {
        let slot = (leftover.place.clone(), leftover.name.clone());
        let seen = self.by_slot.entry(slot).or_default();
        for mark in &leftover.marks {
            if mark.kind == MarkKind::Name {
                self.growing.insert(leftover.place.clone());
            }
            let now = match mark.kind {
                MarkKind::Counted => Seen::CountUpTo(mark.number),
                _ => Seen::Value(mark.number),
            };
            let before = seen.entry(mark.way).or_insert(now);
            *before = match (*before, now) {
                (Seen::CountUpTo(one), Seen::CountUpTo(other)) => Seen::CountUpTo(one.max(other)),
                (same, now) if same == now => same,
                _ => Seen::Anything,
            };
        }
    }

    pub fn news_in(&self, leftover: &Leftover) -> News {
        let seen = self
            .by_slot
            .get(&(leftover.place.clone(), leftover.name.clone()));
        let is_library = leftover.place.kind == PlaceKind::Library;
        let news_in = |mark: &Mark| match (seen.and_then(|it| it.get(&mark.way)), mark.kind) {
            (_, MarkKind::Name) if self.growing.contains(&leftover.place) => News::Usual,
            (None, MarkKind::Entry) | (Some(Seen::Anything), _) => News::Usual,
            // A library that was seen to fill its tables fills others for other tests.
            (None, MarkKind::Table) if is_library && seen.is_some() => News::Usual,
            (None, _) => News::Unusual,
            // What a library keeps there is its own bookkeeping, such as the last thing that it did.
            _ if is_library => News::Usual,
            (Some(Seen::Value(value)), _) if *value == mark.number => News::Usual,
            (Some(Seen::CountUpTo(most)), MarkKind::Counted) if mark.number <= *most => {
                News::Counted
            }
            _ => News::Unusual,
        };
        leftover
            .marks
            .iter()
            .map(news_in)
            .max()
            .unwrap_or(News::Usual)
    }
}
