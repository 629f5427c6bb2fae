//! Cuts a text into fields, words and lines. An unknown piece is taken to hold no separator.

use crate::case::Case;
use crate::condition::Condition;
use crate::data::{Piece, Text};

/// The lines of a text, without their line breaks.
pub struct Lines {
    /// The lines that end in a line break.
    pub complete: Vec<Case<Text>>,
    /// What follows the last line break.
    pub rest: Text,
}

impl Lines {
    /// Every line, with the rest as one more unless it is empty.
    pub fn all(mut self) -> Vec<Case<Text>> {
        let has_rest = !self.rest.is_empty();
        if has_rest.is_possible() {
            self.complete.push(Case::new(has_rest, self.rest));
        }
        self.complete
    }
}

impl Text {
    pub fn lines(&self) -> Lines {
        let (complete, rest) = self.spelled_out().cut(|character| character == '\n');
        Lines { complete, rest }
    }

    /// The parts between separators, empty ones included.
    pub fn fields(&self, is_separator: impl Fn(char) -> bool) -> Vec<Case<Self>> {
        let (mut fields, last) = self.spelled_out().cut(is_separator);
        fields.push(Case::always(last));
        fields
    }

    /// The parts between separators that are not empty.
    pub fn words(&self, is_separator: impl Fn(char) -> bool) -> Vec<Case<Self>> {
        let mut words = self.fields(is_separator);
        for word in &mut words {
            word.when &= !word.value.is_empty();
        }
        words.retain(|word| word.when.is_possible());
        words
    }

    /// The parts that end in a separator, and what follows the last one. JSON that is not spelled
    /// out stays whole.
    pub fn cut(&self, is_separator: impl Fn(char) -> bool) -> (Vec<Case<Self>>, Self) {
        let mut ended = Vec::new();
        let mut current = Self::default();
        for piece in &self.pieces {
            let Piece::Known(known) = &piece.value else {
                current.push_piece(piece.when, piece.value.clone());
                continue;
            };
            for (index, part) in known.split(&is_separator).enumerate() {
                if index > 0 {
                    ended.push(Case::new(piece.when, current.given(piece.when)));
                    // Where this piece is not there, the field goes on.
                    current = Self::choose(piece.when, &Self::default(), &current);
                }
                current.push_str_when(piece.when, part);
            }
        }
        (ended, current)
    }

    /// What stands before the first separator, what follows it, and when there is one.
    pub fn split_once(&self, is_separator: impl Fn(char) -> bool) -> (Self, Self, Condition) {
        let (mut before, mut after) = (Self::default(), Self::default());
        let mut is_past = Condition::FALSE;
        for piece in &self.spelled_out().pieces {
            after.push_piece(piece.when & is_past, piece.value.clone());
            let is_first = piece.when & !is_past;
            if let Piece::Known(known) = &piece.value
                && let Some((head, tail)) = known.split_once(&is_separator)
            {
                before.push_str_when(is_first, head);
                after.push_str_when(is_first, tail);
                is_past |= piece.when;
            } else {
                before.push_piece(is_first, piece.value.clone());
            }
        }
        (before, after, is_past)
    }

    pub fn trim_start(&self, is_trimmed: impl Fn(char) -> bool) -> Self {
        let mut text = Self::default();
        let mut has_begun = Condition::FALSE;
        for piece in &self.pieces {
            let mut body = piece.value.clone();
            if let Piece::Known(known) = &piece.value {
                let kept = known.trim_start_matches(&is_trimmed);
                text.push_str_when(piece.when & has_begun, &known[..known.len() - kept.len()]);
                if kept.is_empty() {
                    continue;
                }
                body = Piece::Known(kept.into());
            }
            text.push_piece(piece.when, body);
            has_begun |= piece.when;
        }
        text
    }

    pub fn trim_end(&self, is_trimmed: impl Fn(char) -> bool) -> Self {
        let mut backwards = Self::default();
        let mut has_more = Condition::FALSE;
        for piece in self.pieces.iter().rev() {
            let mut body = piece.value.clone();
            if let Piece::Known(known) = &piece.value
                && !has_more.is_true()
            {
                let kept = known.trim_end_matches(&is_trimmed);
                backwards.push_str_when(piece.when & has_more, &known[kept.len()..]);
                if kept.is_empty() {
                    continue;
                }
                body = Piece::Known(kept.into());
            }
            backwards.push_piece(piece.when, body);
            has_more |= piece.when;
        }
        backwards.pieces.reverse();
        backwards
    }

    pub fn trim(&self, is_trimmed: impl Fn(char) -> bool) -> Self {
        self.trim_start(&is_trimmed).trim_end(&is_trimmed)
    }
}
