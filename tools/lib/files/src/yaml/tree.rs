//! YAML as a tree that remembers lines, for messages that must point into a file.

use std::sync::Arc;

use super::error::Error;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Node {
    /// The line on which the value starts, counted from 1.
    pub line: usize,
    pub value: Value,
}

/// The contents are behind an `Arc`, so that an alias shares its anchor's value and copies nothing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Value {
    Null,
    Scalar {
        /// No type is inferred, so `true` and `1` are text too.
        text: Arc<str>,
        /// Whether this is a `|` or `>` block, whose text starts on the line after the node's.
        block: bool,
    },
    List(Arc<[Node]>),
    /// Each entry is a key and its value. Merge keys are already applied.
    Map(Arc<[(Node, Node)]>),
}

impl Node {
    /// Returns the text of a scalar, and `None` for any other value.
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Scalar { text, .. } => Some(text),
            _ => None,
        }
    }

    /// Returns the keys and values of a mapping. Any other value has none.
    pub fn entries(&self) -> &[(Node, Node)] {
        match &self.value {
            Value::Map(entries) => entries,
            _ => &[],
        }
    }

    /// Returns the items of a list. Null has none, and any other value counts as a list of one.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            Value::Null => &[],
            _ => std::slice::from_ref(self),
        }
    }

    /// Looks up `key` in a mapping.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries()
            .iter()
            .find(|(name, _)| name.text() == Some(key))
            .map(|(_, value)| value)
    }

    /// Makes an error that points at this node's line.
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error {
            line: self.line,
            message: message.into(),
        }
    }
}
