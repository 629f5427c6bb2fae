//! Fingerprints of code. They are taken over the tokens that the prose proof compares, so a comment
//! or other spacing changes none.

use ruff_text_size::TextRange;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::code_tokens::{CodeTokens, Role};
use crate::error::Error;
use crate::token::{Token, TokenKind};

/// The start of a SHA-256 hash. The default stands for something that is absent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fingerprint([u8; 8]);

impl Fingerprint {
    pub fn of(bytes: &[u8]) -> Self {
        let mut start = [0; 8];
        start.copy_from_slice(&Sha256::digest(bytes)[..8]);
        Self(start)
    }

    pub fn as_number(self) -> u64 {
        u64::from_be_bytes(self.0)
    }

    pub fn and(self, other: Self) -> Self {
        Self::of([self.0, other.0].as_flattened())
    }
}

impl std::fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:016x}", self.as_number())
    }
}

/// A module's tokens, without its comments.
pub(super) struct Tokens<'a> {
    text: &'a str,
    tokens: Vec<Token>,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Result<Self, Error> {
        let mut tokens = Vec::new();
        for labelled in CodeTokens::new(text) {
            let (role, token) = labelled.map_err(|error| *error)?;
            if role != Role::Comment {
                tokens.push(token);
            }
        }
        Ok(Self { text, tokens })
    }

    pub fn fingerprint_of_all(&self) -> Fingerprint {
        self.fingerprint_of(&self.tokens)
    }

    pub fn fingerprint(&self, range: TextRange) -> Fingerprint {
        let position = |offset: usize| self.tokens.partition_point(|token| token.start < offset);
        let mut inside = &self.tokens[position(range.start().into())..position(range.end().into())];
        // Layout at either edge belongs to the blocks around the range.
        while let [first, rest @ ..] = inside
            && first.is_layout()
        {
            inside = rest;
        }
        while let [rest @ .., last] = inside
            && last.is_layout()
        {
            inside = rest;
        }
        self.fingerprint_of(inside)
    }

    /// Leaves out the tokens in `holes`, which are in source order. Each token counts with its depth,
    /// since the blocks that a hole opens are closed only after it.
    pub fn fingerprint_around(&self, range: TextRange, holes: &[TextRange]) -> Fingerprint {
        let position = |offset: usize| self.tokens.partition_point(|token| token.start < offset);
        let mut holes = holes.iter().peekable();
        let (mut spelled, mut depth) = (Vec::new(), 0_i32);
        for token in &self.tokens[position(range.start().into())..position(range.end().into())] {
            while holes
                .next_if(|it| usize::from(it.end()) <= token.start)
                .is_some()
            {}
            let is_in_hole = holes
                .peek()
                .is_some_and(|it| usize::from(it.start()) <= token.start);
            match token.kind {
                TokenKind::Indent => depth += 1,
                TokenKind::Dedent => depth -= 1,
                _ if is_in_hole => {}
                TokenKind::Newline => spelled.extend(b"<line>\0"),
                _ => spelled.extend(format!("{depth} {}\0", token.text(self.text)).bytes()),
            }
        }
        Fingerprint::of(&spelled)
    }

    fn fingerprint_of(&self, tokens: &[Token]) -> Fingerprint {
        let mut spelled = Vec::new();
        for token in tokens {
            spelled.extend(match token.kind {
                TokenKind::Newline => b"<line>",
                TokenKind::Indent => b"<indent>".as_slice(),
                TokenKind::Dedent => b"<dedent>",
                _ => token.text(self.text).as_bytes(),
            });
            // Source holds no NUL byte, so this keeps tokens apart.
            spelled.push(0);
        }
        Fingerprint::of(&spelled)
    }
}
