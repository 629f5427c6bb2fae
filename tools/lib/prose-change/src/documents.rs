//! Whether a changed file that is not a `.py` file is a document.

use bstr::{BStr, BString, ByteSlice};
use gw_project::{Basis, Project, RepoPath, Role, is_document_name};
use gw_prose::{Reason, Refusal};

use crate::verdict::{FileVerdict, Kind};

type PathMatcher = Box<dyn Fn(&str) -> bool + Sync>;

pub(crate) struct Documents {
    /// The user's own globs or filter groups. Without any, the file's role decides.
    pub matcher: Option<PathMatcher>,
    /// The files that say what a document is. None of them can be one, or an edit to it could
    /// excuse itself.
    pub defined_in: Vec<BString>,
}

impl Documents {
    pub fn judge(&self, path: &BStr, project: &Project<'_>) -> FileVerdict {
        let reason = self.reason(path, project);
        let (kind, message) = match reason {
            Reason::Doc => (Kind::Doc, "a document"),
            Reason::Manifest => (Kind::Other, "it lists dependencies or build settings"),
            Reason::PackagedDoc => (
                Kind::Other,
                "a document among sources or tests may be read at run time",
            ),
            _ => (Kind::Other, "it is neither a `.py` file nor a document"),
        };
        FileVerdict::new(path, kind, Refusal::of_file(reason, message))
    }

    fn reason(&self, raw_path: &BStr, project: &Project<'_>) -> Reason {
        let text = raw_path.to_str_lossy();
        let path = RepoPath::new(&text);
        let file = project.classify(path);
        if file.role == Role::BuildInput {
            return Reason::Manifest;
        }
        // The proof reads only `.py` files, so stubs and Cython are never excused.
        if path.is_python() || self.defined_in.iter().any(|source| source == raw_path) {
            return Reason::NotPython;
        }
        let is_document = match &self.matcher {
            None => file.role == Role::Document,
            // The `project` section corrects every program, so it outranks a broad glob.
            Some(_) if file.basis == Basis::Config && file.role != Role::Document => false,
            Some(matches) => matches(&text),
        };
        if is_document {
            Reason::Doc
        } else if self.matcher.is_none() && file.role.is_source_or_tests() && is_document_name(path)
        {
            Reason::PackagedDoc
        } else {
            Reason::NotPython
        }
    }
}
