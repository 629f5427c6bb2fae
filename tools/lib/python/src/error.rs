//! Why some bytes could not be read as Python.

use std::fmt;

use crate::lines::line_in_bytes;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    Syntax,
    /// The file declares an encoding under which a comment could hide code.
    Encoding,
    /// The file is over [`crate::limits::MAX_SOURCE_BYTES`].
    TooLarge,
    /// The file is past one of the other [`crate::limits`].
    TooComplex,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    pub line: usize,
    pub message: String,
}

impl Error {
    /// Makes an error on the line of `text` that holds the byte at `offset`.
    pub(crate) fn at(
        kind: ErrorKind,
        text: &[u8],
        offset: usize,
        message: impl Into<String>,
    ) -> Self {
        Self {
            kind,
            line: line_in_bytes(text, offset),
            message: message.into(),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for Error {}
