//! The text of a checked file, indexed by line.

use std::collections::HashMap;

/// The files that could be read, by the name that findings give them.
pub type Sources = HashMap<String, Source>;

#[derive(Debug)]
pub struct Source {
    /// Every line ends in `\n`, the last one included.
    text: String,
    /// The offset of each line's `\n`.
    line_ends: Vec<usize>,
}

impl Source {
    /// Drops a byte order mark, replaces what is not UTF-8, and accepts CRLF and CR as line ends.
    pub fn new(bytes: &[u8]) -> Self {
        let mut text = String::from_utf8_lossy(gw_files::input::without_bom(bytes))
            .replace("\r\n", "\n")
            .replace('\r', "\n");
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        let line_ends = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        Self { text, line_ends }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// The line with this number, counted from 1, without its line break.
    pub(crate) fn line(&self, number: usize) -> Option<&str> {
        let end = *self.line_ends.get(number.checked_sub(1)?)?;
        Some(&self.text[self.start_of_line(number)..end])
    }

    /// The offset at which an existing line starts.
    pub(crate) fn start_of_line(&self, number: usize) -> usize {
        match number {
            0 | 1 => 0,
            _ => self.line_ends[number - 2] + 1,
        }
    }

    /// The number of the line that holds the byte at `offset`.
    pub(crate) fn line_at(&self, offset: usize) -> usize {
        self.line_ends.partition_point(|&end| end < offset) + 1
    }
}
