//! One version of a file, in the form that the guards read.

use gw_python::{CodeTokens, Error, ErrorKind, Lines, Role, Scope, Token, TokenKind};

use crate::verdict::{Reason, Refusal};

/// A file over this size has its complexity checked before its tokens are collected.
const HUGE_BYTES: usize = 1 << 20;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Version {
    Base,
    Head,
}

impl Version {
    /// Turns an error from reading this version into a refusal.
    pub fn unreadable(self, error: &Error) -> Refusal {
        let reason = match error.kind {
            ErrorKind::Syntax => Reason::ParseError,
            ErrorKind::Encoding => Reason::Encoding,
            ErrorKind::TooLarge => Reason::TooLarge,
            ErrorKind::TooComplex => Reason::TooComplex,
        };
        let subject = match self {
            Self::Base => "the base version",
            Self::Head => "the file",
        };
        let message = format!("{subject} cannot be read as Python: {}", error.message);
        Refusal::at(reason, error.line, message)
    }
}

pub(crate) struct Side<'a> {
    version: Version,
    /// The file as it is stored, before decoding.
    pub bytes: &'a [u8],
    pub text: &'a str,
    pub lines: Lines,
    /// The code tokens are known to be equal on both sides, so an index into this list names the
    /// same place in either.
    pub code: Vec<Token>,
    pub comments: Vec<Token>,
    /// The string tokens that make up docstrings.
    pub docstring_parts: Vec<Token>,
}

impl<'a> Side<'a> {
    /// Sorts the tokens of `text`, which was decoded from `bytes`.
    pub fn read(version: Version, bytes: &'a [u8], text: &'a str) -> Result<Self, Refusal> {
        // The parse checks this too, but for a huge file collecting the tokens first is too slow.
        if text.len() > HUGE_BYTES {
            gw_python::check_complexity(text).map_err(|error| version.unreadable(&error))?;
        }
        // Python source has roughly one token for every four bytes, or fewer.
        let mut code = Vec::with_capacity(text.len() / 4);
        let mut comments = Vec::new();
        let mut docstring_parts = Vec::new();
        for labelled in CodeTokens::new(text) {
            let (role, token) = labelled.map_err(|error| version.unreadable(&error))?;
            match role {
                Role::Code => code.push(token),
                Role::Comment => comments.push(token),
                Role::Docstring if token.kind == TokenKind::String => docstring_parts.push(token),
                Role::Docstring => {}
            }
        }
        Ok(Self {
            version,
            bytes,
            text,
            lines: Lines::new(text),
            code,
            comments,
            docstring_parts,
        })
    }

    /// Parses the file, which costs more than all the rest of the proof.
    pub fn scopes(&self) -> Result<Vec<Scope>, Refusal> {
        let scopes =
            gw_python::outline(self.text).map_err(|error| self.version.unreadable(&error))?;
        self.parser_confirms_docstrings(&scopes)?;
        Ok(scopes)
    }

    /// The comparison of tokens skipped each string that looked like a docstring. This checks that
    /// the parser takes every one of them for a docstring too.
    fn parser_confirms_docstrings(&self, scopes: &[Scope]) -> Result<(), Refusal> {
        // Both lists are in source order, so one pass over each is enough.
        let mut docstrings = scopes.iter().filter_map(|scope| scope.docstring.as_ref());
        let mut current = docstrings.next();
        for part in &self.docstring_parts {
            while current.is_some_and(|docstring| docstring.span.end <= part.start) {
                current = docstrings.next();
            }
            if !current.is_some_and(|docstring| docstring.span.contains(&part.start)) {
                let line = self.lines.line_of(part.start);
                let message =
                    "a string looks like a docstring, but the parser says that it is code";
                return Err(Refusal::at(Reason::CodeDiff, line, message));
            }
        }
        Ok(())
    }

    /// Returns the line of the code token with this index, or the last line if there is none.
    pub fn line_of_code(&self, index: usize) -> usize {
        let offset = match self.code.get(index) {
            Some(token) => token.start,
            None => self.text.len(),
        };
        self.lines.line_of(offset)
    }
}
