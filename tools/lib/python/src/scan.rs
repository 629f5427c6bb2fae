//! Finds where one name, number, operator or string ends.
//!
//! A field of an f- or t-string holds code, which since PEP 701 may reuse the string's own quote.
//! Finding the end of such a string therefore takes scanning the tokens inside it.

use crate::cursor::{Cursor, LexResult};
use crate::error::Error;
use crate::limits::{MAX_CHAIN, MAX_DECIMAL_DIGITS};
use crate::token::TokenKind;

/// These may stand before a quote, in either case. See "String prefixes" in Python's reference.
const STRING_PREFIXES: [&[u8]; 11] = [
    b"r", b"u", b"b", b"f", b"t", b"br", b"rb", b"fr", b"rf", b"tr", b"rt",
];

/// How the string that is being read was opened.
#[derive(Clone, Copy)]
struct Quoting {
    /// The offset of the string's prefix, or of its quote if it has none.
    start: usize,
    quote: u8,
    is_triple: bool,
    is_raw: bool,
}

impl Quoting {
    fn quote_count(self) -> usize {
        if self.is_triple { 3 } else { 1 }
    }
}

/// The two kinds of text in an f- or t-string, in both of which a `{` opens a field.
#[derive(Clone, Copy, PartialEq, Eq)]
enum TextKind {
    /// The string's own text, which runs to the closing quote.
    Body,
    /// The text after the `:` in a field, which runs to the field's `}`.
    FormatSpec,
}

impl Cursor<'_> {
    /// Reads the token that starts at the cursor with the byte `first`.
    #[inline]
    pub fn code_token(&mut self, first: u8) -> LexResult<TokenKind> {
        let start = self.offset;
        match first {
            b'0'..=b'9' => self.number(),
            b'.' if self.peek(1).is_some_and(|byte| byte.is_ascii_digit()) => self.number(),
            b'"' | b'\'' => self.string(start),
            _ if is_name_byte(first) => {
                self.skip_while(is_name_byte);
                let quote_is_next = matches!(self.peek(0), Some(b'"' | b'\''));
                if quote_is_next && is_string_prefix(&self.bytes[start..self.offset]) {
                    self.string(start)
                } else {
                    Ok(TokenKind::Name)
                }
            }
            _ => self.operator(first),
        }
    }

    /// Reads a number, with any letters and dots that touch it.
    fn number(&mut self) -> LexResult<TokenKind> {
        let start = self.offset;
        let is_hexadecimal = matches!(self.peek(1), Some(b'x' | b'X'));
        loop {
            self.skip_while(|byte| is_name_byte(byte) || byte == b'.');
            // The sign in `1e-3` is part of the number, and the one in `0xe-3` is not.
            let exponent_sign_is_next = !is_hexadecimal
                && matches!(self.bytes[self.offset - 1], b'e' | b'E')
                && matches!(self.peek(0), Some(b'+' | b'-'));
            if !exponent_sign_is_next {
                break;
            }
            self.offset += 1;
        }
        if !is_hexadecimal && self.offset - start > MAX_DECIMAL_DIGITS {
            let message = format!("a number has more than {MAX_DECIMAL_DIGITS} digits");
            return Err(self.too_complex(message));
        }
        Ok(TokenKind::Number)
    }

    fn operator(&mut self, first: u8) -> LexResult<TokenKind> {
        let length = match first {
            b'(' | b'[' | b'{' => {
                self.open_bracket()?;
                1
            }
            b')' | b']' | b'}' if self.brackets > 0 => {
                self.brackets -= 1;
                1
            }
            b'.' if self.peek(1) == Some(b'.') && self.peek(2) == Some(b'.') => 3,
            b',' | b'.' | b';' | b'~' => 1,
            b'*' | b'/' | b'<' | b'>' if self.peek(1) == Some(first) => self.with_equals_sign(2),
            b'-' if self.peek(1) == Some(b'>') => 2,
            b'+' | b'-' | b'*' | b'/' | b'%' | b'@' | b'&' | b'|' | b'^' | b'<' | b'>' | b'='
            | b'!' | b':' => self.with_equals_sign(1),
            _ => {
                let message = format!("an unexpected {:?}", char::from(first));
                return Err(self.syntax_error(self.offset, message));
            }
        };
        self.offset += length;
        Ok(TokenKind::Operator)
    }

    /// Adds one to the length of the operator at the cursor if `=` follows it, as in `**=`.
    #[inline]
    fn with_equals_sign(&self, length: usize) -> usize {
        length + usize::from(self.peek(length) == Some(b'='))
    }

    /// Reads a string whose prefix began at `start`. The cursor is on the opening quote.
    fn string(&mut self, start: usize) -> LexResult<TokenKind> {
        let prefix = &self.bytes[start..self.offset];
        let quote = self.bytes[self.offset];
        let quoting = Quoting {
            start,
            quote,
            is_triple: self.rest().starts_with(&[quote; 3]),
            is_raw: has_letter(prefix, b'r'),
        };
        self.offset += quoting.quote_count();
        if has_letter(prefix, b'f') || has_letter(prefix, b't') {
            self.interpolated_text(quoting, TextKind::Body)?;
            return Ok(TokenKind::Interpolated);
        }
        self.plain_text(quoting)?;
        if has_letter(prefix, b'b') {
            Ok(TokenKind::Bytes)
        } else {
            Ok(TokenKind::String)
        }
    }

    /// Reads the text of a string without fields, and its closing quote.
    fn plain_text(&mut self, quoting: Quoting) -> LexResult<()> {
        // `memchr3` finds the first of exactly three bytes: the quote, a backslash and a line break.
        // A triple-quoted string may hold line breaks, so for it the quote is given twice instead.
        let third_stop = if quoting.is_triple {
            quoting.quote
        } else {
            b'\n'
        };
        loop {
            // A backslash as the last byte moves the cursor past the end.
            let rest = self.bytes.get(self.offset..).unwrap_or_default();
            let Some(distance) = memchr::memchr3(quoting.quote, b'\\', third_stop, rest) else {
                return Err(self.unclosed(quoting));
            };
            self.offset += distance;
            match rest[distance] {
                // Even in a raw string, a quote after a backslash does not close it.
                b'\\' => self.offset += 2,
                b'\n' => return Err(self.unclosed(quoting)),
                _ if self.take_closing_quote(quoting) => return Ok(()),
                _ => self.offset += 1,
            }
        }
    }

    /// Reads the text of an f- or t-string. It consumes the closing quote of a body, but stops
    /// before the `}` that ends a format spec.
    fn interpolated_text(&mut self, quoting: Quoting, kind: TextKind) -> LexResult<()> {
        loop {
            match (self.peek(0), self.peek(1)) {
                (None, _) => return Err(self.unclosed(quoting)),
                (Some(b'\n'), _) if !quoting.is_triple => return Err(self.unclosed(quoting)),

                // A backslash does not escape a brace.
                (Some(b'\\'), Some(b'{' | b'}')) => self.offset += 1,
                (Some(b'\\'), Some(b'N')) if !quoting.is_raw && self.peek(2) == Some(b'{') => {
                    self.skip_named_escape(quoting);
                }
                (Some(b'\\'), _) => self.offset += 2,

                // A doubled brace stands for itself.
                (Some(b'{'), Some(b'{')) | (Some(b'}'), Some(b'}')) if kind == TextKind::Body => {
                    self.offset += 2;
                }
                (Some(b'{'), _) => self.field(quoting)?,
                (Some(b'}'), _) if kind == TextKind::FormatSpec => return Ok(()),
                (Some(b'}'), _) => {
                    return Err(self.syntax_error(self.offset, "a single '}' in an f-string"));
                }

                _ if self.take_closing_quote(quoting) => {
                    return match kind {
                        TextKind::Body => Ok(()),
                        TextKind::FormatSpec => Err(self.unclosed(quoting)),
                    };
                }
                _ => self.offset += 1,
            }
        }
    }

    /// Skips an escape such as `\N{BULLET}`, whose braces are not a field.
    fn skip_named_escape(&mut self, quoting: Quoting) {
        self.skip_while(|byte| byte != b'}' && byte != quoting.quote && byte != b'\n');
        if self.peek(0) == Some(b'}') {
            self.offset += 1;
        }
    }

    /// Reads `{expression!conversion:spec}`. The field counts as a bracket, so the limit on
    /// brackets also bounds the recursion through nested strings.
    fn field(&mut self, quoting: Quoting) -> LexResult<()> {
        let start = self.offset;
        self.open_bracket()?;
        self.offset += 1;
        let field_depth = self.brackets;
        // The closing brace is read as an operator, which lowers the count and ends the loop.
        while self.brackets >= field_depth {
            match self.peek(0) {
                None => return Err(self.unclosed(quoting)),
                Some(b' ' | b'\t' | b'\x0c' | b'\n' | b'\\') => self.offset += 1,
                Some(b'#') => self.skip_comment(),
                Some(b':') if self.brackets == field_depth => {
                    self.interpolated_text(quoting, TextKind::FormatSpec)?;
                }
                Some(first) => {
                    self.code_token(first)?;
                }
            }
        }
        // A field is not split into tokens that could be counted, so its bytes bound its depth.
        if self.offset - start > MAX_CHAIN {
            return Err(self.too_complex(format!("an f-string field is over {MAX_CHAIN} bytes")));
        }
        Ok(())
    }

    /// Consumes the string's closing quote if it comes next, and returns whether it did.
    fn take_closing_quote(&mut self, quoting: Quoting) -> bool {
        let closing = &[quoting.quote; 3][..quoting.quote_count()];
        let is_next = self.rest().starts_with(closing);
        if is_next {
            self.offset += closing.len();
        }
        is_next
    }

    fn unclosed(&self, quoting: Quoting) -> Box<Error> {
        self.syntax_error(quoting.start, "a string is never closed")
    }
}

fn is_string_prefix(name: &[u8]) -> bool {
    STRING_PREFIXES
        .iter()
        .any(|prefix| prefix.eq_ignore_ascii_case(name))
}

fn has_letter(prefix: &[u8], letter: u8) -> bool {
    prefix.iter().any(|byte| byte.eq_ignore_ascii_case(&letter))
}

/// Whether a byte can be part of a name. Every byte outside ASCII counts, and it is left to the
/// parser to refuse the characters that Python does.
#[inline]
fn is_name_byte(byte: u8) -> bool {
    // This is the lexer's most frequent test, so it is a table built at compile time.
    const TABLE: [bool; 256] = {
        let mut table = [true; 256];
        let mut byte = 0_u8;
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}
