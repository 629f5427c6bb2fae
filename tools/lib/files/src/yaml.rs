//! The one way to read YAML: bounded in size, depth and alias expansion, with merge keys applied.
//!
//! [`read`] and [`parse`] give a typed value. [`Node::parse`] gives a tree that remembers lines,
//! for messages that must point into the file.

mod build;
mod error;
mod tree;

use std::path::Path;

use anyhow::Result;
pub use error::Error;
use serde::de::DeserializeOwned;
pub use tree::{Node, Value};

use crate::input;

pub fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    parse(&input::text(path)?).map_err(|error| error.in_file(path))
}

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Error> {
    // The tree is built only to enforce the limits that serde_yaml lacks.
    Node::parse(text)?;
    deserialize(text).map_err(|error| Error {
        line: error.location().map_or(1, |location| location.line()),
        message: error.to_string(),
    })
}

/// An error has a line only if serde_yaml reads straight from the text, so it does that unless
/// there are merge keys to apply.
fn deserialize<T: DeserializeOwned>(text: &str) -> serde_yaml::Result<T> {
    if text.contains("<<") {
        let as_written: serde_yaml::Value = serde_yaml::from_str(text)?;
        let merged = apply_merge_keys(as_written.clone())?;
        if merged != as_written {
            return serde_yaml::from_value(merged);
        }
    }
    serde_yaml::from_str(text)
}

/// One call of `apply_merge` resolves one link of a chain of merges, so this repeats it until
/// nothing changes.
fn apply_merge_keys(mut value: serde_yaml::Value) -> serde_yaml::Result<serde_yaml::Value> {
    loop {
        let before = value.clone();
        value.apply_merge()?;
        if value == before {
            return Ok(value);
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
        // Each list holds the one before it nine times.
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
