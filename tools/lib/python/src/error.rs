//! Why some bytes could not be read as Python.

use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    Syntax,
    /// The file declares an encoding under which a comment could hide code.
    Encoding,
    TooLarge,
    TooComplex,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    pub line: usize,
    pub message: String,
}

impl Error {
    pub(crate) fn at(
        kind: ErrorKind,
        text: &[u8],
        offset: usize,
        message: impl Into<String>,
    ) -> Self {
        let before = &text[..offset.min(text.len().saturating_sub(1))];
        Self {
            kind,
            line: 1 + memchr::memchr_iter(b'\n', before).count(),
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
