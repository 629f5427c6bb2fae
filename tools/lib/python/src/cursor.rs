//! A position in the source's bytes, with the small steps that the lexer is built from.

use crate::error::{Error, ErrorKind};
use crate::limits::MAX_BRACKETS;
use crate::token::{Token, TokenKind};

/// The error is boxed so that the common result, a token, stays small.
pub(crate) type LexResult<T> = Result<T, Box<Error>>;

#[derive(Debug, Clone)]
pub(crate) struct Cursor<'a> {
    pub bytes: &'a [u8],
    /// The offset of the next byte to read.
    pub offset: usize,
    /// How many brackets are open at `offset`.
    pub brackets: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            bytes: text.as_bytes(),
            offset: 0,
            brackets: 0,
        }
    }

    /// Returns the bytes that are not read yet.
    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.offset..]
    }

    /// Looks at a byte without reading it. The next one is `peek(0)`.
    #[inline]
    pub fn peek(&self, ahead: usize) -> Option<u8> {
        self.bytes.get(self.offset + ahead).copied()
    }

    #[inline]
    pub fn skip_while(&mut self, is_skipped: impl Fn(u8) -> bool) {
        let rest = self.rest();
        let first_kept = rest.iter().position(|&byte| !is_skipped(byte));
        self.offset += first_kept.unwrap_or(rest.len());
    }

    /// Moves up to the next line break, or to the end of the text.
    pub fn skip_comment(&mut self) {
        let rest = self.rest();
        self.offset += memchr::memchr(b'\n', rest).unwrap_or(rest.len());
    }

    /// Counts one more open bracket, without moving.
    pub fn open_bracket(&mut self) -> LexResult<()> {
        self.brackets += 1;
        if self.brackets > MAX_BRACKETS {
            return Err(self.too_complex(format!("brackets nest more than {MAX_BRACKETS} deep")));
        }
        Ok(())
    }

    /// Makes the token that runs from `start` to the cursor.
    pub fn token(&self, kind: TokenKind, start: usize) -> Token {
        Token {
            kind,
            start,
            end: self.offset,
        }
    }

    #[cold]
    pub fn syntax_error(&self, offset: usize, message: impl Into<String>) -> Box<Error> {
        Box::new(Error::at(ErrorKind::Syntax, self.bytes, offset, message))
    }

    #[cold]
    pub fn too_complex(&self, message: String) -> Box<Error> {
        let kind = ErrorKind::TooComplex;
        Box::new(Error::at(kind, self.bytes, self.offset, message))
    }
}
