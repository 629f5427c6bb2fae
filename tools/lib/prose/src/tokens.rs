//! The heart of the proof: both versions spell the same code tokens, indentation included.

use gw_python::{CodeTokens, Lines, Role, Token, TokenKind};

use crate::side::Version;
use crate::verdict::{Reason, Refusal, excerpt};

/// Python still accepts these keywords straight after a number, as in `1if`, but warns of it. The
/// list is from "Deprecated" in "What's New in Python 3.10".
const KEYWORDS_AFTER_NUMBER: [&str; 8] = ["and", "else", "for", "if", "in", "is", "not", "or"];

/// A token without its position, which is all that is compared.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Spelling<'a> {
    kind: TokenKind,
    text: &'a str,
}

impl<'a> Spelling<'a> {
    fn of(token: Token, source: &'a str) -> Self {
        Self {
            kind: token.kind,
            text: token.text(source),
        }
    }
}

pub(crate) fn same_code(base: &str, head: &str) -> Result<(), Refusal> {
    let (mut old_tokens, mut new_tokens) = CodeTokens::past_common_prefix(base, head);
    let mut statement_count = 0_usize;
    loop {
        let new_token = next_code(Version::Head, &mut new_tokens)?;
        let old_token = next_code(Version::Base, &mut old_tokens)?;
        let old = old_token.map(|token| Spelling::of(token, base));
        let new = new_token.map(|token| Spelling::of(token, head));
        if old != new {
            let offset = new_token.map_or(head.len(), |token| token.start);
            return Err(explain_difference(old, new, head, offset));
        }
        let Some(token) = new_token else {
            return Ok(());
        };
        if token.kind == TokenKind::Newline {
            statement_count += 1;
            // Past the last edit the texts are the same, and lexing can stop. Testing for that can
            // cost a pass over the rest, so it is tried at ever longer intervals.
            if statement_count.is_power_of_two() && new_tokens.rest_is_identical(&old_tokens) {
                return Ok(());
            }
        }
    }
}

/// Skips comments and docstrings. Returns `None` at the end of the file.
fn next_code(version: Version, tokens: &mut CodeTokens<'_>) -> Result<Option<Token>, Refusal> {
    for labelled in tokens {
        let (role, token) = labelled.map_err(|error| version.unreadable(&error))?;
        if role == Role::Code {
            return Ok(Some(token));
        }
    }
    Ok(None)
}

/// Words the refusal for the first tokens that differ. `None` is the end of a file, and `offset` is
/// where the new token starts in `head`.
fn explain_difference(
    old: Option<Spelling<'_>>,
    new: Option<Spelling<'_>>,
    head: &str,
    offset: usize,
) -> Refusal {
    let (Some(old), Some(new)) = (old, new) else {
        return code_diff(Lines::find(head, offset), &describe(old), &describe(new));
    };
    let shared = common_prefix_bytes(old.text, new.text);
    let line = Lines::find(head, offset + shared);

    if old.kind == TokenKind::Number
        && (adds_keyword(old.text, new.text) || adds_keyword(new.text, old.text))
    {
        let message = "a number touches a keyword on one side only, which Python warns of";
        return Refusal::at(Reason::SyntaxLevel, line, message);
    }

    // For a string of several lines, the message shows the first line that differs.
    let shared_text = &old.text[..old.text.floor_char_boundary(shared)];
    if let Some(line_break) = shared_text.rfind('\n') {
        let old_line = excerpt(&old.text[line_break + 1..]);
        let new_line = excerpt(&new.text[line_break + 1..]);
        return code_diff(line, &old_line, &new_line);
    }
    code_diff(line, &describe(Some(old)), &describe(Some(new)))
}

/// Whether `longer` is `number` with a keyword joined to it, which the lexer reads as one token.
fn adds_keyword(number: &str, longer: &str) -> bool {
    longer
        .strip_prefix(number)
        .is_some_and(|rest| KEYWORDS_AFTER_NUMBER.contains(&rest))
}

fn code_diff(line: usize, old: &str, new: &str) -> Refusal {
    let message = format!("the code has {new} where it had {old}");
    Refusal::at(Reason::CodeDiff, line, message)
}

fn describe(spelling: Option<Spelling<'_>>) -> String {
    let Some(Spelling { kind, text }) = spelling else {
        return "the end of the file".into();
    };
    match kind {
        TokenKind::Newline => "the end of a line".into(),
        TokenKind::Indent => "the start of a block".into(),
        TokenKind::Dedent => "the end of a block".into(),
        _ => excerpt(text),
    }
}

/// Counts the bytes that both texts start with. The count may end inside a character.
pub(crate) fn common_prefix_bytes(first: &str, second: &str) -> usize {
    first
        .bytes()
        .zip(second.bytes())
        .take_while(|(one, other)| one == other)
        .count()
}
