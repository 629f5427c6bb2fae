//! Which lines differ between two versions of a file.

use std::ops::Range;

use bstr::ByteSlice;
use imara_diff::{Algorithm, Diff, InternedInput};

/// A run of lines that replaces another. Lines count from 1, and either run may be empty.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hunk {
    pub base: Range<usize>,
    pub head: Range<usize>,
}

/// Line ends never count as a difference. Git's own algorithm and heuristic, so the lines are those in a review.
pub fn between(base: &[u8], head: &[u8], ignore_whitespace: bool) -> Vec<Hunk> {
    let [base, head] = [base, head].map(|text| -> std::borrow::Cow<'_, [u8]> {
        let kept = |byte: &u8| *byte == b'\n' || !byte.is_ascii_whitespace();
        if ignore_whitespace {
            text.iter().copied().filter(kept).collect()
        } else {
            text.into()
        }
    });
    let mut input = InternedInput::default();
    input.reserve(base.len() as u32 / 24, head.len() as u32 / 24);
    input.update_before(base.lines());
    input.update_after(head.lines());
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_lines(&input);
    let numbered = |lines: Range<u32>| lines.start as usize + 1..lines.end as usize + 1;
    diff.hunks()
        .map(|hunk| Hunk {
            base: numbered(hunk.before),
            head: numbered(hunk.after),
        })
        .collect()
}

/// Where a line of the base is in the head, unless it changed.
pub fn carried_forward(hunks: &[Hunk], line: usize) -> Option<usize> {
    let Some(last) = hunks[..hunks.partition_point(|hunk| hunk.base.start <= line)].last() else {
        return Some(line);
    };
    Some(last.head.end + line.checked_sub(last.base.end)?)
}

pub fn is_added(hunks: &[Hunk], line: usize) -> bool {
    hunks
        .get(hunks.partition_point(|hunk| hunk.head.end <= line))
        .is_some_and(|hunk| hunk.head.contains(&line))
}
