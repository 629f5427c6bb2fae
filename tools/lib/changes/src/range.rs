//! The two things to compare: a base commit, and either a later commit or the working tree.

use std::fmt;

/// The newer end of a range.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Head {
    /// This holds the commit's full id.
    Commit(String),
    WorkingTree,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Range {
    /// This is the full id of the base commit.
    pub base: String,
    pub head: Head,
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.head {
            Head::Commit(head) => write!(f, "{:.10}..{head:.10}", self.base),
            Head::WorkingTree => write!(f, "{:.10}..working tree", self.base),
        }
    }
}

/// There is no base to compare with. A caller must never treat this as an empty change.
///
/// The text gives the cause and the fix.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unresolved(String);

impl Unresolved {
    pub fn new(cause_and_fix: impl Into<String>) -> Self {
        Self(cause_and_fix.into())
    }
}

impl fmt::Display for Unresolved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the base is unresolved: {}", self.0)
    }
}

impl std::error::Error for Unresolved {}
