//! The proof's answer.

use std::fmt;

use gw_python::ScopeKind;
use serde::{Serialize, Serializer};

const MAX_EXCERPT_CHARS: usize = 60;

/// Why a file or a change is, or is not, prose-only.
///
/// The names are public interface, and `docs/prose-scan.md` explains each. The order matters too: a
/// comment that holds directives of several kinds gets the reason that comes first here.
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
    RuntimeDoc,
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
    /// Writes the same name as the JSON has, such as `code_diff`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Why a file is not prose-only.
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

    /// Makes a refusal that is about the whole file, and so has no line.
    pub fn of_file(reason: Reason, message: impl Into<String>) -> Self {
        Self {
            reason,
            line: None,
            message: message.into(),
        }
    }
}

/// A changed docstring with an example that a test may run.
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

/// What a search of other files needs to know of a changed docstring's owner.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct EditedDocstring {
    pub kind: ScopeKind,
    /// A module's name is empty.
    pub name: String,
    pub line: usize,
    pub(crate) is_method: bool,
    /// Whether it has a decorator that may keep it for later.
    pub(crate) is_decorated: bool,
    /// Whether it, or its class, has a base that may come from a library.
    pub(crate) may_inherit: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    Prose {
        notes: Vec<Note>,
        /// The file itself reads none of these. Another may.
        docstrings: Vec<EditedDocstring>,
    },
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

/// Quotes the start of some source in backticks, short enough for one line of a message.
pub(crate) fn excerpt(source: &str) -> String {
    let first_line = source.lines().next().unwrap_or_default();
    let shown: String = first_line.chars().take(MAX_EXCERPT_CHARS).collect();
    let ellipsis = if shown.len() < source.len() {
        "…"
    } else {
        ""
    };
    format!("`{shown}{ellipsis}`")
}
