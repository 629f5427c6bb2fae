//! Source code as names, marks and decoded strings, so that nothing in a comment or a string passes for a step.

use std::path::Path;

use gw_python::{Lexer, Lines, TokenKind};

use super::{Runner, literal};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Rust,
    Java,
    Kotlin,
    JavaScript,
    Python,
}

impl Language {
    pub fn of(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()? {
            "rs" => Self::Rust,
            "java" => Self::Java,
            "kt" => Self::Kotlin,
            "js" | "mjs" | "cjs" | "ts" | "mts" | "cts" => Self::JavaScript,
            "py" => Self::Python,
            _ => return None,
        })
    }

    pub fn serves(self, runner: Runner) -> bool {
        match runner {
            Runner::Rust => self == Self::Rust,
            Runner::CucumberJvm => matches!(self, Self::Java | Self::Kotlin),
            Runner::CucumberJs => self == Self::JavaScript,
            Runner::Behave | Runner::PytestBdd => self == Self::Python,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Kind<'a> {
    /// A name, a number or a mark. The end of a Python statement is `;`.
    Word(&'a str),
    /// `None` if it interpolates.
    Text(Option<String>),
    Regex(String),
}

#[derive(Debug, Clone)]
pub struct Token<'a> {
    pub kind: Kind<'a>,
    pub line: usize,
}

impl<'a> Token<'a> {
    /// Empty for a literal.
    pub fn word(&self) -> &'a str {
        if let Kind::Word(word) = self.kind {
            word
        } else {
            ""
        }
    }
}

/// The word at `index`, which may be before the start or past the end.
pub fn word_at<'a>(tokens: &[Token<'a>], index: usize) -> &'a str {
    tokens.get(index).map_or("", Token::word)
}

/// What stands between the bracket at `open` and its partner, split at commas, and the index after it.
pub fn arguments<'t, 'a>(
    tokens: &'t [Token<'a>],
    open: usize,
) -> Option<(Vec<&'t [Token<'a>]>, usize)> {
    /// Only the first few arguments matter, and an unbounded search would make nested calls quadratic.
    const MAX_TOKENS: usize = 2000;
    let (mut found, mut start, mut depth) = (Vec::new(), open + 1, 0);
    matches!(word_at(tokens, open), "(" | "[" | "{").then_some(())?;
    for (index, token) in tokens.iter().enumerate().skip(open).take(MAX_TOKENS) {
        depth += i32::from(matches!(token.word(), "(" | "[" | "{"))
            - i32::from(matches!(token.word(), ")" | "]" | "}"));
        if depth == 0 || (depth == 1 && token.word() == ",") {
            found.extend((start < index).then(|| &tokens[start..index]));
            start = index + 1;
        }
        if depth == 0 {
            return Some((found, start));
        }
    }
    found.push(tokens.get(start..start + 1)?);
    Some((found, start))
}

/// The value of `name = value` or `name: value` among some arguments.
pub fn named<'t, 'a>(arguments: &[&'t [Token<'a>]], name: &str) -> Option<&'t [Token<'a>]> {
    arguments
        .iter()
        .find(|it| word_at(it, 0) == name && matches!(word_at(it, 1), "=" | ":"))
        .map(|it| &it[2..])
}

pub fn tokens(text: &str, language: Language) -> Result<Vec<Token<'_>>, (usize, String)> {
    let lines = Lines::new(text);
    if language == Language::Python {
        return python(text, &lines);
    }
    let (mut tokens, mut rest) = (Vec::<Token<'_>>::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let line = lines.line_of(text.len() - rest.len());
        let is_name = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
        let starts_value = tokens.last().is_none_or(|last| {
            matches!(last.word(), "return" | "typeof" | "case")
                || last.word().ends_with(|c| "(,=:[!&|?{;>+".contains(c))
        });
        let (kind, length) = if let Some(length) = comment(rest, language) {
            (None, length)
        } else if let Some((kind, length)) = literal::read(rest, language, starts_value) {
            (Some(kind), length)
        } else {
            let length = if is_name(first) {
                rest.find(|c| !is_name(c)).unwrap_or(rest.len())
            } else {
                first.len_utf8()
            };
            (Some(Kind::Word(&rest[..length])), length)
        };
        tokens.extend(kind.map(|kind| Token { kind, line }));
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

fn comment(text: &str, language: Language) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find('\n').unwrap_or(text.len()));
    }
    let (nests, mut depth, mut at) = (matches!(language, Language::Rust | Language::Kotlin), 1, 2);
    text.starts_with("/*").then_some(())?;
    while depth > 0 && at < text.len() {
        match &text.as_bytes()[at..] {
            [b'*', b'/', ..] => (depth, at) = (depth - 1, at + 2),
            [b'/', b'*', ..] if nests => (depth, at) = (depth + 1, at + 2),
            _ => at += 1,
        }
    }
    Some(at)
}

fn python<'a>(text: &'a str, lines: &Lines) -> Result<Vec<Token<'a>>, (usize, String)> {
    let mut tokens = Vec::new();
    for token in Lexer::new(text) {
        let token =
            token.map_err(|error| (error.line, format!("it is not Python: {}", error.message)))?;
        let kinds = match token.kind {
            TokenKind::Comment | TokenKind::Indent | TokenKind::Dedent => continue,
            TokenKind::Newline => vec![Kind::Word(";")],
            TokenKind::String | TokenKind::Bytes | TokenKind::Interpolated => {
                literal::python(token.text(text)).unwrap_or_else(|| vec![Kind::Text(None)])
            }
            _ => vec![Kind::Word(token.text(text))],
        };
        tokens.extend(kinds.into_iter().map(|kind| Token {
            kind,
            line: lines.line_of(token.start),
        }));
    }
    Ok(tokens)
}
