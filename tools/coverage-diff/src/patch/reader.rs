//! A cursor over the lines of a patch.

use bstr::ByteSlice;

pub(super) struct Reader<'a> {
    patch: &'a [u8],
    /// Where the next line starts in the patch.
    pub offset: usize,
    /// The number of the last line taken, counting from 1.
    pub line_number: usize,
}

impl<'a> Reader<'a> {
    pub fn starting_at(offset: usize, patch: &'a [u8]) -> Self {
        Self {
            patch,
            offset,
            line_number: 0,
        }
    }

    /// Returns the next line, without its line ending, and does not move.
    pub fn peek(&self) -> Option<&'a [u8]> {
        self.rest().lines().next()
    }

    pub fn take(&mut self) -> Option<&'a [u8]> {
        let line = self.peek()?;
        self.offset += self.rest().lines_with_terminator().next()?.len();
        self.line_number += 1;
        Some(line)
    }

    /// Takes the next line only if it starts with `prefix`, and returns what follows the prefix.
    pub fn take_after(&mut self, prefix: &str) -> Option<&'a [u8]> {
        let rest = self.peek()?.strip_prefix(prefix.as_bytes())?;
        self.take();
        Some(rest)
    }

    /// Whether the next two lines are the `---` and `+++` that name a file's two versions.
    pub fn at_file_names(&self) -> bool {
        let mut lines = self.rest().lines();
        lines.next().is_some_and(|line| line.starts_with(b"--- "))
            && lines.next().is_some_and(|line| line.starts_with(b"+++ "))
    }

    fn rest(&self) -> &'a [u8] {
        &self.patch[self.offset..]
    }
}
