//! Decodes the backslash escapes in a string. The languages agree on nearly all of them.

use super::language::Language;

pub(super) fn unescape(text: &str, language: Language) -> String {
    let mut value = String::new();
    let mut rest = text;
    while let Some((before, escape)) = rest.split_once('\\') {
        value += before;
        if let Some((character, after)) = code_point(escape) {
            value.push(character);
            rest = after;
            continue;
        }
        let mut chars = escape.chars();
        let letter = chars.next();
        rest = chars.as_str();
        match letter {
            Some('n') => value.push('\n'),
            Some('t') => value.push('\t'),
            Some('r') => value.push('\r'),
            Some('s') if language == Language::Java => value.push(' '),
            // A backslash at the end of a line joins the next, and in Rust drops its indentation.
            Some('\n') if language == Language::Rust => rest = rest.trim_start(),
            Some('\n') | None => {}
            Some(mark @ ('\\' | '\'' | '"')) => value.push(mark),
            Some(other) => value.push(other),
        }
    }
    value + rest
}

/// Decodes `u{e9}`, `u00e9`, `U000000e9` or `xe9` at the start of `escape`. Returns the character
/// and the text after it.
fn code_point(escape: &str) -> Option<(char, &str)> {
    let (digits, after) = match escape.as_bytes() {
        [b'u', b'{', ..] => escape[2..].split_once('}')?,
        [b'u', ..] => escape[1..].split_at_checked(4)?,
        [b'U', ..] => escape[1..].split_at_checked(8)?,
        [b'x', ..] => escape[1..].split_at_checked(2)?,
        _ => return None,
    };
    let number = u32::from_str_radix(digits, 16).ok()?;
    Some((char::from_u32(number)?, after))
}
