//! When a text is empty, and when two texts are equal.

use std::collections::BTreeMap;

use crate::case::Case;
use crate::condition::Condition;
use crate::data::{Piece, Text};
use crate::source::{Source, Sources};
use crate::text::Flat;
use crate::unknown::Unknown;

impl Piece {
    pub(super) fn is_empty(&self) -> Condition {
        match self {
            Self::Unknown(unknown) => unknown.equals(""),
            Self::Known(_) | Self::Json(..) => Condition::FALSE,
        }
    }
}

impl Text {
    pub fn is_empty(&self) -> Condition {
        let mut pieces = self.pieces.iter();
        if pieces.any(|piece| piece.when.is_true() && !matches!(piece.value, Piece::Unknown(_))) {
            return Condition::FALSE;
        }
        let pieces = self.pieces.iter();
        Condition::all(pieces.map(|piece| !piece.when | piece.value.is_empty()))
    }

    /// When it is exactly this text.
    pub fn is(&self, wanted: &str) -> Condition {
        if wanted.is_empty() {
            return self.is_empty();
        }
        let text = self.spelled_out();
        // Each entry says when the pieces so far spell that many bytes of `wanted`.
        let mut progress = BTreeMap::from([(0, Condition::TRUE)]);
        let mut through_an_unknown = Condition::FALSE;
        for (index, piece) in text.pieces.iter().enumerate() {
            let mut next = BTreeMap::new();
            let mut reach = |length: usize, when: Condition| {
                if when.is_possible() {
                    *next.entry(length).or_insert(Condition::FALSE) |= when;
                }
            };
            for (length, when) in progress {
                reach(length, when & !piece.when);
                let here = when & piece.when;
                match &piece.value {
                    Piece::Known(known) if wanted[length..].starts_with(&**known) => {
                        reach(length + known.len(), here);
                    }
                    Piece::Unknown(unknown) if here.is_possible() => {
                        let ending = Self::of_pieces(text.pieces[index + 1..].iter().cloned());
                        let fits = fills_gap(*unknown, &ending.given(here), &wanted[length..]);
                        through_an_unknown |= here & fits;
                    }
                    _ => {}
                }
            }
            progress = next;
        }
        through_an_unknown | progress.remove(&wanted.len()).unwrap_or(Condition::FALSE)
    }

    pub fn equals(&self, other: &Self) -> Condition {
        if self == other {
            return Condition::TRUE;
        }
        for (one, few) in [(self, other), (other, self)] {
            if let Some(known) = few.known() {
                return one.is(&known);
            }
        }
        let (Some(left), Some(right)) = (self.alternatives(), other.alternatives()) else {
            return self.undecided().holds();
        };
        let mut ways = Vec::new();
        for one in &left {
            for another in &right {
                let both = one.when & another.when;
                if both.is_false() {
                    continue;
                }
                ways.push(
                    both & match (&one.value, &another.value) {
                        (a, b) if a == b => Condition::TRUE,
                        (Flat::Known(_), Flat::Known(_)) => Condition::FALSE,
                        (Flat::Known(known), _) => other.given(both).is(known),
                        (_, Flat::Known(known)) => self.given(both).is(known),
                        (a, b) => self.unknown_equality(other, a, b),
                    },
                );
            }
        }
        Condition::any(ways)
    }

    /// Whether two settings are equal is one more setting. Any other such equality is undecided.
    fn unknown_equality(&self, other: &Self, one: &Flat, another: &Flat) -> Condition {
        let mut unknowns = self.unknowns().chain(other.unknowns());
        if !unknowns.all(|unknown| unknown.comes_from(Sources::SETTING)) {
            return self.undecided().holds();
        }
        let mut sides = [one.description(), another.description()];
        sides.sort();
        Unknown::named(&sides.join(" == "), Source::Setting).holds()
    }
}

/// When the unknown, followed by `ending`, is `wanted`.
fn fills_gap(unknown: Unknown, ending: &Text, wanted: &str) -> Condition {
    let Some(endings) = ending.known_alternatives() else {
        return Text::from(unknown).undecided().holds();
    };
    let mut ways = Vec::new();
    for Case { when, value } in endings {
        if let Some(gap) = wanted.strip_suffix(&value) {
            ways.push(when & unknown.equals(gap));
        }
    }
    Condition::any(ways)
}
