//! A fault in a YAML document, with its line.

use std::fmt;
use std::path::Path;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    /// Lines count from 1.
    pub line: usize,
    pub message: String,
}

impl Error {
    /// Adds the file's name, so that the error reads `PATH:LINE: MESSAGE`.
    pub fn in_file(self, path: &Path) -> anyhow::Error {
        anyhow::anyhow!("{}:{self}", path.display())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.line, self.message)
    }
}

impl std::error::Error for Error {}
