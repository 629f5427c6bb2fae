//! Translates a regular expression of Java, Python or JavaScript into the `regex` crate's dialect.
//!
//! Those languages take as plain text some marks that mean something to this crate, or that it
//! rejects.

use crate::runner::Runner;

pub(super) fn translate(pattern: &str, runner: Runner) -> String {
    if runner == Runner::Rust {
        return pattern.into();
    }
    let is_java = runner == Runner::CucumberJvm;
    let mut regex = String::new();
    let mut in_class = false;
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => match chars.next() {
                // In Java, everything from `\Q` to `\E` is plain text.
                Some('Q') if is_java => {
                    let rest = chars.as_str();
                    let (quoted, after) = rest.split_once(r"\E").unwrap_or((rest, ""));
                    regex += &regex::escape(quoted);
                    chars = after.chars();
                }
                Some(escaped) => regex += &translate_escape(escaped),
                None => regex.push(c),
            },
            // Only Java lets one character class hold another.
            '[' if in_class && !is_java => regex += r"\[",
            '[' | ']' => {
                in_class = c == '[';
                regex.push(c);
            }
            // A brace is plain text unless it starts a count, as in `a{2,3}`, or is in `\p{L}`.
            '{' if !starts_with_count(chars.as_str()) && !regex.ends_with(r"\p") => regex += r"\{",
            _ => regex.push(c),
        }
    }
    regex
}

/// Translates a backslash and the character that follows it.
fn translate_escape(escaped: char) -> String {
    match escaped {
        'Z' => r"\z".into(),
        _ if escaped.is_ascii_alphanumeric() => format!(r"\{escaped}"),
        // Any other character stands for itself, whereas to this crate `\<` is a word boundary.
        _ => regex::escape(&escaped.to_string()),
    }
}

/// Whether what follows a `{` is the rest of a count, such as `2,3}`.
fn starts_with_count(text: &str) -> bool {
    let Some((count, _)) = text.split_once('}') else {
        return false;
    };
    !count.is_empty() && count.chars().all(|c| c.is_ascii_digit() || c == ',')
}
