//! The change that a command works on: a range, or a list of paths that stands in for one.

use anyhow::Result;
use bstr::BString;

use crate::{Change, Range, Repo, Revisions, Unresolved, path_list};

#[derive(Debug)]
pub enum ChangeSet {
    Compared {
        repo: Repo,
        range: Range,
        changes: Vec<Change>,
    },
    Listed(Vec<BString>),
    Unresolved(Unresolved),
}

impl ChangeSet {
    /// Reads a list of paths, one to a line or, with `nul`, separated by NUL bytes.
    pub fn from_list(list: &[u8], nul: bool) -> Result<Self> {
        Ok(Self::Listed(path_list::parse(list, nul)?))
    }

    pub fn between(repo: Repo, revisions: &Revisions) -> Result<Self> {
        match revisions.resolve(&repo)? {
            Ok(range) => Ok(Self::Compared {
                changes: range.changes(&repo)?,
                repo,
                range,
            }),
            Err(unresolved) => Ok(Self::Unresolved(unresolved)),
        }
    }
}
