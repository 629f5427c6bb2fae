//! One version of a file, in the form that the guards read.

use gw_python::{CodeTokens, Error, ErrorKind, Lines, Role, Scope, Token, TokenKind};

use crate::{Reason, Refusal};

const HUGE_BYTES: usize = 1 << 20;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Version {
    Base,
    Head,
}

impl Version {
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
        Refusal::at(
            reason,
            error.line,
            format!("{subject} cannot be read as Python: {}", error.message),
        )
    }
}

pub(crate) struct Side<'a> {
    version: Version,
    pub text: &'a str,
    pub lines: Lines,
    /// Equal on both sides, so an index into it names the same place in either.
    pub code: Vec<Token>,
    pub comments: Vec<Token>,
    /// The string tokens that make up docstrings.
    pub docstring_parts: Vec<Token>,
}

impl<'a> Side<'a> {
    pub fn read(version: Version, text: &'a str) -> Result<Self, Refusal> {
        // Collecting the tokens of a huge file takes too long to do before refusing it.
        if text.len() > HUGE_BYTES {
            gw_python::limits::check(text).map_err(|error| version.unreadable(&error))?;
        }
        let (mut code, mut comments, mut docstring_parts) =
            (Vec::with_capacity(text.len() / 4), Vec::new(), Vec::new());
        for labelled in CodeTokens::new(text) {
            match labelled.map_err(|error| version.unreadable(&error))? {
                (Role::Code, token) => code.push(token),
                (Role::Comment, token) => comments.push(token),
                (Role::Docstring, token) if token.kind == TokenKind::String => {
                    docstring_parts.push(token)
                }
                (Role::Docstring, _) => {}
            }
        }
        Ok(Self {
            version,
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

    /// The token comparison set docstrings aside by their looks; the parser has the last word.
    fn parser_confirms_docstrings(&self, scopes: &[Scope]) -> Result<(), Refusal> {
        let mut spans = scopes
            .iter()
            .filter_map(|scope| Some(&scope.docstring.as_ref()?.span))
            .peekable();
        for part in &self.docstring_parts {
            while spans.next_if(|span| span.end <= part.start).is_some() {}
            if !spans.peek().is_some_and(|span| span.contains(&part.start)) {
                let message =
                    "a string looks like a docstring, but the parser says that it is code";
                return Err(Refusal::at(
                    Reason::CodeDiff,
                    self.lines.line_of(part.start),
                    message,
                ));
            }
        }
        Ok(())
    }

    /// The line of the code token with this index, or the last line when there is none.
    pub fn line_of_code(&self, index: usize) -> usize {
        self.lines.line_of(
            self.code
                .get(index)
                .map_or(self.text.len(), |token| token.start),
        )
    }
}
