//! Past commits and their changes.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};
use bstr::ByteSlice;

use crate::change::{Change, RAW_DIFF, nul_separated};
use crate::repo::Repo;

/// Makes `rev-list` print a commit's id, parent and subject, separated by NUL bytes.
const COMMIT_FORMAT: &str = "--format=%H%x00%P%x00%s";

#[derive(Debug)]
pub struct Commit {
    pub id: String,
    pub subject: String,
    /// This is `None` for a root commit, and at the edge of a shallow clone.
    pub parent: Option<String>,
}

impl Repo {
    /// Lists the last `limit` commits of `revisions` that are not merges, newest first.
    pub fn history(&self, revisions: &str, limit: usize) -> Result<Vec<Commit>> {
        // Git reads the count into a C `int`.
        let max_count = format!("--max-count={}", limit.min(i32::MAX as usize));
        let args = [
            "rev-list",
            "--no-merges",
            "--encoding=UTF-8",
            COMMIT_FORMAT,
            &max_count,
            "--end-of-options",
            revisions,
            "--",
        ];
        let log = self.run(args).with_context(|| {
            format!("cannot list the commits of {revisions:?}; name a branch, commit or range")
        })?;
        Ok(log.lines().filter_map(parse_commit).collect())
    }

    /// When the commit was made, to the second.
    pub fn commit_time(&self, commit: &str) -> Option<SystemTime> {
        let line = self.line([
            "rev-list",
            "--timestamp",
            "--max-count=1",
            "--end-of-options",
            commit,
            "--",
        ]);
        let seconds = line.ok()?.split(' ').next()?.parse().ok()?;
        UNIX_EPOCH.checked_add(Duration::from_secs(seconds))
    }

    /// Lists what each of `commits` changed, in their order. One git process serves them all.
    pub fn changes_of(&self, commits: &[Commit]) -> Result<Vec<Vec<Change>>> {
        let ids: String = commits
            .iter()
            .map(|commit| format!("{}\n", commit.id))
            .collect();
        let mut args = vec!["diff-tree", "--stdin"];
        args.extend(RAW_DIFF);
        let diffs = self.run_with_input(args, ids.as_bytes())?;

        let mut fields = nul_separated(&diffs).peekable();
        let mut changes_by_commit = Vec::with_capacity(commits.len());
        for commit in commits {
            let mut changes = Vec::new();
            // Git prints a commit's id before its changes, and prints nothing if it has none.
            if fields.next_if_eq(&commit.id.as_bytes()).is_some() {
                while let Some(header) = fields.next_if(|field| field.starts_with(b":")) {
                    changes.push(Change::from_raw(header, fields.next())?);
                }
            }
            changes_by_commit.push(changes);
        }
        Ok(changes_by_commit)
    }
}

/// Reads a line in [`COMMIT_FORMAT`]. The `commit ID` line that git puts before it gives `None`.
fn parse_commit(line: &[u8]) -> Option<Commit> {
    let mut fields = line
        .splitn_str(3, "\0")
        .map(|field| field.to_str_lossy().into_owned());
    let id = fields.next()?;
    let parent = fields.next()?;
    let subject = fields.next()?;
    Some(Commit {
        id,
        subject,
        parent: if parent.is_empty() {
            None
        } else {
            Some(parent)
        },
    })
}
