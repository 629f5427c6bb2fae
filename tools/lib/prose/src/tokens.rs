//! The heart of the proof: both versions spell the same code tokens, indentation included.

use gw_python::{CodeTokens, Lines, Role, Token, TokenKind};

use crate::side::Version;
use crate::verdict::excerpt;
use crate::{Reason, Refusal};

pub(crate) fn same_code(base: &str, head: &str) -> Result<(), Refusal> {
    let (mut old_tokens, mut new_tokens) = CodeTokens::past_common_prefix(base, head);
    // Comparing what is left costs a pass over it, so it is tried at ever longer intervals.
    let mut statements = 0_usize;
    loop {
        let new = next_code(Version::Head, &mut new_tokens)?;
        let old = next_code(Version::Base, &mut old_tokens)?;
        let (was, is) = (
            old.map(|it| (it.kind, it.text(base))),
            new.map(|it| (it.kind, it.text(head))),
        );
        if was != is {
            return Err(difference(
                was,
                is,
                new.map_or(head.len(), |token| token.start),
                head,
            ));
        }
        match is {
            None => return Ok(()),
            Some((TokenKind::Newline, _)) => {
                statements += 1;
                if statements.is_power_of_two() && new_tokens.has_same_future(&old_tokens) {
                    return Ok(());
                }
            }
            Some(_) => {}
        }
    }
}

fn next_code(version: Version, tokens: &mut CodeTokens<'_>) -> Result<Option<Token>, Refusal> {
    for labelled in tokens {
        if let (Role::Code, token) = labelled.map_err(|error| version.unreadable(&error))? {
            return Ok(Some(token));
        }
    }
    Ok(None)
}

type Spelling<'a> = Option<(TokenKind, &'a str)>;

fn difference(was: Spelling<'_>, is: Spelling<'_>, offset: usize, head: &str) -> Refusal {
    let line_of = |offset| Lines::find(head, offset);
    let (Some((kind, old)), Some((_, new))) = (was, is) else {
        return Refusal::at(
            Reason::CodeDiff,
            line_of(offset),
            changed(describe(was), describe(is)),
        );
    };
    let shared = old
        .bytes()
        .zip(new.bytes())
        .take_while(|(one, other)| one == other)
        .count();
    let line = line_of(offset + shared);
    // `1 if` against `1if`: the same tree, but Python warns of the second and means to refuse it.
    let joined = |long: &str, short: &str| {
        long.strip_prefix(short).is_some_and(|rest| {
            ["and", "else", "for", "if", "in", "is", "not", "or"].contains(&rest)
        })
    };
    if kind == TokenKind::Number && (joined(old, new) || joined(new, old)) {
        return Refusal::at(
            Reason::SyntaxLevel,
            line,
            "a number touches a keyword on one side only, which Python warns of",
        );
    }
    match old[..old.floor_char_boundary(shared)].rfind('\n') {
        Some(end) => Refusal::at(
            Reason::CodeDiff,
            line,
            changed(excerpt(&old[end + 1..]), excerpt(&new[end + 1..])),
        ),
        None => Refusal::at(Reason::CodeDiff, line, changed(describe(was), describe(is))),
    }
}

fn changed(was: String, is: String) -> String {
    format!("the code has {is} where it had {was}")
}

fn describe(spelling: Spelling<'_>) -> String {
    match spelling {
        None => "the end of the file".into(),
        Some((TokenKind::Newline, _)) => "the end of a line".into(),
        Some((TokenKind::Indent, _)) => "the start of a block".into(),
        Some((TokenKind::Dedent, _)) => "the end of a block".into(),
        Some((_, text)) => excerpt(text),
    }
}
