//! A pattern's tree as a regular expression. What `**` means depends on its neighbours.

use super::parse::{Opener, Part, parse};

/// JavaScript's `.` stops at any line break.
pub(super) const ANY_DEPTH: &str = r"[^\n\r\x{2028}\x{2029}]*";
const ONE_LEVEL: &str = "[^/]*";

pub(super) fn whole(parts: &[Part<'_>]) -> String {
    sequence(parts, None)
}

fn sequence(parts: &[Part<'_>], within: Option<Opener>) -> String {
    let mut regex = String::new();
    let mut at = 0;
    while let Some(part) = parts.get(at) {
        let before = &parts[..at];
        at += 1;
        match part {
            Part::Regex(text) => regex += text,
            Part::Slash => regex += "/",
            Part::Comma => regex += "|",
            Part::Group {
                opener,
                parts,
                inner,
                after,
            } => regex += &group(*opener, parts, inner, after),
            Part::Stars(2) if crosses_folders(before.last(), parts.get(at), within) => {
                while let [Part::Slash, Part::Stars(2), rest @ ..] = &parts[at..]
                    && (matches!(rest, [Part::Slash, ..]) || (rest.is_empty() && within.is_none()))
                {
                    at += 2;
                }
                at += globstar(&mut regex, before, &parts[at..], within.is_none());
            }
            Part::Stars(_) => regex += ONE_LEVEL,
        }
    }
    regex
}

fn crosses_folders(
    before: Option<&Part<'_>>,
    after: Option<&Part<'_>>,
    within: Option<Opener>,
) -> bool {
    let opens = match before {
        None | Some(Part::Slash | Part::Comma) => true,
        Some(Part::Group { opener, .. }) => {
            *opener != Opener::Brace || within == Some(Opener::Brace)
        }
        Some(_) => false,
    };
    let closes = match after {
        None | Some(Part::Slash | Part::Comma) => true,
        Some(Part::Group { opener, .. }) => {
            !matches!(opener, Opener::Extglob('?' | '+' | '*' | '!'))
        }
        Some(_) => false,
    };
    opens && closes
}

/// Appends a `**` that may stand for no folder at all, and so absorbs a slash. Returns how many parts it took.
fn globstar(regex: &mut String, before: &[Part<'_>], after: &[Part<'_>], outermost: bool) -> usize {
    let after_folder = matches!(before, [.., Part::Slash])
        && (before.len() > 1 || !outermost)
        && regex.ends_with('/');
    match (before, after) {
        ([], [Part::Slash, ..]) if outermost => *regex += &format!("(?:{ANY_DEPTH}/)?"),
        (_, [Part::Slash, rest @ ..]) if after_folder => {
            // A star that starts a name needs at least one character there.
            let may_end = !(matches!(rest, [Part::Stars(1), ..]) || (rest.is_empty() && outermost));
            regex.pop();
            *regex += &format!("(?:/{ANY_DEPTH}/|/{})", if may_end { "|$" } else { "" });
        }
        (_, []) if outermost && after_folder && !matches!(before, [.., Part::Stars(_), _]) => {
            regex.pop();
            *regex += &format!("(?:/{ANY_DEPTH})?");
            return 0;
        }
        _ => {
            *regex += ANY_DEPTH;
            return 0;
        }
    }
    1
}

fn group(opener: Opener, parts: &[Part<'_>], inner: &str, after: &str) -> String {
    let body = sequence(parts, Some(opener));
    match opener {
        Opener::Brace if parts.iter().any(|part| matches!(part, Part::Comma)) => {
            format!("(?:{body})")
        }
        Opener::Brace => format!(r"\{{{body}\}}"),
        Opener::Paren(opening) => format!("{opening}{body})"),
        Opener::Extglob('@') => format!("(?:{body})"),
        Opener::Extglob('!') => negation(&body, inner, after),
        Opener::Extglob(quantifier) => format!("(?:{body}){quantifier}"),
    }
}

/// In the middle of a pattern, `!(gen)` refuses whatever starts with `gen`.
fn negation(body: &str, inner: &str, after: &str) -> String {
    let spans_folders = inner.len() > 1 && inner.contains('/');
    let filler = if spans_folders { ANY_DEPTH } else { ONE_LEVEL };
    let is_extension = after
        .strip_prefix('.')
        .is_some_and(|it| !it.is_empty() && !it.contains(['\\', '/', '.']));
    let end = if inner.contains('*') && is_extension {
        parse(after, false)
            .ok()
            .flatten()
            .map(|parts| whole(&parts))
            .unwrap_or_default()
    } else if spans_folders || after.chars().all(|c| c == ')') {
        "$".into()
    } else {
        String::new()
    };
    format!("(?:(?!(?:{body}){end}){filler})")
}
