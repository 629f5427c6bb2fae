//! A streaming lexer that keeps spelling. An f- or t-string is one token, fields and all.
//!
//! Where it is coarser than CPython it joins tokens (`1if` is one) and never splits them, so equal token streams
//! mean equal programs.

mod strings;

use crate::limits::{MAX_BRACKETS, MAX_DECIMAL_DIGITS, MAX_INDENTS};
use crate::{Error, ErrorKind, Span};

// A whole word, because copying a token with padding in it stalls the processor.
#[repr(usize)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    /// An identifier or a keyword.
    Name,
    Number,
    /// A plain or raw `str` literal.
    String,
    Bytes,
    /// An f-string or a t-string.
    Interpolated,
    Operator,
    Comment,
    /// The end of a logical line. Like the two below, it has no text.
    Newline,
    Indent,
    Dedent,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub start: usize,
    pub end: usize,
}

impl Token {
    pub fn span(&self) -> Span {
        self.start..self.end
    }

    pub fn text<'a>(&self, source: &'a str) -> &'a str {
        &source[self.span()]
    }

    pub fn is_layout(&self) -> bool {
        matches!(
            self.kind,
            TokenKind::Newline | TokenKind::Indent | TokenKind::Dedent
        )
    }
}

/// Python measures indentation twice and demands that both agree, so that tab width cannot matter.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
struct Indentation {
    wide_tabs: usize,
    narrow_tabs: usize,
}

/// Yields the tokens of text decoded by [`crate::Source`], and nothing after the first error.
#[derive(Debug, Clone)]
pub struct Lexer<'a> {
    bytes: &'a [u8],
    at: usize,
    brackets: usize,
    indents: Vec<Indentation>,
    owed_dedents: usize,
    in_statement: bool,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            bytes: text.as_bytes(),
            at: 0,
            brackets: 0,
            indents: Vec::new(),
            owed_dedents: 0,
            in_statement: false,
        }
    }

    pub(crate) fn offset(&self) -> usize {
        self.at
    }

    /// This lexer's state over other text, which must be the same up to and including the current offset.
    pub(crate) fn over<'b>(&self, text: &'b str) -> Lexer<'b> {
        let Self {
            at,
            brackets,
            owed_dedents,
            in_statement,
            ..
        } = *self;
        Lexer {
            bytes: text.as_bytes(),
            at,
            brackets,
            indents: self.indents.clone(),
            owed_dedents,
            in_statement,
        }
    }

    /// Whether the two will yield the same tokens from here on.
    pub(crate) fn has_same_future(&self, other: &Lexer<'_>) -> bool {
        let rest = |lexer: &Lexer<'_>| {
            (
                lexer.bytes.len() - lexer.at,
                lexer.brackets,
                lexer.owed_dedents,
                lexer.in_statement,
            )
        };
        rest(self) == rest(other)
            && self.indents == other.indents
            && self.bytes[self.at..] == other.bytes[other.at..]
    }

    #[inline]
    fn advance(&mut self) -> Result<Option<Token>, Box<Error>> {
        if self.owed_dedents > 0 {
            self.owed_dedents -= 1;
            return Ok(Some(self.token(TokenKind::Dedent, self.at)));
        }
        let mut line_start = self.at;
        loop {
            let start = self.at;
            match self.peek(0) {
                None => return self.finish(),
                Some(b' ' | b'\t' | b'\x0c') => {
                    self.skip_while(|byte| matches!(byte, b' ' | b'\t' | b'\x0c'))
                }
                Some(b'\n') if self.in_statement && self.brackets == 0 => {
                    self.in_statement = false;
                    return Ok(Some(self.token(TokenKind::Newline, start)));
                }
                Some(b'\n') => {
                    self.at += 1;
                    line_start = self.at;
                }
                Some(b'#') => {
                    self.skip_comment();
                    return Ok(Some(self.token(TokenKind::Comment, start)));
                }
                // Python versions disagree on the indentation of a statement that opens with a backslash.
                Some(b'\\')
                    if self.in_statement
                        && self.peek(1) == Some(b'\n')
                        && self.peek(2).is_some() =>
                {
                    self.at += 2;
                }
                Some(b'\\') => return Err(self.syntax_error(start, "a stray backslash")),
                Some(_) if !self.in_statement => {
                    self.in_statement = true;
                    if let Some(kind) = self.indent_to(line_start)? {
                        return Ok(Some(self.token(kind, start)));
                    }
                }
                Some(first) => {
                    let kind = self.code_token(first)?;
                    return Ok(Some(self.token(kind, start)));
                }
            }
        }
    }

    fn finish(&mut self) -> Result<Option<Token>, Box<Error>> {
        if self.brackets > 0 {
            return Err(self.syntax_error(self.at, "a bracket is never closed"));
        }
        let kind = if std::mem::take(&mut self.in_statement) {
            Some(TokenKind::Newline)
        } else {
            self.indents.pop().map(|_| TokenKind::Dedent)
        };
        Ok(kind.map(|kind| self.token(kind, self.at)))
    }

    fn indent_to(&mut self, line_start: usize) -> Result<Option<TokenKind>, Box<Error>> {
        let new =
            self.bytes[line_start..self.at]
                .iter()
                .fold(Indentation::default(), |old, byte| match byte {
                    b' ' => Indentation {
                        wide_tabs: old.wide_tabs + 1,
                        narrow_tabs: old.narrow_tabs + 1,
                    },
                    b'\t' => Indentation {
                        wide_tabs: (old.wide_tabs / 8 + 1) * 8,
                        narrow_tabs: old.narrow_tabs + 1,
                    },
                    _ => Indentation::default(),
                });
        let current = self.indents.last().copied().unwrap_or_default();
        if new.wide_tabs > current.wide_tabs && new.narrow_tabs > current.narrow_tabs {
            if self.indents.len() == MAX_INDENTS {
                return Err(self.too_complex(format!("blocks nest more than {MAX_INDENTS} deep")));
            }
            self.indents.push(new);
            return Ok(Some(TokenKind::Indent));
        }
        let closed = self
            .indents
            .iter()
            .rev()
            .take_while(|open| open.wide_tabs > new.wide_tabs)
            .count();
        self.indents.truncate(self.indents.len() - closed);
        if new != self.indents.last().copied().unwrap_or_default() {
            return Err(self.syntax_error(
                self.at,
                "the indentation matches no outer level, or mixes tabs and spaces",
            ));
        }
        self.owed_dedents = closed.saturating_sub(1);
        Ok((closed > 0).then_some(TokenKind::Dedent))
    }

    #[inline]
    fn code_token(&mut self, first: u8) -> Result<TokenKind, Box<Error>> {
        let start = self.at;
        match first {
            b'0'..=b'9' => self.number(),
            b'.' if self.peek(1).is_some_and(|byte| byte.is_ascii_digit()) => self.number(),
            b'"' | b'\'' => self.string(start),
            _ if is_name_byte(first) => {
                self.skip_while(is_name_byte);
                let quoted = matches!(self.peek(0), Some(b'"' | b'\''));
                if quoted && strings::is_prefix(&self.bytes[start..self.at]) {
                    self.string(start)
                } else {
                    Ok(TokenKind::Name)
                }
            }
            _ => self.operator(first),
        }
    }

    fn number(&mut self) -> Result<TokenKind, Box<Error>> {
        let start = self.at;
        let hexadecimal = matches!(self.peek(1), Some(b'x' | b'X'));
        loop {
            self.skip_while(|byte| is_name_byte(byte) || byte == b'.');
            let after_exponent = !hexadecimal && matches!(self.bytes[self.at - 1], b'e' | b'E');
            if !(after_exponent && matches!(self.peek(0), Some(b'+' | b'-'))) {
                break;
            }
            self.at += 1;
        }
        if !hexadecimal && self.at - start > MAX_DECIMAL_DIGITS {
            return Err(self.too_complex(format!(
                "a number has more than {MAX_DECIMAL_DIGITS} digits"
            )));
        }
        Ok(TokenKind::Number)
    }

    fn operator(&mut self, first: u8) -> Result<TokenKind, Box<Error>> {
        self.at += match (first, self.peek(1), self.peek(2)) {
            (b'(' | b'[' | b'{', ..) => self.open_bracket().map(|()| 1)?,
            (b')' | b']' | b'}', ..) if self.brackets > 0 => {
                self.brackets -= 1;
                1
            }
            (b'.', Some(b'.'), Some(b'.')) => 3,
            (b',' | b'.' | b';' | b'~', ..) => 1,
            (b'*' | b'/' | b'<' | b'>', Some(second), third) if second == first => {
                2 + usize::from(third == Some(b'='))
            }
            (b'-', Some(b'>'), _) => 2,
            (
                b'+' | b'-' | b'*' | b'/' | b'%' | b'@' | b'&' | b'|' | b'^' | b'<' | b'>' | b'='
                | b'!' | b':',
                next,
                _,
            ) => 1 + usize::from(next == Some(b'=')),
            _ => {
                return Err(
                    self.syntax_error(self.at, format!("an unexpected {:?}", char::from(first)))
                );
            }
        };
        Ok(TokenKind::Operator)
    }

    fn open_bracket(&mut self) -> Result<(), Box<Error>> {
        self.brackets += 1;
        if self.brackets > MAX_BRACKETS {
            return Err(self.too_complex(format!("brackets nest more than {MAX_BRACKETS} deep")));
        }
        Ok(())
    }

    #[inline]
    fn peek(&self, ahead: usize) -> Option<u8> {
        self.bytes.get(self.at + ahead).copied()
    }

    #[inline]
    fn skip_while(&mut self, keep: impl Fn(u8) -> bool) {
        let rest = &self.bytes[self.at..];
        self.at += rest
            .iter()
            .position(|&byte| !keep(byte))
            .unwrap_or(rest.len());
    }

    fn skip_comment(&mut self) {
        self.at = memchr::memchr(b'\n', &self.bytes[self.at..])
            .map_or(self.bytes.len(), |length| self.at + length);
    }

    fn token(&self, kind: TokenKind, start: usize) -> Token {
        Token {
            kind,
            start,
            end: self.at,
        }
    }

    #[cold]
    fn syntax_error(&self, offset: usize, message: impl Into<String>) -> Box<Error> {
        Box::new(Error::at(ErrorKind::Syntax, self.bytes, offset, message))
    }

    #[cold]
    fn too_complex(&self, message: String) -> Box<Error> {
        Box::new(Error::at(
            ErrorKind::TooComplex,
            self.bytes,
            self.at,
            message,
        ))
    }
}

impl Iterator for Lexer<'_> {
    // Boxed, so that the common case stays small.
    type Item = Result<Token, Box<Error>>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.advance()
            .inspect_err(|_| *self = Lexer::new(""))
            .transpose()
    }
}

#[inline]
fn is_name_byte(byte: u8) -> bool {
    // The hottest test in the lexer, so a table.
    const TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0_u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelled(text: &str) -> String {
        let spell = |token: Token| {
            if token.is_layout() {
                format!("{:?}", token.kind)
            } else {
                token.text(text).into()
            }
        };
        Lexer::new(text)
            .map(|token| spell(token.unwrap()))
            .collect::<Vec<String>>()
            .join("|")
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
