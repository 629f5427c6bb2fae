//! The proof's answer.

use std::fmt;

use serde::{Serialize, Serializer};

/// Why a file or a change is, or is not, prose-only. The names are public interface.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    ProseOnly,
    CodeDiff,
    TypeComment,
    NoqaPragma,
    ToolDirective,
    DirectiveMoved,
    DocstringDirective,
    ScriptMetadata,
    Encoding,
    Shebang,
    Doctest,
    InvalidEscape,
    SyntaxLevel,
    Bidi,
    RuntimeDocstring,
    ParseError,
    TooLarge,
    TooComplex,
    NoBase,
    NoHead,
    // The rest need a path, a mode or a whole change, so the proof of a pair never gives them.
    Doc,
    NotPython,
    Manifest,
    PackagedDoc,
    AlwaysCode,
    ModeChange,
    Symlink,
    Submodule,
    Unreadable,
    PathOnly,
    NoChanges,
    DocsOnly,
    UnresolvedBase,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Refusal {
    pub reason: Reason,
    /// The first line responsible, in the head version unless the message says otherwise.
    pub line: Option<usize>,
    pub message: String,
}

impl Refusal {
    pub fn at(reason: Reason, line: usize, message: impl Into<String>) -> Self {
        Self {
            reason,
            line: Some(line),
            message: message.into(),
        }
    }

    pub fn of_file(reason: Reason, message: impl Into<String>) -> Self {
        Self {
            reason,
            line: None,
            message: message.into(),
        }
    }
}

/// A changed docstring that is probably read at run time.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Note {
    pub line: usize,
    pub message: String,
}

impl Serialize for Note {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("line {}: {}", self.line, self.message))
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    Prose { notes: Vec<Note> },
    Code(Refusal),
}

impl Verdict {
    pub fn is_prose(&self) -> bool {
        matches!(self, Self::Prose { .. })
    }

    pub fn reason(&self) -> Reason {
        match self {
            Self::Prose { .. } => Reason::ProseOnly,
            Self::Code(refusal) => refusal.reason,
        }
    }
}

/// The start of some source, in backticks, short enough for one line of a message.
pub(crate) fn excerpt(source: &str) -> String {
    let shown: String = source
        .lines()
        .next()
        .unwrap_or_default()
        .chars()
        .take(60)
        .collect();
    format!(
        "`{shown}{}`",
        if shown.len() < source.len() {
            "…"
        } else {
            ""
        }
    )
}
