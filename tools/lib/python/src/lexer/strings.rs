//! Finds where a string literal ends. Fields of f- and t-strings follow PEP 701: they may reuse the quote.

use super::{Lexer, TokenKind};
use crate::Error;
use crate::limits::MAX_CHAIN;

pub(super) fn is_prefix(name: &[u8]) -> bool {
    const PREFIXES: [&[u8]; 11] = [
        b"r", b"u", b"b", b"f", b"t", b"br", b"rb", b"fr", b"rf", b"tr", b"rt",
    ];
    PREFIXES
        .iter()
        .any(|prefix| prefix.eq_ignore_ascii_case(name))
}

#[derive(Clone, Copy)]
struct Quoting {
    start: usize,
    quote: u8,
    triple: bool,
    raw: bool,
}

impl Lexer<'_> {
    /// Reads the literal whose prefix began at `start`; the lexer stands on its opening quote.
    pub(super) fn string(&mut self, start: usize) -> Result<TokenKind, Box<Error>> {
        let prefix = &self.bytes[start..self.at];
        let has = |letter: u8| prefix.iter().any(|byte| byte.eq_ignore_ascii_case(&letter));
        let quote = self.bytes[self.at];
        let triple = self.bytes[self.at..].starts_with(&[quote; 3]);
        let quoting = Quoting {
            start,
            quote,
            triple,
            raw: has(b'r'),
        };
        self.at += if triple { 3 } else { 1 };
        if has(b'f') || has(b't') {
            self.interpolated_text(quoting, false)?;
            return Ok(TokenKind::Interpolated);
        }
        self.plain_text(quoting)?;
        Ok(if has(b'b') {
            TokenKind::Bytes
        } else {
            TokenKind::String
        })
    }

    fn plain_text(&mut self, quoting: Quoting) -> Result<(), Box<Error>> {
        let line_end = if quoting.triple { quoting.quote } else { b'\n' };
        loop {
            let rest = self.bytes.get(self.at..).unwrap_or_default();
            self.at += memchr::memchr3(quoting.quote, b'\\', line_end, rest)
                .ok_or_else(|| self.unclosed(quoting))?;
            match self.peek(0).unwrap_or_default() {
                b'\\' => self.at += 2,
                b'\n' => return Err(self.unclosed(quoting)),
                _ if self.take_closing_quote(quoting) => return Ok(()),
                _ => self.at += 1,
            }
        }
    }

    /// Reads to the closing quote or, in a format spec, to the brace that closes its field.
    fn interpolated_text(&mut self, quoting: Quoting, in_spec: bool) -> Result<(), Box<Error>> {
        loop {
            match (self.peek(0), self.peek(1)) {
                (None, _) => return Err(self.unclosed(quoting)),
                (Some(b'\n'), _) if !quoting.triple => return Err(self.unclosed(quoting)),
                (Some(b'\\'), Some(b'{' | b'}')) => self.at += 1,
                (Some(b'\\'), Some(b'N')) if !quoting.raw && self.peek(2) == Some(b'{') => {
                    self.skip_while(|byte| byte != b'}' && byte != quoting.quote && byte != b'\n');
                    self.at += usize::from(self.peek(0) == Some(b'}'));
                }
                (Some(b'\\'), _) => self.at += 2,
                (Some(b'{'), Some(b'{')) | (Some(b'}'), Some(b'}')) if !in_spec => self.at += 2,
                (Some(b'{'), _) => self.field(quoting)?,
                (Some(b'}'), _) if in_spec => return Ok(()),
                (Some(b'}'), _) => {
                    return Err(self.syntax_error(self.at, "a single '}' in an f-string"));
                }
                _ if self.take_closing_quote(quoting) => {
                    return if in_spec {
                        Err(self.unclosed(quoting))
                    } else {
                        Ok(())
                    };
                }
                _ => self.at += 1,
            }
        }
    }

    /// Reads `{expression!conversion:spec}`. The field counts as a bracket, which bounds this recursion.
    fn field(&mut self, quoting: Quoting) -> Result<(), Box<Error>> {
        let start = self.at;
        self.open_bracket()?;
        self.at += 1;
        let depth = self.brackets;
        while self.brackets >= depth {
            match self.peek(0) {
                None => return Err(self.unclosed(quoting)),
                Some(b' ' | b'\t' | b'\x0c' | b'\n' | b'\\') => self.at += 1,
                Some(b'#') => self.skip_comment(),
                Some(b':') if self.brackets == depth => self.interpolated_text(quoting, true)?,
                Some(first) => drop(self.code_token(first)?),
            }
        }
        if self.at - start > MAX_CHAIN {
            return Err(self.too_complex(format!("an f-string field is over {MAX_CHAIN} bytes")));
        }
        Ok(())
    }

    fn take_closing_quote(&mut self, quoting: Quoting) -> bool {
        let closing = &[quoting.quote; 3][..if quoting.triple { 3 } else { 1 }];
        let found = self.bytes[self.at..].starts_with(closing);
        if found {
            self.at += closing.len();
        }
        found
    }

    fn unclosed(&self, quoting: Quoting) -> Box<Error> {
        self.syntax_error(quoting.start, "a string is never closed")
    }
}
