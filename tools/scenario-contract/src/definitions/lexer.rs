//! Splits source code into words and decoded literals, so that nothing in a comment or a string
//! passes for a step definition.

use gw_python::Lines;

use super::language::Language;
use super::literal;
use super::token::{Kind, Token};

/// Whatever is not understood becomes words.
pub(super) fn tokens(text: &str, language: Language) -> Vec<Token<'_>> {
    let lines = Lines::new(text);
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        if let Some(length) = comment_length(rest, language) {
            rest = rest[length..].trim_start();
            continue;
        }
        let line = lines.line_of(text.len() - rest.len());
        let may_be_regex =
            language == Language::JavaScript && first == '/' && expects_value(tokens.last());
        let literal = if may_be_regex {
            literal::regex(rest)
        } else {
            literal::string(rest, language)
        };
        let (kind, length) = match literal {
            Some(literal) => (literal.kind, literal.length),
            None => {
                let word = leading_word(rest, first);
                (Kind::Word(word), word.len())
            }
        };
        tokens.push(Token { kind, line });
        rest = rest[length..].trim_start();
    }
    tokens
}

/// Whether a value comes after `previous`. Only then does `/` start a regex and not a division.
fn expects_value(previous: Option<&Token<'_>>) -> bool {
    let Some(previous) = previous else {
        return true;
    };
    match previous.word() {
        "return" | "typeof" | "case" => true,
        mark => mark.ends_with(|last| "(,=:[!&|?{;>+".contains(last)),
    }
}

/// Returns the name or number that `text` starts with, or else its `first` character.
fn leading_word(text: &str, first: char) -> &str {
    let length = if is_name_character(first) {
        text.find(|c| !is_name_character(c)).unwrap_or(text.len())
    } else {
        first.len_utf8()
    };
    &text[..length]
}

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// Returns the length of the comment that `text` starts with, if it starts with one.
fn comment_length(text: &str, language: Language) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find('\n').unwrap_or(text.len()));
    }
    if !text.starts_with("/*") {
        return None;
    }
    let comments_nest = matches!(language, Language::Rust | Language::Kotlin);
    let mut depth = 1;
    let mut at = "/*".len();
    while depth > 0 && at < text.len() {
        match &text.as_bytes()[at..] {
            [b'*', b'/', ..] => {
                depth -= 1;
                at += 2;
            }
            [b'/', b'*', ..] if comments_nest => {
                depth += 1;
                at += 2;
            }
            _ => at += 1,
        }
    }
    Some(at)
}
