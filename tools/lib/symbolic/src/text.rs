//! Text that depends on unknowns.
//!
//! It is a row of pieces, and each piece is there under its own condition. A job's result is four
//! pieces of which one is there. Twenty results in a row are eighty pieces, and not 4^20 texts.

mod compare;
mod flat;
mod pattern;
mod split;

use std::borrow::Cow;

pub use flat::Flat;
pub use pattern::Pattern;
pub use split::Lines;

use crate::case::{self, Case};
use crate::condition::Condition;
use crate::data::{Layout, Piece, Text};
use crate::source::Sources;
use crate::unknown::{Unknown, applied};

/// A text that grows past one of these is given up as undecided.
const MAX_PIECES: usize = 100_000;
const MAX_BYTES: usize = 4_000_000;

impl From<&str> for Text {
    fn from(known: &str) -> Self {
        let mut text = Self::default();
        text.push_str(known);
        text
    }
}

impl From<Unknown> for Text {
    fn from(unknown: Unknown) -> Self {
        Self::of_pieces([Case::always(Piece::Unknown(unknown))])
    }
}

impl Text {
    pub(crate) fn of_pieces(pieces: impl IntoIterator<Item = Case<Piece>>) -> Self {
        let mut text = Self::default();
        for piece in pieces {
            text.push_piece(piece.when, piece.value);
        }
        text.within_limits()
    }

    fn within_limits(self) -> Self {
        if self.pieces.len() > MAX_PIECES || self.bytes > MAX_BYTES {
            return Unknown::undecided().into();
        }
        self
    }

    /// One of several texts, whose conditions exclude each other.
    pub fn one_of<S: AsRef<str>>(alternatives: impl IntoIterator<Item = Case<S>>) -> Self {
        let mut text = Self::default();
        for Case { when, value } in alternatives {
            text.push_str_when(when, value.as_ref());
        }
        text
    }

    /// `true` or `false`.
    pub fn boolean(condition: Condition) -> Self {
        Self::one_of([Case::new(condition, "true"), Case::new(!condition, "false")])
    }

    /// `then` where the condition holds, and `otherwise` elsewhere.
    pub fn choose(condition: Condition, then: &Self, otherwise: &Self) -> Self {
        match condition {
            Condition::TRUE => then.clone(),
            Condition::FALSE => otherwise.clone(),
            _ => Self::of_pieces(case::choose_row(condition, &then.pieces, &otherwise.pieces)),
        }
    }

    /// The items that are there, with the separator between them.
    pub fn join(items: &[Case<Self>], separator: &Self) -> Self {
        let mut text = Self::default();
        let mut is_not_first = Condition::FALSE;
        for item in items {
            text.push_when(item.when & is_not_first, separator);
            text.push_when(item.when, &item.value);
            is_not_first |= item.when;
        }
        text
    }

    pub(crate) fn push_piece(&mut self, when: Condition, piece: Piece) {
        if when.is_false() {
            return;
        }
        if let Piece::Known(known) = &piece {
            self.bytes += known.len();
        }
        self.pieces.push(Case::new(when, piece));
    }

    pub fn push_str(&mut self, known: &str) {
        self.push_str_when(Condition::TRUE, known);
    }

    pub fn push_str_when(&mut self, when: Condition, known: &str) {
        if !known.is_empty() {
            self.push_piece(when, Piece::Known(known.into()));
        }
    }

    pub fn push(&mut self, other: &Self) {
        self.push_when(Condition::TRUE, other);
    }

    pub fn push_when(&mut self, when: Condition, other: &Self) {
        for piece in &other.pieces {
            self.push_piece(when & piece.when, piece.value.clone());
        }
        *self = std::mem::take(self).within_limits();
    }

    /// A simpler text that is the same wherever the condition holds.
    pub fn given(&self, condition: Condition) -> Self {
        let mut text = Self::default();
        for piece in &self.pieces {
            let overlap = condition & piece.when;
            if overlap == condition {
                text.push_piece(Condition::TRUE, piece.value.clone());
            } else if overlap.is_possible() {
                text.push_piece(piece.when, piece.value.clone());
            }
        }
        text
    }

    pub fn piece_count(&self) -> usize {
        self.pieces.len()
    }

    /// The text itself, if it depends on nothing.
    pub fn known(&self) -> Option<String> {
        let mut whole = String::new();
        for piece in &self.spelled_out().pieces {
            match &piece.value {
                Piece::Known(known) if piece.when.is_true() => whole += known,
                _ => return None,
            }
        }
        Some(whole)
    }

    /// The same text with its JSON written out.
    pub fn spelled_out(&self) -> Cow<'_, Self> {
        let mut pieces = self.pieces.iter();
        if !pieces.any(|piece| matches!(piece.value, Piece::Json(..))) {
            return Cow::Borrowed(self);
        }
        let mut text = Self::default();
        for piece in &self.pieces {
            match &piece.value {
                Piece::Json(value, layout) => text.push_when(piece.when, &value.spell(*layout)),
                other => text.push_piece(piece.when, other.clone()),
            }
        }
        Cow::Owned(text)
    }

    /// Whether an unknown from one of these sources is in it, or decides what is in it.
    pub fn depends_on(&self, sources: Sources) -> bool {
        self.pieces.iter().any(|piece| {
            piece.when.depends_on(sources)
                || match &piece.value {
                    Piece::Known(_) => false,
                    Piece::Unknown(unknown) => unknown.comes_from(sources),
                    Piece::Json(value, _) => value.depends_on(sources),
                }
        })
    }

    /// The unknown texts that stand in it, outside any JSON.
    pub fn unknowns(&self) -> impl Iterator<Item = Unknown> {
        self.pieces.iter().filter_map(|piece| match piece.value {
            Piece::Unknown(unknown) => Some(unknown),
            Piece::Known(_) | Piece::Json(..) => None,
        })
    }

    /// All the known pieces in a row, whatever their conditions.
    pub fn known_characters(&self) -> String {
        let mut characters = String::new();
        for piece in &self.spelled_out().pieces {
            if let Piece::Known(known) = &piece.value {
                characters += known;
            }
        }
        characters
    }

    /// Whether one of the known pieces has such a character.
    pub fn may_have(&self, test: impl Fn(char) -> bool) -> bool {
        self.known_characters().contains(test)
    }

    /// Applies a change that treats each character alone. `name` tells it from other such changes.
    pub fn map_characters(&self, name: &str, change: impl Fn(&str) -> String) -> Self {
        let mut text = self.spelled_out().map_known_characters(change);
        for piece in &mut text.pieces {
            if let Piece::Unknown(unknown) = &mut piece.value {
                *unknown = applied(name, *unknown);
            }
        }
        text
    }

    /// Changes the known characters. Unknown texts, and JSON that is not spelled out, stay as is.
    pub fn map_known_characters(&self, change: impl Fn(&str) -> String) -> Self {
        let mut text = Self::default();
        for piece in &self.pieces {
            match &piece.value {
                Piece::Known(known) => text.push_str_when(piece.when, &change(known)),
                other => text.push_piece(piece.when, other.clone()),
            }
        }
        text.within_limits()
    }

    /// Makes the known characters lower case. An unknown text is taken to be so already.
    pub fn to_lowercase(&self) -> Self {
        self.spelled_out().map_known_characters(str::to_lowercase)
    }

    /// Gives any JSON in it the form that it has after an unquoted `echo`.
    pub fn with_json_on_one_line(&self) -> Self {
        Self::of_pieces(self.pieces.iter().map(|piece| match &piece.value {
            Piece::Json(value, Layout::Indented) => {
                Case::new(piece.when, Piece::Json(value.clone(), Layout::OneLine))
            }
            _ => piece.clone(),
        }))
    }
}

#[cfg(test)]
mod tests;
