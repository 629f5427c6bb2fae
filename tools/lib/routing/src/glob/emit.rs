//! Writes a pattern's tree as a regular expression.
//!
//! Most of the work is in `**`, whose meaning depends on its neighbours. Where it crosses folders
//! it is called a globstar. Anywhere else it is the same as `*`.

use super::parse::{Group, Opener, Part, Syntax, parse};

/// Any text, across folders. This is JavaScript's `.*`, which stops at every kind of line break.
pub(super) const ANY_DEPTH: &str = r"[^\n\r\x{2028}\x{2029}]*";
/// Any text within one file or folder name.
const ONE_LEVEL: &str = "[^/]*";

/// Writes the parts of a whole pattern. The expression is not anchored.
pub(super) fn whole(parts: &[Part<'_>]) -> String {
    sequence(parts, None)
}

/// Writes the parts of the group that `within` opened, or of the whole pattern if it is `None`.
fn sequence(parts: &[Part<'_>], within: Option<Opener>) -> String {
    let mut regex = String::new();
    let mut rest = parts;
    while let [part, after @ ..] = rest {
        let before = &parts[..parts.len() - rest.len()];
        rest = after;
        match part {
            Part::Regex(text) => regex += text,
            Part::Slash => regex += "/",
            Part::Comma => regex += "|",
            Part::Group(inner) => regex += &group(inner),
            Part::Stars(2) if is_globstar(before.last(), after.first(), within) => {
                let after = skip_repeated_globstars(after, within);
                rest = append_globstar(&mut regex, before, after, within);
            }
            Part::Stars(_) => regex += ONE_LEVEL,
        }
    }
    regex
}

/// Whether a `**` between these neighbours crosses folders. It does when it is a whole name, as in
/// `a/**/b`, and picomatch also allows it next to certain groups.
fn is_globstar(
    previous: Option<&Part<'_>>,
    next: Option<&Part<'_>>,
    within: Option<Opener>,
) -> bool {
    let starts_name = match previous {
        None | Some(Part::Slash | Part::Comma) => true,
        Some(Part::Group(group)) => group.opener != Opener::Brace || within == Some(Opener::Brace),
        Some(_) => false,
    };
    let ends_name = match next {
        None | Some(Part::Slash | Part::Comma) => true,
        Some(Part::Group(group)) => !matches!(group.opener, Opener::Extglob('?' | '+' | '*' | '!')),
        Some(_) => false,
    };
    starts_name && ends_name
}

/// Drops each `/**` that directly follows a globstar, since `**/**` means the same as `**`.
fn skip_repeated_globstars<'p, 'a>(
    mut parts: &'p [Part<'a>],
    within: Option<Opener>,
) -> &'p [Part<'a>] {
    while let [Part::Slash, Part::Stars(2), rest @ ..] = parts {
        let ends_pattern = rest.is_empty() && within.is_none();
        if !ends_pattern && !matches!(rest, [Part::Slash, ..]) {
            break;
        }
        parts = rest;
    }
    parts
}

/// Appends a globstar to `regex`, and returns the parts that are left to write.
///
/// A globstar may stand for no folder at all, so it takes over the slashes beside it.
fn append_globstar<'p, 'a>(
    regex: &mut String,
    before: &[Part<'_>],
    after: &'p [Part<'a>],
    within: Option<Opener>,
) -> &'p [Part<'a>] {
    let is_outermost = within.is_none();
    // The slash of a pattern that starts with `/**` has no folder before it.
    let follows_folder = matches!(before, [.., Part::Slash])
        && (before.len() > 1 || !is_outermost)
        && regex.ends_with('/');
    let folder_ends_in_star = matches!(before, [.., Part::Stars(_), _]);

    match after {
        // `**/b` also matches `b`.
        [Part::Slash, rest @ ..] if is_outermost && before.is_empty() => {
            *regex += &format!("(?:{ANY_DEPTH}/)?");
            rest
        }
        // `a/**/b` also matches `a/b`.
        [Part::Slash, rest @ ..] if follows_folder => {
            // The path may even end at `a` if the rest can match nothing. That is not so for a star
            // that starts a name, which needs at least one character, or for a final slash.
            let needs_more =
                matches!(rest, [Part::Stars(1), ..]) || (rest.is_empty() && is_outermost);
            let or_end = if needs_more { "" } else { "|$" };
            regex.pop();
            *regex += &format!("(?:/{ANY_DEPTH}/|/{or_end})");
            rest
        }
        // `a/**` also matches `a`, although `a*/**` does not.
        [] if is_outermost && follows_folder && !folder_ends_in_star => {
            regex.pop();
            *regex += &format!("(?:/{ANY_DEPTH})?");
            after
        }
        _ => {
            *regex += ANY_DEPTH;
            after
        }
    }
}

fn group(group: &Group<'_>) -> String {
    let body = sequence(&group.parts, Some(group.opener));
    let has_comma = group.parts.iter().any(|part| matches!(part, Part::Comma));
    match group.opener {
        Opener::Brace if has_comma => format!("(?:{body})"),
        // Braces without a comma stand for themselves.
        Opener::Brace => format!(r"\{{{body}\}}"),
        Opener::Paren(opening) => format!("{opening}{body})"),
        Opener::Extglob('@') => format!("(?:{body})"),
        Opener::Extglob('!') => negation(group, &body),
        // `?`, `+` and `*` repeat a group just as they do in a regular expression.
        Opener::Extglob(quantifier) => format!("(?:{body}){quantifier}"),
    }
}

/// Writes `!(BODY)` as a look-ahead that refuses the body, followed by a wildcard.
fn negation(group: &Group<'_>, body: &str) -> String {
    let inside = group.text_inside;
    let after = group.text_after;
    let spans_folders = inside.len() > 1 && inside.contains('/');
    let ends_pattern = after.chars().all(|c| c == ')');

    // This is what must follow the body for a path to be refused.
    let tail = if inside.contains('*') && is_extension(after) {
        // `!(*.d).ts` refuses `*.d.ts`.
        match parse(after, Syntax::Full) {
            Ok(parts) => whole(&parts),
            Err(_) => String::new(),
        }
    } else if spans_folders || ends_pattern {
        "$".to_owned()
    } else {
        // In the middle of a pattern, `!(gen)` refuses whatever starts with `gen`.
        String::new()
    };
    let wildcard = if spans_folders { ANY_DEPTH } else { ONE_LEVEL };
    format!("(?:(?!(?:{body}){tail}){wildcard})")
}

/// Whether `text` is one file extension, such as `.ts`.
fn is_extension(text: &str) -> bool {
    text.strip_prefix('.')
        .is_some_and(|name| !name.is_empty() && !name.contains(['\\', '/', '.']))
}
