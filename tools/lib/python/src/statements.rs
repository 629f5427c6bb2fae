//! A module as logical lines, which is what coverage.py calls statements.

use std::ops::{Range, RangeInclusive};

use crate::{CodeTokens, Error, Role, Token, TokenKind};

/// One logical line: a simple statement, several joined by `;`, a decorator, or a header up to its block.
#[derive(Debug, Clone)]
pub struct Statement {
    pub lines: RangeInclusive<usize>,
    /// How many blocks it is inside.
    pub depth: usize,
    pub holds_docstring: bool,
    code: Range<usize>,
}

#[derive(Debug)]
pub struct Statements<'a> {
    pub all: Vec<Statement>,
    code: Vec<&'a str>,
}

impl<'a> Statements<'a> {
    /// Takes text decoded by [`crate::Source`]. It needs no parser, so it knows no limit of Python version.
    pub fn read(text: &'a str) -> Result<Self, Error> {
        let (mut line, mut counted) = (1, 0);
        let mut line_at = |offset: usize| {
            line += memchr::memchr_iter(
                b'\n',
                &text.as_bytes()[std::mem::replace(&mut counted, offset)..offset],
            )
            .count();
            line
        };
        let (mut all, mut code) = (Vec::new(), Vec::with_capacity(text.len() / 4));
        let (mut depth, mut first_code, mut holds_docstring) = (0_usize, 0, false);
        let mut first: Option<Token> = None;
        for labelled in CodeTokens::new(text) {
            let (role, token) = labelled.map_err(|error| *error)?;
            match token.kind {
                TokenKind::Comment => {}
                TokenKind::Indent => depth += 1,
                TokenKind::Dedent => depth = depth.saturating_sub(1),
                TokenKind::Newline => {
                    let lines = line_at(first.take().unwrap_or(token).start)..=line_at(token.start);
                    all.push(Statement {
                        lines,
                        depth,
                        holds_docstring,
                        code: first_code..code.len(),
                    });
                    (first_code, holds_docstring) = (code.len(), false);
                }
                _ => {
                    first.get_or_insert(token);
                    holds_docstring |= role == Role::Docstring;
                    code.extend((role == Role::Code).then(|| token.text(text)));
                }
            }
        }
        Ok(Self { all, code })
    }

    /// The spelling of a statement's tokens, without comments or a docstring.
    pub fn code(&self, statement: &Statement) -> &[&'a str] {
        &self.code[statement.code.clone()]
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
            .map(|it| (it.lines.clone(), it.depth, statements.code(it).len()))
            .collect();
        assert_eq!(
            shape,
            [(1..=2, 0, 8), (3..=4, 1, 0), (6..=7, 1, 2), (8..=8, 0, 1)]
        );
    }
}
