//! Questions about a range besides which files changed: what is there, what moved, and what is staged.

use std::collections::HashMap;

use anyhow::Result;
use bstr::BString;

use crate::change::{RAW_DIFF, nul_separated};
use crate::{Change, Head, Range, Repo};

impl Repo {
    /// Every file of a commit or of the index.
    pub fn tracked_files(&self, head: &Head) -> Result<Vec<BString>> {
        match head {
            Head::Commit(id) => self.paths(&["ls-tree", "-r", "-z", "--name-only", id]),
            Head::WorkingTree => self.paths(&["ls-files", "-z", "--cached"]),
        }
    }

    /// Those that git does not ignore.
    pub fn untracked_files(&self) -> Result<Vec<BString>> {
        self.paths(&["ls-files", "-z", "--others", "--exclude-standard"])
    }

    /// The index against a commit.
    pub fn staged_changes(&self, base: &str) -> Result<Vec<Change>> {
        Change::all_from_raw(
            &self.run([&["diff-index", "--cached"][..], &RAW_DIFF, &[base, "--"]].concat())?,
        )
    }

    /// Whether the tracked files are exactly this commit's.
    pub fn has_checked_out(&self, commit: &str) -> Result<bool> {
        let changes = Range {
            base: commit.into(),
            head: Head::WorkingTree,
        }
        .changes(self)?;
        Ok(self.commit("HEAD").as_deref() == Some(commit)
            && changes.iter().all(|change| change.base.is_none()))
    }

    fn paths(&self, args: &[&str]) -> Result<Vec<BString>> {
        Ok(nul_separated(&self.run(args)?).map(BString::from).collect())
    }
}

impl Range {
    /// The old name of each file that git takes for renamed, by its new name.
    pub fn renames(&self, repo: &Repo) -> Result<HashMap<BString, BString>> {
        let options = [
            "-r",
            "-z",
            "--name-status",
            "--find-renames",
            "-l5000",
            "--diff-filter=R",
        ];
        let fields = repo.paths(&self.diff_command(&options))?;
        Ok(fields
            .chunks_exact(3)
            .map(|rename| (rename[2].clone(), rename[1].clone()))
            .collect())
    }

    pub(crate) fn diff_command<'a>(&'a self, options: &[&'a str]) -> Vec<&'a str> {
        match &self.head {
            Head::Commit(head) => [&["diff-tree"], options, &[&self.base, head, "--"]].concat(),
            Head::WorkingTree => [&["diff-index"], options, &[&self.base, "--"]].concat(),
        }
    }
}
