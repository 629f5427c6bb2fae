//! Labels each token as code, comment or docstring without parsing, so that a comparison can stop early.

use std::collections::VecDeque;

use crate::{Error, Lexer, Token, TokenKind};

// A whole word, for the same reason as `TokenKind`.
#[repr(usize)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Code,
    Comment,
    /// Part of a docstring statement: its strings, any parentheses, and the `;` or line end that closes it.
    Docstring,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Position {
    /// Before the first statement of a module, class or function.
    BodyStart,
    /// Between `def` or `class` and its colon.
    Header {
        brackets: usize,
    },
    Elsewhere,
}

#[derive(Debug, Clone)]
pub struct CodeTokens<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    position: Position,
    /// Tokens read ahead to see whether a string is a whole statement.
    ahead: VecDeque<(Role, Token)>,
}

impl<'a> CodeTokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            lexer: Lexer::new(text),
            position: Position::BodyStart,
            ahead: VecDeque::new(),
        }
    }

    /// Streams over two texts that both start at the same point, shortly before the first byte that differs.
    /// What the texts share is lexed once.
    pub fn past_common_prefix(first: &'a str, second: &'a str) -> (Self, Self) {
        const CHECKPOINT_BYTES: usize = 512;
        let blocks = first
            .as_bytes()
            .chunks(CHECKPOINT_BYTES)
            .zip(second.as_bytes().chunks(CHECKPOINT_BYTES));
        let shared = blocks
            .take_while(|(one, other)| one == other)
            .map(|(one, _)| one.len())
            .sum::<usize>();
        let (mut scout, mut checkpoint) = (Lexer::new(first), Self::new(first));
        let mut last_code = 0;
        while let Some(Ok(token)) = scout.next().filter(|_| scout.offset() < shared) {
            match token.kind {
                TokenKind::Comment => {}
                // No docstring can follow a line that opens no block.
                TokenKind::Newline => {
                    if token.start > checkpoint.lexer.offset() + CHECKPOINT_BYTES
                        && first.as_bytes()[last_code] != b':'
                    {
                        (checkpoint.lexer, checkpoint.position) =
                            (scout.clone(), Position::Elsewhere);
                    }
                }
                _ => last_code = token.start,
            }
        }
        let twin = Self {
            text: second,
            lexer: checkpoint.lexer.over(second),
            ..checkpoint.clone()
        };
        (checkpoint, twin)
    }

    /// Whether all that is left of the two streams is certain to be alike.
    pub fn has_same_future(&self, other: &CodeTokens<'_>) -> bool {
        self.ahead.is_empty()
            && other.ahead.is_empty()
            && self.position == other.position
            && self.lexer.has_same_future(&other.lexer)
    }

    #[inline]
    fn label(&mut self, token: Token) -> Result<(Role, Token), Box<Error>> {
        let spelling = &self.text.as_bytes()[token.span()];
        self.position = match (self.position, token.kind, spelling) {
            (_, TokenKind::Comment, _) => return Ok((Role::Comment, token)),
            (_, TokenKind::Name, b"def" | b"class") => Position::Header { brackets: 0 },
            (Position::Elsewhere, ..)
            | (Position::BodyStart, TokenKind::Newline | TokenKind::Indent, _) => self.position,
            (Position::BodyStart, TokenKind::String, _) | (Position::BodyStart, _, b"(") => {
                self.position = Position::Elsewhere;
                return self.first_statement(token);
            }
            (Position::BodyStart, ..) => Position::Elsewhere,
            (Position::Header { brackets: 0 }, _, b":") => Position::BodyStart,
            (Position::Header { brackets }, _, b"(" | b"[" | b"{") => Position::Header {
                brackets: brackets + 1,
            },
            (Position::Header { brackets }, _, b")" | b"]" | b"}") => Position::Header {
                brackets: brackets.saturating_sub(1),
            },
            (Position::Header { .. }, ..) => self.position,
        };
        Ok((Role::Code, token))
    }

    /// Reads on while the statement can still be `(`* string+ `)`*, and labels what it read.
    fn first_statement(&mut self, first: Token) -> Result<(Role, Token), Box<Error>> {
        let mut read = vec![first];
        let (mut seen_string, mut closing) = (first.kind == TokenKind::String, false);
        let role = loop {
            let Some(token) = self.lexer.next().transpose()? else {
                break Role::Code;
            };
            read.push(token);
            match (token.kind, token.text(self.text)) {
                (TokenKind::Comment, _) => {}
                (TokenKind::String, _) if !closing => seen_string = true,
                (_, "(") if !seen_string => {}
                (_, ")") => closing = true,
                (TokenKind::Newline, _) | (_, ";") if seen_string => break Role::Docstring,
                _ => break Role::Code,
            }
        };
        let role_of = |token: &Token| {
            if token.kind == TokenKind::Comment {
                Role::Comment
            } else {
                role
            }
        };
        self.ahead
            .extend(read[1..].iter().map(|token| (role_of(token), *token)));
        Ok((role, first))
    }
}

impl Iterator for CodeTokens<'_> {
    type Item = Result<(Role, Token), Box<Error>>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if let Some(labelled) = self.ahead.pop_front() {
            return Some(Ok(labelled));
        }
        Some(self.lexer.next()?.and_then(|token| self.label(token)))
    }
}
