//! A streaming lexer that keeps spelling. An f- or t-string is one token, fields and all.
//!
//! Where the lexer differs from CPython's, it joins tokens (`1if` is one) and never splits them, so
//! equal token streams mean equal programs.
//!
//! This module handles what lies between tokens: spaces, comments, line ends and indentation.
//! `scan` reads the tokens themselves.

use crate::cursor::{Cursor, LexResult};
use crate::error::Error;
use crate::limits::MAX_INDENTS;
use crate::token::{Token, TokenKind};

const FORM_FEED: u8 = 0x0c;
const WIDE_TAB_COLUMNS: usize = 8;

/// Python measures indentation twice and demands that both agree, so that tab width cannot matter.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
struct Indentation {
    /// The width if a tab moves to the next multiple of eight columns.
    with_wide_tabs: usize,
    /// The width if a tab is one column.
    with_narrow_tabs: usize,
}

impl Indentation {
    fn measure(whitespace: &[u8]) -> Self {
        let mut width = Self::default();
        for byte in whitespace {
            match byte {
                b' ' => {
                    width.with_wide_tabs += 1;
                    width.with_narrow_tabs += 1;
                }
                b'\t' => {
                    let tab_stops = width.with_wide_tabs / WIDE_TAB_COLUMNS + 1;
                    width.with_wide_tabs = tab_stops * WIDE_TAB_COLUMNS;
                    width.with_narrow_tabs += 1;
                }
                // A form feed starts the count again.
                _ => width = Self::default(),
            }
        }
        width
    }

    fn is_deeper_than(self, other: Self) -> bool {
        self.with_wide_tabs > other.with_wide_tabs && self.with_narrow_tabs > other.with_narrow_tabs
    }
}

/// Yields the tokens of text decoded by [`crate::Source`], and nothing after the first error.
#[derive(Debug, Clone)]
pub struct Lexer<'a> {
    cursor: Cursor<'a>,
    /// The indentation of each open block, outermost first.
    open_blocks: Vec<Indentation>,
    /// One line can close several blocks. This counts the `Dedent` tokens that are still to come.
    pending_dedents: usize,
    /// Whether the current logical line has begun, so that its indentation is dealt with.
    in_statement: bool,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            cursor: Cursor::new(text),
            open_blocks: Vec::new(),
            pending_dedents: 0,
            in_statement: false,
        }
    }

    /// Returns the offset of the next byte to read.
    pub(crate) fn offset(&self) -> usize {
        self.cursor.offset
    }

    /// Returns a lexer that goes on from this one's state in `text`. The two texts must be the same
    /// up to and including the byte at the current offset.
    pub(crate) fn continue_in<'b>(&self, text: &'b str) -> Lexer<'b> {
        Lexer {
            cursor: Cursor {
                bytes: text.as_bytes(),
                offset: self.cursor.offset,
                brackets: self.cursor.brackets,
            },
            open_blocks: self.open_blocks.clone(),
            pending_dedents: self.pending_dedents,
            in_statement: self.in_statement,
        }
    }

    /// Whether the two lexers are in the same state with the same text left, so that they will
    /// yield the same tokens from here on.
    pub(crate) fn rest_is_identical(&self, other: &Lexer<'_>) -> bool {
        self.cursor.brackets == other.cursor.brackets
            && self.pending_dedents == other.pending_dedents
            && self.in_statement == other.in_statement
            && self.open_blocks == other.open_blocks
            && self.cursor.rest() == other.cursor.rest()
    }

    #[inline]
    fn next_token(&mut self) -> LexResult<Option<Token>> {
        if self.pending_dedents > 0 {
            self.pending_dedents -= 1;
            return Ok(Some(self.layout_token(TokenKind::Dedent)));
        }
        let mut line_start = self.cursor.offset;
        loop {
            let start = self.cursor.offset;
            match self.cursor.peek(0) {
                None => return self.token_at_end_of_text(),
                Some(b' ' | b'\t' | FORM_FEED) => {
                    self.cursor
                        .skip_while(|byte| matches!(byte, b' ' | b'\t' | FORM_FEED));
                }
                // The line break itself is left for the next call, which skips it as a blank line.
                Some(b'\n') if self.in_statement && self.cursor.brackets == 0 => {
                    self.in_statement = false;
                    return Ok(Some(self.layout_token(TokenKind::Newline)));
                }
                Some(b'\n') => {
                    self.cursor.offset += 1;
                    line_start = self.cursor.offset;
                }
                Some(b'#') => {
                    self.cursor.skip_comment();
                    return Ok(Some(self.cursor.token(TokenKind::Comment, start)));
                }
                Some(b'\\') if self.backslash_continues_line() => self.cursor.offset += 2,
                Some(b'\\') => return Err(self.cursor.syntax_error(start, "a stray backslash")),
                Some(_) if !self.in_statement => {
                    self.in_statement = true;
                    if let Some(kind) = self.apply_indentation(line_start)? {
                        return Ok(Some(self.layout_token(kind)));
                    }
                }
                Some(first) => {
                    let kind = self.cursor.code_token(first)?;
                    return Ok(Some(self.cursor.token(kind, start)));
                }
            }
        }
    }

    /// Whether the backslash at the cursor joins its line to a next one.
    ///
    /// One that comes before a statement's first token is refused, because Python versions disagree
    /// on how such a statement is indented.
    fn backslash_continues_line(&self) -> bool {
        self.in_statement && self.cursor.peek(1) == Some(b'\n') && self.cursor.peek(2).is_some()
    }

    /// Ends the last statement, and then closes one open block on each call.
    fn token_at_end_of_text(&mut self) -> LexResult<Option<Token>> {
        if self.cursor.brackets > 0 {
            let message = "a bracket is never closed";
            return Err(self.cursor.syntax_error(self.cursor.offset, message));
        }
        if self.in_statement {
            self.in_statement = false;
            return Ok(Some(self.layout_token(TokenKind::Newline)));
        }
        match self.open_blocks.pop() {
            Some(_) => Ok(Some(self.layout_token(TokenKind::Dedent))),
            None => Ok(None),
        }
    }

    /// Opens or closes blocks for the statement that starts at the cursor. Returns the first token
    /// that this calls for, or `None` if the statement stays in the current block.
    fn apply_indentation(&mut self, line_start: usize) -> LexResult<Option<TokenKind>> {
        let indentation = Indentation::measure(&self.cursor.bytes[line_start..self.cursor.offset]);
        if indentation.is_deeper_than(self.block_indentation()) {
            if self.open_blocks.len() == MAX_INDENTS {
                let message = format!("blocks nest more than {MAX_INDENTS} deep");
                return Err(self.cursor.too_complex(message));
            }
            self.open_blocks.push(indentation);
            return Ok(Some(TokenKind::Indent));
        }

        let mut closed_blocks = 0;
        while self.block_indentation().with_wide_tabs > indentation.with_wide_tabs {
            self.open_blocks.pop();
            closed_blocks += 1;
        }
        if indentation != self.block_indentation() {
            let message = "the indentation matches no outer level, or mixes tabs and spaces";
            return Err(self.cursor.syntax_error(self.cursor.offset, message));
        }
        if closed_blocks == 0 {
            return Ok(None);
        }
        self.pending_dedents = closed_blocks - 1;
        Ok(Some(TokenKind::Dedent))
    }

    /// Returns the indentation of the innermost open block, which is zero at the top level.
    fn block_indentation(&self) -> Indentation {
        self.open_blocks.last().copied().unwrap_or_default()
    }

    /// Makes a token without text, at the cursor.
    fn layout_token(&self, kind: TokenKind) -> Token {
        self.cursor.token(kind, self.cursor.offset)
    }
}

impl Iterator for Lexer<'_> {
    type Item = Result<Token, Box<Error>>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        match self.next_token() {
            Ok(token) => token.map(Ok),
            Err(error) => {
                // A lexer over no text yields nothing more.
                *self = Lexer::new("");
                Some(Err(error))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Joins the tokens of `text` with `|`. A layout token is shown by its kind.
    fn spelled(text: &str) -> String {
        let mut spellings = Vec::new();
        for token in Lexer::new(text).map(Result::unwrap) {
            if token.is_layout() {
                spellings.push(format!("{:?}", token.kind));
            } else {
                spellings.push(token.text(text).to_owned());
            }
        }
        spellings.join("|")
    }

    #[test]
    fn layout_ignores_blank_lines_comments_and_brackets() {
        assert_eq!(
            spelled("if a:\n\n # c\n  b(\n1)\nc"),
            "if|a|:|Newline|# c|Indent|b|(|1|)|Newline|Dedent|c|Newline"
        );
    }

    #[test]
    fn a_number_keeps_a_keyword_that_touches_it() {
        assert_eq!(spelled("1if 1e-3**0xe+.5"), "1if|1e-3|**|0xe|+|.5|Newline");
    }

    #[test]
    fn an_interpolated_string_is_one_token() {
        for text in [
            r#"f"{d["k"]}""#,
            r#"f"{x:#>{w}} {{ # }}""#,
            r#"f"{x:'^9}\N{BULLET}\{y}""#,
            r#"rf"\N{"a"}\"""#,
            "t'{a # }'\n}'",
            r#"f"{x:=5}{(y:=1)}{a!=b}{ {1:2}[1]!r}""#,
            "f'''{x:\n}''a'''",
        ] {
            assert_eq!(spelled(text), format!("{text}|Newline"));
        }
    }

    #[test]
    fn what_cpython_cannot_tokenize_is_an_error() {
        for text in [
            "'a\n'",
            "(",
            ")",
            "a \\\n",
            "if a:\n        b\n\tc",
            "if a:\n  b\n c",
            "f'{a'",
            "f'}'",
            "a ? b",
        ] {
            assert!(Lexer::new(text).any(|token| token.is_err()), "{text:?}");
        }
    }
}
