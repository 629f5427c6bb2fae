//! The alternatives of a text, one by one, for operations that must see the whole of it.

use crate::case::Case;
use crate::condition::Condition;
use crate::data::{Piece, Text};
use crate::source::{Doubt, Source, Sources};
use crate::unknown::{Unknown, applied};

/// Past this many alternatives, a result is left undecided.
const MAX_ALTERNATIVES: usize = 256;

/// One alternative of a text.
#[derive(Debug, Clone, PartialEq)]
pub enum Flat {
    Known(String),
    Unknown(Unknown),
    /// It has an unknown among other things. This holds its description, which tells it from others.
    Mixed(String),
}

impl Flat {
    /// The text with the names of its unknowns in their places.
    pub fn description(&self) -> String {
        match self {
            Self::Known(text) | Self::Mixed(text) => text.clone(),
            Self::Unknown(unknown) => format!("${{{{ {} }}}}", unknown.name()),
        }
    }

    fn followed_by(&self, piece: &Piece) -> Self {
        match (self, piece) {
            (Self::Known(text), Piece::Known(more)) => Self::Known(format!("{text}{more}")),
            (Self::Known(text), Piece::Unknown(unknown)) if text.is_empty() => {
                Self::Unknown(*unknown)
            }
            (_, Piece::Known(more)) => Self::Mixed(self.description() + more),
            (_, Piece::Unknown(unknown)) => {
                Self::Mixed(self.description() + &Self::Unknown(*unknown).description())
            }
            (_, Piece::Json(..)) => self.clone(),
        }
    }
}

impl Text {
    /// Every form that the text can have, or `None` if there are too many.
    pub fn alternatives(&self) -> Option<Vec<Case<Flat>>> {
        if let Some(known) = self.known() {
            return Some(vec![Case::always(Flat::Known(known))]);
        }
        let mut alternatives = vec![Case::always(Flat::Known(String::new()))];
        for piece in &self.spelled_out().pieces {
            let mut longer = Vec::new();
            for alternative in &mut alternatives {
                let with_piece = alternative.when & piece.when;
                if with_piece.is_possible() {
                    longer.push(Case::new(
                        with_piece,
                        alternative.value.followed_by(&piece.value),
                    ));
                    alternative.when &= !piece.when;
                }
            }
            alternatives.retain(|alternative| alternative.when.is_possible());
            for alternative in longer {
                alternative.add_to(&mut alternatives);
            }
            if alternatives.len() > MAX_ALTERNATIVES {
                return None;
            }
        }
        Some(alternatives)
    }

    /// Every form that the text can have, if they are few and all known.
    pub fn known_alternatives(&self) -> Option<Vec<Case<String>>> {
        let mut known = Vec::new();
        for Case { when, value } in self.alternatives()? {
            let Flat::Known(text) = value else {
                return None;
            };
            known.push(Case::new(when, text));
        }
        Some(known)
    }

    /// When the text passes a test. `name` tells the test from others.
    pub fn test(&self, name: &str, test: impl Fn(&str) -> bool) -> Condition {
        let Some(alternatives) = self.alternatives() else {
            return self.undecided().holds();
        };
        Condition::any(alternatives.into_iter().map(|Case { when, value }| {
            when & match value {
                Flat::Known(known) => test(&known).into(),
                Flat::Unknown(unknown) => applied(name, unknown).holds(),
                Flat::Mixed(_) => self.undecided().holds(),
            }
        }))
    }

    /// The result of a function of the whole text. `name` tells the function from others.
    pub fn map(&self, name: &str, function: impl Fn(&str) -> String) -> Self {
        let Some(alternatives) = self.alternatives() else {
            return self.undecided().into();
        };
        let mut results = Vec::new();
        for Case { when, value } in alternatives {
            let piece = match value {
                Flat::Known(known) => Piece::Known(function(&known).into()),
                Flat::Unknown(unknown) => Piece::Unknown(applied(name, unknown)),
                Flat::Mixed(_) => Piece::Unknown(self.undecided()),
            };
            if piece != Piece::Known("".into()) {
                Case::new(when, piece).add_to(&mut results);
            }
        }
        Self::of_pieces(results)
    }

    /// A new unknown for a result of this text that cannot be worked out. If the text has an unread
    /// part, the new one carries on its doubt and its line.
    pub fn undecided(&self) -> Unknown {
        let mut worst = None;
        for unknown in self.unknowns() {
            if let Source::Unread { doubt, line } = unknown.source() {
                worst = worst.max(Some((doubt, line)));
            }
        }
        let tells_of_results = self.depends_on(Sources::NEWS_OF_RESULTS);
        let least = if tells_of_results {
            Doubt::Informed
        } else {
            Doubt::Blind
        };
        let (doubt, line) = worst.unwrap_or((least, None));
        Unknown::unread(doubt.max(least), line)
    }
}
