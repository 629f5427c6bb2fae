//! Character classes: `[a-z]`, and the brace range that picomatch turns into one.

/// A class with any of these between its brackets is never taken for a literal name.
const REGEX_SYMBOLS: &str = "-*+?.^${}(|)[]";

/// A class that was read from the start of some text.
pub(super) struct Class<'a> {
    /// This is `None` if the class is invalid, as `[z-a]` is.
    pub regex: Option<String>,
    /// The text after the closing bracket.
    pub rest: &'a str,
}

/// Reads the text that follows a `[`. Returns `None` if the bracket is never closed.
pub(super) fn read(text: &str) -> Option<Class<'_>> {
    // Only `^` negates a class. In `[!a]`, the `!` is a member.
    let is_negated = text.starts_with('^');
    let mut rest = text.strip_prefix('^').unwrap_or(text);
    let mut members = Vec::new();
    let mut posix_classes = String::new();
    loop {
        // A POSIX class such as `[:alpha:]` is spelled the same in a regular expression.
        if let Some(inside) = rest.strip_prefix("[:")
            && let Some((name, after)) = inside.split_once(":]")
        {
            posix_classes += &format!("[:{name}:]");
            rest = after;
            continue;
        }
        let mut chars = rest.chars();
        match chars.next()? {
            // A `]` that comes first is a member, and does not close the class.
            ']' if !members.is_empty() || !posix_classes.is_empty() => break,
            '\\' => members.push(chars.next()?),
            member => members.push(member),
        }
        rest = chars.as_str();
    }
    let between_brackets = &text[..text.len() - rest.len()];
    let rest = &rest[1..];

    let Some(members) = members_as_regex(&members) else {
        return Some(Class { regex: None, rest });
    };
    // A negated class never matches the `/` between folders.
    let negation = if is_negated { "^/" } else { "" };
    let mut regex = format!("[{negation}{posix_classes}{members}]");
    // `[id]` also matches a file or folder of that very name, brackets included.
    if !between_brackets.contains(|c| REGEX_SYMBOLS.contains(c)) {
        regex = format!(r"(?:\[{}\]|{regex})", regex::escape(between_brackets));
    }
    Some(Class {
        regex: Some(regex),
        rest,
    })
}

/// Translates the inside of a brace range such as `{1..3}`.
///
/// picomatch does not count from one end to the other. It sorts the ends, joins them with `-` and
/// takes that for a class, so `{1..10}` is `[1-10]` and matches one character.
pub(super) fn range(between_braces: &str) -> String {
    let mut ends: Vec<&str> = between_braces
        .split("..")
        .filter(|end| !end.is_empty())
        .collect();
    ends.sort_unstable();
    let members: Vec<char> = ends.join("-").chars().collect();
    match members_as_regex(&members) {
        Some(members) if !members.is_empty() => format!("[{members}]"),
        _ => regex::escape(&ends.join("..")),
    }
}

/// Writes a class's members and ranges for a regular expression. Returns `None` if a range runs
/// backwards.
fn members_as_regex(mut members: &[char]) -> Option<String> {
    let mut regex = String::new();
    loop {
        match members {
            [] => return Some(regex),
            [low, '-', high, rest @ ..] => {
                if low > high {
                    return None;
                }
                regex += &format!("{}-{}", hex_escape(*low), hex_escape(*high));
                members = rest;
            }
            [single, rest @ ..] => {
                regex += &hex_escape(*single);
                members = rest;
            }
        }
    }
}

/// Writes a character by its number, so that it has no special meaning inside a class.
fn hex_escape(character: char) -> String {
    format!(r"\x{{{:x}}}", u32::from(character))
}
