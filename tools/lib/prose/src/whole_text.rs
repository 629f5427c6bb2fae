//! Guards for what tools find by reading lines, without knowing a comment from a string.

use std::collections::HashSet;

use crate::side::Side;
use crate::{Reason, Refusal};

/// PEP 723 blocks choose a script's dependencies. uv reads one even inside a docstring.
pub(crate) fn same_script_metadata(
    base: (&[u8], &Side<'_>),
    head: (&[u8], &Side<'_>),
) -> Result<(), Refusal> {
    let (old, new) = (metadata_lines(base.1.text), metadata_lines(head.1.text));
    let kept = old
        .iter()
        .zip(&new)
        .take_while(|(was, is)| was.1 == is.1)
        .count();
    // A BOM hides a block on line 1 from a reader that looks for its bytes.
    let hidden = |bytes: &[u8]| bytes.starts_with(b"\xef\xbb\xbf# /// ");
    if kept == old.len() && kept == new.len() && hidden(base.0) == hidden(head.0) {
        return Ok(());
    }
    let line = new
        .get(kept)
        .or(new.first())
        .or(old.first())
        .map_or(1, |(line, _)| *line);
    Err(Refusal::at(
        Reason::ScriptMetadata,
        line,
        "the inline script metadata (`# /// script`) changed",
    ))
}

/// Each block runs from its opening line to the last `# ///` in that run of comments, or to the end of the run.
fn metadata_lines(text: &str) -> Vec<(usize, &str)> {
    let mut found = Vec::new();
    if !text.contains("# /// ") {
        return found;
    }
    let mut lines = (1..).zip(text.lines()).peekable();
    while let Some(opening) = lines.find(|(_, line)| line.starts_with("# /// ")) {
        let mut block = vec![opening];
        block.extend(std::iter::from_fn(|| {
            lines.next_if(|(_, line)| *line == "#" || line.starts_with("# "))
        }));
        let reopened = block[1..]
            .iter()
            .any(|(_, line)| line.starts_with("# /// "));
        if let Some(closing) = block
            .iter()
            .rposition(|(_, line)| *line == "# ///")
            .filter(|_| !reopened)
        {
            block.truncate(closing + 1);
        }
        found.append(&mut block);
    }
    found
}

/// These characters make a reviewer see other text than Python does, and Bandit reports them.
pub(crate) fn no_new_bidi_controls(base: &Side<'_>, head: &Side<'_>) -> Result<(), Refusal> {
    let has_control = |text: &str| {
        !text.is_ascii()
            && text.contains(
                |c| matches!(c, '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'),
            )
    };
    if !has_control(head.text) {
        return Ok(());
    }
    let known: HashSet<&str> = base.text.lines().filter(|line| has_control(line)).collect();
    match (1..)
        .zip(head.text.lines())
        .find(|(_, line)| has_control(line) && !known.contains(line))
    {
        Some((line, _)) => Err(Refusal::at(
            Reason::Bidi,
            line,
            "a changed line holds a bidirectional control character",
        )),
        None => Ok(()),
    }
}
