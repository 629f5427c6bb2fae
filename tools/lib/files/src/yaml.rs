//! The one way to read YAML: bounded in size, depth and alias expansion, with merge keys applied.

mod tree;

use std::fmt;
use std::path::Path;

use anyhow::Result;
use serde::de::DeserializeOwned;
pub use tree::{Node, Value};

use crate::input;

/// A fault in a document, and its line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    pub line: usize,
    pub message: String,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.line, self.message)
    }
}

impl std::error::Error for Error {}

impl Error {
    pub fn in_file(self, path: &Path) -> anyhow::Error {
        anyhow::anyhow!("{}:{self}", path.display())
    }
}

pub fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    parse(&input::text(path)?).map_err(|error| error.in_file(path))
}

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Error> {
    // The tree enforces the limits that serde_yaml lacks.
    Node::parse(text)?;
    let parsed = if text.contains("<<") {
        with_merge_keys(text)
    } else {
        serde_yaml::from_str(text)
    };
    parsed.map_err(|error| Error {
        line: error.location().map_or(1, |at| at.line()),
        message: error.to_string(),
    })
}

fn with_merge_keys<T: DeserializeOwned>(text: &str) -> serde_yaml::Result<T> {
    let written: serde_yaml::Value = serde_yaml::from_str(text)?;
    let mut merged = written.clone();
    // One pass resolves one link of a chain of merges.
    loop {
        let before = merged.clone();
        merged.apply_merge()?;
        if merged == before {
            // Only reading from the text gives an error its line.
            return if merged == written {
                serde_yaml::from_str(text)
            } else {
                serde_yaml::from_value(merged)
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn chained_merge_keys_apply_in_both_readers() {
        let text = "a: &a {x: 1, y: 1}\nb: &b {<<: *a, y: 2}\nc: {<<: [*b], z: 3}\n";
        let typed: BTreeMap<String, BTreeMap<String, u8>> = parse(text).unwrap();
        assert_eq!(typed["c"].values().copied().collect::<Vec<_>>(), [1, 2, 3]);
        let tree = Node::parse(text).unwrap();
        assert_eq!(
            tree.get("c").and_then(|c| c.get("y")).and_then(Node::text),
            Some("2")
        );
    }

    #[test]
    fn bombs_deep_nesting_and_duplicate_keys_are_refused_with_a_line() {
        let bomb: String = (1..12)
            .map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9)))
            .collect();
        for (text, line, cause) in [
            (format!("a0: &a0 x\n{bomb}"), 6, "aliases"),
            (format!("\na: {}", "[".repeat(100_000)), 2, "deep"),
            ("a: 1\na: 2\n".into(), 2, "twice"),
            ("a: &a [*a]\n".into(), 1, "anchor"),
        ] {
            let error = parse::<serde_yaml::Value>(&text).unwrap_err();
            assert_eq!(error.line, line, "{error}");
            assert!(error.message.contains(cause), "{error}");
        }
    }
}
