//! Keeps users' text as text, in a terminal, in the log of GitHub Actions and in Markdown.

use std::borrow::Cow;

/// The Actions runner obeys `::command` at the start of a line of the log, indented or not.
const COMMAND: &str = "::";
/// It obeys the older form, `##[command]`, anywhere in a line.
const LEGACY_COMMAND: &str = "##[";

/// Users' text as one line that neither a terminal nor the Actions runner takes for a command.
pub fn printable(text: &str) -> Cow<'_, str> {
    let opens_command = text.trim_start().starts_with(COMMAND);
    if !opens_command && !text.contains(LEGACY_COMMAND) && !text.contains(is_control) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::new();
    if opens_command {
        shown.push('\\');
    }
    for character in text.chars() {
        if is_control(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    Cow::Owned(without_legacy_commands(&shown))
}

/// Like [`printable`], but it keeps the line breaks.
pub fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

pub(crate) fn without_legacy_commands(text: &str) -> String {
    text.replace(LEGACY_COMMAND, r"##\[")
}

/// The same JSON value, spelled so that the Actions runner finds no command in it.
///
/// In JSON, `##[` can only stand inside a string, where the bracket can be escaped.
pub fn without_commands(json: String) -> String {
    if json.contains(LEGACY_COMMAND) {
        json.replace(LEGACY_COMMAND, r"##\u005b")
    } else {
        json
    }
}

fn is_control(character: char) -> bool {
    match character {
        '\t' => false,
        // These are Unicode's line separators, and the controls that reorder displayed text.
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
        _ => character.is_control(),
    }
}

/// Users' text, safe in a Markdown paragraph or table cell.
pub fn markdown(text: &str) -> String {
    let mut escaped = String::new();
    for character in printable(text).chars() {
        match character {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' | '!' => {
                escaped.extend(['\\', character]);
            }
            _ => escaped.push(character),
        }
    }
    escaped
}

/// A Markdown table whose cells are users' text. With no rows it is the empty string.
pub fn markdown_table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let mut body = String::new();
    for row in rows {
        let cells = row.map(|cell| markdown(&cell));
        body += &format!("| {} |\n", cells.join(" | "));
    }
    if body.is_empty() {
        return body;
    }
    format!("| {} |\n|{}\n{body}", header.join(" | "), "---|".repeat(N))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn users_text_cannot_become_a_command() {
        assert_eq!(
            printable("a\n::error::x\u{1b}[2J"),
            r"a\n::error::x\u{1b}[2J"
        );
        assert_eq!(
            printable(" ::stop-commands::x ##[error]"),
            r"\ ::stop-commands::x ##\[error]"
        );
    }

    #[test]
    fn a_cell_holds_no_markup() {
        assert_eq!(markdown("<b>|[a](b)\n"), r"&lt;b&gt;\|\[a\](b)\\n");
    }
}
