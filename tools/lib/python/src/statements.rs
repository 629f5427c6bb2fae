//! A module as logical lines, which is what coverage.py calls statements.

use std::ops::{Range, RangeInclusive};

use crate::code_tokens::{CodeTokens, Role};
use crate::error::Error;
use crate::lines::count_line_breaks;
use crate::token::TokenKind;

/// One logical line: a simple statement, several joined by `;`, a decorator, or the header of a
/// compound statement.
#[derive(Debug, Clone)]
pub struct Statement {
    /// The physical lines that it spans, counted from 1.
    pub lines: RangeInclusive<usize>,
    /// How many blocks it is inside.
    pub depth: usize,
    pub holds_docstring: bool,
    /// Where its tokens are in [`Statements::code`].
    code: Range<usize>,
}

#[derive(Debug)]
pub struct Statements<'a> {
    pub all: Vec<Statement>,
    /// The code tokens of all the statements share this list, to save an allocation for each.
    code: Vec<&'a str>,
}

impl<'a> Statements<'a> {
    /// Reads text decoded by [`crate::Source`]. It uses no parser, so it accepts newer syntax too.
    pub fn read(text: &'a str) -> Result<Self, Error> {
        let mut all = Vec::new();
        // Python source has roughly one token for every four bytes, or fewer.
        let mut code = Vec::with_capacity(text.len() / 4);
        let mut line_counter = LineCounter::new(text);
        let mut depth = 0_usize;

        // These three describe the statement that is being read.
        let mut start_offset = None;
        let mut first_code_index = 0;
        let mut holds_docstring = false;

        for labelled in CodeTokens::new(text) {
            let (role, token) = labelled.map_err(|error| *error)?;
            match token.kind {
                TokenKind::Comment => {}
                TokenKind::Indent => depth += 1,
                TokenKind::Dedent => depth = depth.saturating_sub(1),
                TokenKind::Newline => {
                    let first_line = line_counter.advance_to(start_offset.unwrap_or(token.start));
                    let last_line = line_counter.advance_to(token.start);
                    all.push(Statement {
                        lines: first_line..=last_line,
                        depth,
                        holds_docstring,
                        code: first_code_index..code.len(),
                    });
                    start_offset = None;
                    first_code_index = code.len();
                    holds_docstring = false;
                }
                _ => {
                    start_offset.get_or_insert(token.start);
                    match role {
                        Role::Code => code.push(token.text(text)),
                        Role::Docstring => holds_docstring = true,
                        Role::Comment => {}
                    }
                }
            }
        }
        Ok(Self { all, code })
    }

    /// Returns the spelling of a statement's tokens, without comments or a docstring.
    pub fn code(&self, statement: &Statement) -> &[&'a str] {
        &self.code[statement.code.clone()]
    }
}

/// Finds the lines of offsets that never decrease, in one pass over the text.
struct LineCounter<'a> {
    bytes: &'a [u8],
    offset: usize,
    line: usize,
}

impl<'a> LineCounter<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            bytes: text.as_bytes(),
            offset: 0,
            line: 1,
        }
    }

    /// Moves forward to `offset`, and returns its line.
    fn advance_to(&mut self, offset: usize) -> usize {
        self.line += count_line_breaks(&self.bytes[self.offset..offset]);
        self.offset = offset;
        self.line
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_statement_spans_its_continuation_lines() {
        let statements =
            Statements::read("def f(a,  # c\n      b):\n  '''Doc\n  .'''\n\n  return \\\n a\nx")
                .unwrap();
        let shape: Vec<_> = statements
            .all
            .iter()
            .map(|statement| {
                (
                    statement.lines.clone(),
                    statement.depth,
                    statements.code(statement).len(),
                )
            })
            .collect();
        assert_eq!(
            shape,
            [(1..=2, 0, 8), (3..=4, 1, 0), (6..=7, 1, 2), (8..=8, 0, 1)]
        );
    }
}
