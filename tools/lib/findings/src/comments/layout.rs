//! What a suppression needs to know about a file: its comments, and the lines that each is about.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use crate::source::Source;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    /// Only white space stands before the comment on its line.
    Alone,
    /// The comment follows something else on its line.
    Trailing,
    /// The text is written like a trailing comment, on a kind of line that cannot have one.
    NotAllowed,
}

#[derive(Debug)]
pub struct Comment<'a> {
    pub line: usize,
    /// The text from the comment's marker to the end of the line.
    pub text: &'a str,
    pub placement: Placement,
}

impl<'a> Comment<'a> {
    /// The comment whose marker is at `offset`.
    pub fn at(source: &'a Source, offset: usize) -> Self {
        let line = source.line_at(offset);
        let whole_line = source.line(line).unwrap_or_default();
        let (before, text) = whole_line.split_at(offset - source.start_of_line(line));
        let placement = if before.trim().is_empty() {
            Placement::Alone
        } else {
            Placement::Trailing
        };
        Self {
            line,
            text,
            placement,
        }
    }
}

#[derive(Debug, Default)]
pub struct Layout<'a> {
    /// The comments in the order of the file, at most one to a line.
    pub comments: Vec<Comment<'a>>,
    /// For a line that opens something longer, such as a block of text, the last line of that.
    last_lines: HashMap<usize, usize>,
}

impl<'a> Layout<'a> {
    /// Notes that a comment about the line `first` is about every line up to `last`.
    pub fn join(&mut self, first: usize, last: usize) {
        if last > first {
            let known = self.last_lines.entry(first).or_default();
            *known = last.max(*known);
        }
    }

    /// Each comment, from the last to the first, with the lines that it is about.
    ///
    /// A trailing comment is about its own line. One that stands alone is also about the first
    /// line below it that is no such comment, so several can be stacked above one line.
    pub fn subjects(&self) -> Vec<(&Comment<'a>, RangeInclusive<usize>)> {
        let mut subjects: Vec<(&Comment<'a>, RangeInclusive<usize>)> = Vec::new();
        for comment in self.comments.iter().rev() {
            let next_line = comment.line + 1;
            let last = match subjects.last() {
                _ if comment.placement != Placement::Alone => self.last_line_of(comment.line),
                Some((below, lines)) if below.line == next_line => *lines.end(),
                _ => self.last_line_of(next_line),
            };
            subjects.push((comment, comment.line..=last));
        }
        subjects
    }

    fn last_line_of(&self, line: usize) -> usize {
        self.last_lines.get(&line).copied().unwrap_or(line)
    }
}
