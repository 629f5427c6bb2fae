//! Which staged, unstaged and untracked work counts under diff-cover's flags.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use bstr::BString;
use gw_changes::{Change, Head, Range, Repo};

use crate::args::DiffCoverRange;

pub(super) struct Counted {
    pub changes: Vec<Change>,
    /// Staged changes whose lines do not count, by path. They lie between commits and unstaged
    /// edits that both count, so no range can leave them out.
    pub ignored: HashMap<BString, Change>,
}

/// Narrows `all`, the changes of the whole range, to what `flags` ask for. With none of
/// diff-cover's flags, everything counts.
pub(super) fn select(
    all: Vec<Change>,
    flags: &DiffCoverRange,
    range: &Range,
    tracked_files: &[BString],
    repo: &Repo,
) -> Result<Counted> {
    let mut ignored = HashMap::new();
    if range.head != Head::WorkingTree || *flags == DiffCoverRange::default() {
        return Ok(Counted {
            changes: all,
            ignored,
        });
    }

    let tracked_files: HashSet<&BString> = tracked_files.iter().collect();
    let (untracked, tracked): (Vec<_>, Vec<_>) = all
        .into_iter()
        .partition(|change| change.base.is_none() && !tracked_files.contains(&change.path));

    let mut changes = if flags.ignore_staged && flags.ignore_unstaged {
        let committed = Range {
            base: range.base.clone(),
            head: Head::Commit("HEAD".into()),
        };
        committed.changes(repo)?
    } else if flags.ignore_unstaged {
        repo.staged_changes(&range.base)?
    } else {
        tracked
    };
    if flags.ignore_staged && !flags.ignore_unstaged {
        for change in repo.staged_changes("HEAD")? {
            ignored.insert(change.path.clone(), change);
        }
    }
    if flags.include_untracked {
        changes.extend(untracked);
    }
    Ok(Counted { changes, ignored })
}
