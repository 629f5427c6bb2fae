//! Guards for what tools find by reading lines, without knowing a comment from a string.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::side::Side;
use crate::verdict::{Reason, Refusal};

/// A PEP 723 block opens with this and its type, as in `# /// script`.
const BLOCK_OPENING: &str = "# /// ";
const BLOCK_CLOSING: &str = "# ///";

static AIRFLOW: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("(?i-u)airflow").expect("the pattern is valid"));

struct Line<'a> {
    number: usize,
    text: &'a str,
}

fn numbered_lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    (1..)
        .zip(text.lines())
        .map(|(number, text)| Line { number, text })
}

/// Refuses a change to a PEP 723 block, which chooses a script's dependencies. uv reads such a
/// block even inside a docstring.
pub(crate) fn same_script_metadata(base: &Side<'_>, head: &Side<'_>) -> Result<(), Refusal> {
    let old = metadata_lines(base.text);
    let new = metadata_lines(head.text);
    let unchanged = old
        .iter()
        .zip(&new)
        .take_while(|(old, new)| old.text == new.text)
        .count();
    let same_lines = unchanged == old.len() && unchanged == new.len();
    if same_lines && bom_hides_block(base) == bom_hides_block(head) {
        return Ok(());
    }
    let first_difference = new.get(unchanged).or(new.first()).or(old.first());
    let line = first_difference.map_or(1, |line| line.number);
    let message = "the inline script metadata (`# /// script`) changed";
    Err(Refusal::at(Reason::ScriptMetadata, line, message))
}

/// A byte order mark hides a block on line 1 from a tool that searches the file's raw bytes.
fn bom_hides_block(side: &Side<'_>) -> bool {
    side.bytes.starts_with(b"\xef\xbb\xbf# /// ")
}

/// Lists the lines of every block.
///
/// A block runs from its opening line to the last `# ///` in that run of comments. If it is never
/// closed, or is opened a second time, the whole run counts.
fn metadata_lines(text: &str) -> Vec<Line<'_>> {
    let mut found = Vec::new();
    // Few files have a block, and one search is faster than splitting the text into lines.
    if !text.contains(BLOCK_OPENING) {
        return found;
    }
    let mut lines = numbered_lines(text).peekable();
    while let Some(opening) = lines.find(opens_block) {
        let mut block = vec![opening];
        while let Some(line) = lines.next_if(continues_block) {
            block.push(line);
        }
        let is_reopened = block[1..].iter().any(opens_block);
        let closing = block.iter().rposition(|line| line.text == BLOCK_CLOSING);
        if !is_reopened && let Some(closing) = closing {
            block.truncate(closing + 1);
        }
        found.append(&mut block);
    }
    found
}

fn opens_block(line: &Line<'_>) -> bool {
    line.text.starts_with(BLOCK_OPENING)
}

fn continues_block(line: &Line<'_>) -> bool {
    line.text == "#" || line.text.starts_with("# ")
}

/// Airflow imports a file only if it holds the word `airflow`, and `dag` or, from version 3 on,
/// `asset`. They count in any case, and as a part of any other word.
pub(crate) fn same_for_airflow(base: &Side<'_>, head: &Side<'_>) -> Result<(), Refusal> {
    let is_found = |side: &Side<'_>| {
        let text = AIRFLOW
            .is_match(side.text)
            .then(|| side.text.to_ascii_lowercase());
        text.map_or([false; 2], |text| {
            [
                text.contains("dag"),
                text.contains("dag") || text.contains("asset"),
            ]
        })
    };
    if is_found(base) == is_found(head) {
        return Ok(());
    }
    let message = "the words `airflow` and `dag`, by which Airflow finds a file, came or went";
    Err(Refusal::of_file(Reason::ToolDirective, message))
}

/// Refuses a new or changed line with a bidirectional control character. Such a character can show
/// a reviewer other text than Python reads, and Bandit reports it.
pub(crate) fn no_new_bidi_controls(base: &Side<'_>, head: &Side<'_>) -> Result<(), Refusal> {
    if !has_bidi_control(head.text) {
        return Ok(());
    }
    let old_lines: HashSet<&str> = base
        .text
        .lines()
        .filter(|line| has_bidi_control(line))
        .collect();
    for line in numbered_lines(head.text) {
        if has_bidi_control(line.text) && !old_lines.contains(line.text) {
            let message = "a changed line holds a bidirectional control character";
            return Err(Refusal::at(Reason::Bidi, line.number, message));
        }
    }
    Ok(())
}

fn has_bidi_control(text: &str) -> bool {
    // The test for ASCII is much faster than decoding, and most text passes it.
    !text.is_ascii() && text.contains(is_bidi_control)
}

fn is_bidi_control(character: char) -> bool {
    matches!(
        character,
        '\u{200f}' // The right-to-left mark.
        | '\u{202a}'..='\u{202e}' // Embeddings and overrides.
        | '\u{2066}'..='\u{2069}' // Isolates.
    )
}
