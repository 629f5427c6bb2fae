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

/// The start of a line, up to `most` characters. Half of a secret would get past a CI's mask, so the
/// line is cut between two words.
pub fn clipped(line: &str, most: usize) -> &str {
    let Some((end, _)) = line.char_indices().nth(most) else {
        return line;
    };
    let start = line[..end].rsplit_once(char::is_whitespace);
    start.map_or("", |(whole_words, _)| whole_words)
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

/// Users' text, safe in a Markdown paragraph.
///
/// GitHub masks a secret by looking for its text before the Markdown is rendered, so an escape inside
/// the secret would hide it from the mask. Text that could be markup is therefore left as it is, and
/// put in a code span.
pub fn markdown(text: &str) -> String {
    let text = printable(text);
    if !may_be_markup(&text) {
        return text.into_owned();
    }
    let runs_of_backticks = text.split(|character| character != '`');
    let longest_run = runs_of_backticks.map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest_run + 1);
    // The spaces keep the fence apart from a backtick of the text, and are not shown.
    let gap = if longest_run > 0 { " " } else { "" };
    format!("{fence}{gap}{text}{gap}{fence}")
}

fn may_be_markup(text: &str) -> bool {
    const MARKUP: [char; 12] = ['<', '>', '&', '\\', '`', '*', '[', ']', '|', '#', '~', '$'];
    // An underscore inside a word, as in `test_total`, cannot begin or end emphasis.
    let mut words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
    text.contains(MARKUP) || words.any(|word| word.starts_with('_') || word.ends_with('_'))
}

/// A Markdown table whose cells are users' text. With no rows it is the empty string.
///
/// A cell can hold a `|` only if that is escaped, which [`markdown`] must not do. If any has one, the
/// rows are written as a list.
pub fn markdown_table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let as_markdown = |row: [String; N]| row.map(|cell| markdown(&cell));
    let rows: Vec<[String; N]> = rows.into_iter().map(as_markdown).collect();
    if rows.is_empty() {
        return String::new();
    }
    if rows.iter().flatten().any(|cell| cell.contains('|')) {
        let items = rows.iter().map(|row| format!("- {}\n", row.join(" · ")));
        return format!("{}\n{}", header.join(" · "), items.collect::<String>());
    }
    let lines = rows.iter().map(|row| format!("| {} |\n", row.join(" | ")));
    let body: String = lines.collect();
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
    fn a_line_is_not_cut_inside_a_word() {
        assert_eq!(clipped("the key is abcdef", 14), "the key is");
        assert_eq!(clipped("the key is abcdef", 17), "the key is abcdef");
    }

    #[test]
    fn markup_goes_into_a_code_span_unchanged() {
        for (text, shown) in [
            ("tests.test_a.b", "tests.test_a.b"),
            ("__init__.py", "`__init__.py`"),
            ("<b>[a](b)\n", r"`<b>[a](b)\n`"),
            ("`a` or ``b", "``` `a` or ``b ```"),
        ] {
            assert_eq!(markdown(text), shown);
        }
    }

    #[test]
    fn a_secret_keeps_its_text_in_a_table() {
        for secret in ["a_b_", "p<a>s&s*", "two *words*", r"back\slash", "7|token"] {
            let table = markdown_table(["Why"], [[format!("refused: {secret}!")]]);
            assert!(table.contains(secret), "{table}");
        }
        assert_eq!(
            markdown_table(["A", "B"], [["x".into(), "y|z".into()]]),
            "A · B\n- x · `y|z`\n"
        );
    }
}
