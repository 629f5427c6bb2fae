//! The verdict on each file, and on the change that they make up.

use bstr::{BStr, BString, ByteSlice};
use gw_prose::{EditedDocstring, Note, Reason, Refusal, Verdict};
use serde::{Serialize, Serializer};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A `.py` file in which only prose changed.
    Prose,
    Doc,
    /// Any other `.py` file.
    Code,
    /// A file that is neither a `.py` file nor a document.
    Other,
}

impl Kind {
    pub fn needs_tests(self) -> bool {
        matches!(self, Self::Code | Self::Other)
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct FileVerdict {
    #[serde(serialize_with = "lossy")]
    pub path: BString,
    pub kind: Kind,
    pub reason: Reason,
    pub line: Option<usize>,
    pub message: String,
    pub notes: Vec<Note>,
    /// The docstrings that changed in a prose-only file.
    #[serde(skip)]
    pub(crate) docstrings: Vec<EditedDocstring>,
}

fn lossy<S: Serializer>(path: &BString, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_str_lossy())
}

impl FileVerdict {
    pub fn python(path: &BStr, verdict: Verdict) -> Self {
        match verdict {
            Verdict::Code(refusal) => Self::new(path, Kind::Code, refusal),
            Verdict::Prose { notes, docstrings } => Self {
                path: path.to_owned(),
                kind: Kind::Prose,
                reason: Reason::ProseOnly,
                line: None,
                message: "only comments, docstrings or layout changed".into(),
                notes,
                docstrings,
            },
        }
    }

    pub(crate) fn new(path: &BStr, kind: Kind, why: Refusal) -> Self {
        Self {
            path: path.to_owned(),
            kind,
            reason: why.reason,
            line: why.line,
            message: why.message,
            notes: Vec::new(),
            docstrings: Vec::new(),
        }
    }

    /// Returns `path:line`, or the path alone if no one line is responsible.
    pub fn place(&self) -> String {
        match self.line {
            Some(line) => format!("{}:{line}", self.path),
            None => self.path.to_string(),
        }
    }
}

/// Other crates can build this only from its files or from an unresolved base, so a yes always has
/// a proof behind it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ChangeVerdict {
    pub prose_only: bool,
    pub reason: Reason,
    pub message: String,
    pub files: Vec<FileVerdict>,
}

impl ChangeVerdict {
    /// A change is prose-only if every file is proven prose or a document, and at least one is
    /// proven prose.
    pub fn of(files: Vec<FileVerdict>) -> Self {
        let (reason, message) = match files.iter().find(|file| file.kind.needs_tests()) {
            Some(blocker) => (
                blocker.reason,
                format!("{}: {}", blocker.place(), blocker.message),
            ),
            None if files.is_empty() => (Reason::NoChanges, "nothing changed".into()),
            None if files.iter().all(|file| file.kind == Kind::Doc) => (
                Reason::DocsOnly,
                "only documents changed, which path filters route without a proof".into(),
            ),
            None => (Reason::ProseOnly, "no code changed".into()),
        };
        Self {
            prose_only: reason == Reason::ProseOnly,
            reason,
            message,
            files,
        }
    }

    pub fn unresolved(why: impl ToString) -> Self {
        Self {
            prose_only: false,
            reason: Reason::UnresolvedBase,
            message: why.to_string(),
            files: Vec::new(),
        }
    }

    /// The changed paths without the proven prose-only ones.
    pub fn reduced_paths(&self) -> impl Iterator<Item = &BStr> {
        self.files
            .iter()
            .filter(|file| file.kind != Kind::Prose)
            .map(|file| file.path.as_bstr())
    }
}
