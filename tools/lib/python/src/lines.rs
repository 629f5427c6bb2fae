//! Turns byte offsets into line numbers, counted from 1.
//!
//! A final line break starts no new line, so an offset at the very end is on the last line.

/// An index of a text's lines, for many look-ups.
#[derive(Debug)]
pub struct Lines {
    /// The offset at which each line starts.
    starts: Vec<usize>,
}

impl Lines {
    pub fn new(text: &str) -> Self {
        let mut starts = vec![0];
        for line_break in memchr::memchr_iter(b'\n', text.as_bytes()) {
            if line_break + 1 < text.len() {
                starts.push(line_break + 1);
            }
        }
        Self { starts }
    }

    /// Finds the line of one offset, without indexing the whole text.
    pub fn find(text: &str, offset: usize) -> usize {
        line_in_bytes(text.as_bytes(), offset)
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset)
    }

    /// Returns how many bytes of its line come before `offset`.
    pub fn column_of(&self, offset: usize) -> usize {
        offset - self.starts[self.line_of(offset) - 1]
    }
}

/// Does what [`Lines::find`] does, for bytes that may not be valid text.
pub(crate) fn line_in_bytes(bytes: &[u8], offset: usize) -> usize {
    let last_offset = bytes.len().saturating_sub(1);
    1 + count_line_breaks(&bytes[..offset.min(last_offset)])
}

pub(crate) fn count_line_breaks(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count()
}
