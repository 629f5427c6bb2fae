//! The change that a command works on: a range, or a list of paths that stands in for one.

use anyhow::Result;
use bstr::BString;

use crate::change::Change;
use crate::path_list;
use crate::range::{Head, Range, Unresolved};
use crate::repo::Repo;
use crate::revisions::Revisions;

#[derive(Debug)]
pub enum ChangeSet {
    /// Git compared the two ends of a range, so both versions of each file can be read.
    Compared {
        repo: Repo,
        range: Range,
        changes: Vec<Change>,
    },
    /// The user listed the paths, so nothing is known about their contents.
    Listed(Vec<BString>),
    /// No base was found, so anything may have changed.
    Unresolved(Unresolved),
}

impl ChangeSet {
    /// Reads a list of paths, one to a line or, with `nul`, separated by NUL bytes.
    pub fn from_list(list: &[u8], nul: bool) -> Result<Self> {
        let paths = if nul {
            path_list::parse_nul_separated(list)?
        } else {
            path_list::parse_lines(list)?
        };
        Ok(Self::Listed(paths))
    }

    /// Asks git what changed between the two revisions.
    pub fn between(repo: Repo, revisions: &Revisions) -> Result<Self> {
        let range = revisions.resolve(&repo)?;
        Self::of(repo, range)
    }

    /// The same, but the head is the working tree unless the user names one. An event's range ends at
    /// its commit, which lacks whatever earlier steps of the job did to the checkout.
    pub fn up_to_checkout(repo: Repo, revisions: &Revisions) -> Result<Self> {
        let mut range = revisions.resolve(&repo)?;
        if let (Ok(range), None) = (&mut range, &revisions.head) {
            range.head = Head::WorkingTree;
        }
        Self::of(repo, range)
    }

    fn of(repo: Repo, range: Result<Range, Unresolved>) -> Result<Self> {
        match range {
            Ok(range) => Ok(Self::Compared {
                changes: range.changes(&repo)?,
                repo,
                range,
            }),
            Err(unresolved) => Ok(Self::Unresolved(unresolved)),
        }
    }
}
