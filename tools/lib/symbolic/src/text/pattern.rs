//! When a regular expression matches a text.
//!
//! The expression's automaton reads the pieces in turn. We keep, for each of its states, the
//! condition under which it is in that state. So the cost does not depend on how many forms the
//! text can have.

use std::cell::RefCell;
use std::collections::BTreeMap;

use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;
use regex_automata::util::start;

use crate::condition::Condition;
use crate::data::{Piece, Text};
use crate::source::{Doubt, Sources};
use crate::text::Flat;
use crate::unknown::{Unknown, applied};

const MAX_COMPILED_BYTES: usize = 1_000_000;

pub struct Pattern {
    regex: String,
    automaton: DFA,
    cache: RefCell<Cache>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum State {
    Searching(LazyStateID),
    Matched,
}

impl Pattern {
    /// Takes the syntax of the `regex` crate, and gives `None` for anything else.
    pub fn new(regex: &str) -> Option<Self> {
        // Clearing the cache would void the states that we hold, so the automaton gives up instead.
        let config = DFA::config().minimum_cache_clear_count(Some(0));
        let automaton = DFA::builder()
            .configure(config)
            .thompson(thompson::Config::new().nfa_size_limit(Some(MAX_COMPILED_BYTES)))
            .build(regex)
            .ok()?;
        Some(Self {
            regex: regex.to_owned(),
            cache: RefCell::new(automaton.create_cache()),
            automaton,
        })
    }

    /// When it matches anywhere in the text.
    pub fn matches(&self, text: &Text) -> Condition {
        let text = text.spelled_out();
        let Some(in_known_parts) = self.search(&text) else {
            return text.undecided().holds();
        };
        in_known_parts | self.matches_thanks_to_an_unknown(&text)
    }

    pub fn matches_known(&self, text: &str) -> bool {
        self.search(&text.into()).is_some_and(Condition::is_true)
    }

    fn matches_thanks_to_an_unknown(&self, text: &Text) -> Condition {
        let pieces = text.pieces.iter();
        let unknown_pieces = pieces.filter(|piece| matches!(piece.value, Piece::Unknown(_)));
        let has_unknown = Condition::any(unknown_pieces.map(|piece| piece.when));
        if has_unknown.is_false() {
            return Condition::FALSE;
        }
        let alternatives = text.given(has_unknown).alternatives().unwrap_or_default();
        let mut ways = Vec::new();
        let mut is_mixed = has_unknown;
        for alternative in alternatives {
            if let Flat::Unknown(unknown) = alternative.value {
                let matches = applied(&format!("matching `{}`", self.regex), unknown);
                ways.push(has_unknown & alternative.when & matches.holds());
                is_mixed &= !alternative.when;
            }
        }
        if is_mixed.is_possible() {
            // A job's output among the results could hold the word that is looked for, but it
            // normally does not.
            let by_chance = if text.unknowns().any(|each| each.comes_from(Sources::UNREAD)) {
                text.undecided()
            } else {
                Unknown::unread(Doubt::Chore, None)
            };
            ways.push(is_mixed & by_chance.holds());
        }
        Condition::any(ways)
    }

    /// When it matches within a stretch that has no unknown. `None` means the automaton gave up.
    fn search(&self, text: &Text) -> Option<Condition> {
        let cache = &mut *self.cache.borrow_mut();
        let mut start_after = |byte| {
            let config = start::Config::new().look_behind(byte);
            self.automaton.start_state(cache, &config).ok()
        };
        let at_the_start = State::Searching(start_after(None)?);
        let after_an_unknown = State::Searching(start_after(Some(b'x'))?);

        let mut states = BTreeMap::from([(at_the_start, Condition::TRUE)]);
        for piece in &text.pieces {
            let mut next = BTreeMap::new();
            for (state, when) in states {
                let after = match (state, &piece.value) {
                    (State::Matched, _) => State::Matched,
                    (State::Searching(id), Piece::Known(known)) => self.read(cache, id, known)?,
                    (State::Searching(_), _) => after_an_unknown,
                };
                let mut reach = |state: State, when: Condition| {
                    if when.is_possible() {
                        *next.entry(state).or_insert(Condition::FALSE) |= when;
                    }
                };
                if after == state {
                    reach(state, when);
                } else {
                    reach(after, when & piece.when);
                    reach(state, when & !piece.when);
                }
            }
            states = next;
        }

        let mut matches = Condition::FALSE;
        for (state, when) in states {
            let is_match = match state {
                State::Matched => true,
                State::Searching(id) => self.automaton.next_eoi_state(cache, id).ok()?.is_match(),
            };
            if is_match {
                matches |= when;
            }
        }
        Some(matches)
    }

    fn read(&self, cache: &mut Cache, mut id: LazyStateID, text: &str) -> Option<State> {
        for byte in text.bytes() {
            id = self.automaton.next_state(cache, id, byte).ok()?;
            if id.is_match() {
                return Some(State::Matched);
            }
        }
        Some(State::Searching(id))
    }
}
