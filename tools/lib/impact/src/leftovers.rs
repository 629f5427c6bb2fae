//! What tests leave behind in memory, and whether a recording has seen them leave it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::{Deserialize, Serialize};

use crate::memory::{Place, PlaceKind};
use crate::reason::Reason;
use crate::targets::{Target, Targets};

const MAX_SUPERSEDED: usize = 16;

/// A slot whose value after the tests is not the one before them.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Leftover {
    pub(crate) place: Place,
    pub(crate) name: String,
    marks: Vec<Mark>,
}

/// One difference inside a slot's value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Mark {
    /// A hash of the keys and attributes that lead there.
    way: u64,
    kind: MarkKind,
    /// A hash of what is there now, or by how much a counter has risen.
    number: u64,
    /// For an entry, this is the way to its table.
    table: u64,
    /// Whether the way starts at a library's class, and stands for any object of that.
    starts_at_class: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum MarkKind {
    Changed,
    Counted,
    /// An entry of a table, or an attribute of an object, has come or gone.
    Entry,
    /// The same, where a new key is no news: in an `lru_cache`, for a `cached_property`, or if the timeline has it.
    Memo,
    /// This is one field of an entry's value.
    Field,
    /// This is the table to which that has happened.
    Table,
    /// So many of its entries have come or gone that the timeline has given it up. In a library they
    /// have no marks either, and it is taken for a memo table.
    LargeTable,
    /// The [`Timeline`](crate::Timeline) has this difference, and knows which test has made it.
    Followed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Seen {
    Value(u64),
    CountUpTo(u64),
    /// Two recorded runs have left different things here, so it depends on which tests run.
    Anything,
    LargeTable,
}

/// What the recorded runs have left behind, by slot and way.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct UsualLeftovers {
    by_slot: BTreeMap<(Place, String), BTreeMap<u64, Seen>>,
    /// The ways that start at a class, each with its number. They are usual in any slot.
    in_objects: BTreeSet<(u64, u64)>,
    /// The newest comes first.
    superseded: Vec<PastSelection>,
}

#[derive(Debug, Serialize, Deserialize)]
struct PastSelection {
    tests: Vec<String>,
    leftovers: Vec<Leftover>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum News {
    Usual,
    /// The recorded tests count here too. It is news only if none of those has run.
    Counted,
    Unusual,
}

impl Leftover {
    /// The marks in which a difference from the recording, with the base's own code, shows a time or a
    /// random number. Any other value of the project may just depend on which test was the last to set it.
    pub(crate) fn that_may_be_unsteady(&self) -> Self {
        let mut kept = self.clone();
        if self.place.kind != PlaceKind::Library {
            kept.marks.retain(|it| it.kind == MarkKind::Field);
        }
        kept
    }

    /// What is left of `leftovers` without the marks that `others` have too.
    pub(crate) fn without(leftovers: &[Self], others: &[Self]) -> Vec<Self> {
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
        let is_library = leftover.place.kind == PlaceKind::Library;
        for mark in &leftover.marks {
            let is_in_large_table = seen.get(&mark.table) == Some(&Seen::LargeTable);
            if mark.kind == MarkKind::Followed && !is_in_large_table {
                continue;
            }
            if mark.starts_at_class {
                self.in_objects.insert((mark.way, mark.number));
            }
            let now = match mark.kind {
                MarkKind::Counted => Seen::CountUpTo(mark.number),
                MarkKind::LargeTable => Seen::LargeTable,
                _ => Seen::Value(mark.number),
            };
            let before = seen.entry(mark.way).or_insert(now);
            *before = match (*before, now) {
                // Nothing shows who reads a library's counter, so it would run everything for one new test.
                (Seen::CountUpTo(one), Seen::CountUpTo(other)) if !is_library => {
                    Seen::CountUpTo(one.max(other))
                }
                (Seen::LargeTable, _) | (_, Seen::LargeTable) => Seen::LargeTable,
                (same, now) if same == now => same,
                _ => Seen::Anything,
            };
        }
    }

    /// Keeps what is news in a selection's run, once a wider run has shown that to do no harm.
    pub fn add_superseded(&mut self, tests: &Targets, leftovers: &[Leftover]) {
        let is_news = |it: &&Leftover| self.news_in(it) != News::Usual;
        let superseded = PastSelection {
            tests: tests.iter().map(|(test, _)| test.to_string()).collect(),
            leftovers: leftovers.iter().filter(is_news).cloned().collect(),
        };
        if !superseded.leftovers.is_empty() {
            self.superseded.insert(0, superseded);
            self.superseded.truncate(MAX_SUPERSEDED);
        }
    }

    /// What the superseded runs that had all of these tests have left. Another test that left the same might
    /// do so after the one that clears it away.
    pub fn left_before_by(&self, tests: &Targets) -> Vec<Leftover> {
        let has_all = |past: &&PastSelection| {
            let its_tests = past.tests.iter().map(|it| Target::parse(it));
            let its_tests = Targets::all_for(its_tests, &Reason::InQuestion);
            tests.iter().all(|(test, _)| its_tests.holds(&test))
        };
        let fitting = self.superseded.iter().filter(has_all);
        fitting.flat_map(|it| it.leftovers.clone()).collect()
    }

    /// Learns from a recorded run, apart from what is excused only for some tests.
    pub fn add_run(&mut self, leftovers: &[Leftover]) {
        let excused = self.superseded.iter().flat_map(|it| it.leftovers.clone());
        for leftover in Leftover::without(leftovers, &Vec::from_iter(excused)) {
            self.add(&leftover);
        }
    }

    pub fn news_in(&self, leftover: &Leftover) -> News {
        let slot = (leftover.place.clone(), leftover.name.clone());
        let seen = self.by_slot.get(&slot);
        let seen_at = |way: u64| seen.and_then(|it| it.get(&way)).copied();
        let is_projects = !leftover.place.is_shared_by_all();
        let mut news = News::Usual;
        for mark in &leftover.marks {
            let table = match seen_at(mark.table) {
                Some(Seen::LargeTable) if is_projects => TableKind::LargeInProject,
                Some(Seen::LargeTable) => TableKind::LargeInLibrary,
                _ => TableKind::Ordinary,
            };
            if !self.is_never_news(mark, table) {
                news = news.max(mark.news_beside(seen_at(mark.way), table));
            }
        }
        news
    }

    fn is_never_news(&self, mark: &Mark, table: TableKind) -> bool {
        let is_in_like_object = self.in_objects.contains(&(mark.way, mark.number));
        match mark.kind {
            // The timeline judges it, unless that has given the table up.
            MarkKind::Followed => table == TableKind::Ordinary,
            MarkKind::Entry => is_in_like_object || table == TableKind::LargeInLibrary,
            MarkKind::Memo | MarkKind::Table => is_in_like_object,
            _ => false,
        }
    }
}

/// What the recorded runs have shown of the table in which a mark lies.
#[derive(Clone, Copy, PartialEq, Eq)]
enum TableKind {
    Ordinary,
    /// The timeline has given it up, so its marks are all that shows a new key.
    LargeInProject,
    /// It is taken for a memo table.
    LargeInLibrary,
}

impl Mark {
    /// `seen` is what the recorded runs have left in the same place.
    fn news_beside(&self, seen: Option<Seen>, table: TableKind) -> News {
        match (seen, self.kind) {
            (None, MarkKind::Memo) if table != TableKind::LargeInProject => News::Usual,
            // A field is compared only if its entry is known, and that has a mark of its own.
            (None, MarkKind::Field) => News::Usual,
            (Some(Seen::Anything | Seen::LargeTable), _) => News::Usual,
            (_, MarkKind::LargeTable) => News::Unusual,
            (Some(Seen::Value(value)), _) if value == self.number => News::Usual,
            (Some(Seen::CountUpTo(most)), MarkKind::Counted) if self.number <= most => {
                News::Counted
            }
            _ => News::Unusual,
        }
    }
}
