//! What a run has tested, for the evidence log.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use gw_changes::{Change, ChangeSet, Head, Range, Repo};

use crate::workspace::Workspace;

/// Exactly what the head is: a commit, or a commit with uncommitted changes.
#[derive(Default)]
pub struct Tested {
    /// This is `None` before a repository's first commit.
    pub commit: Option<String>,
    pub uncommitted: Vec<String>,
}

impl Tested {
    pub fn of(workspace: &Workspace) -> Result<Self> {
        let repo = workspace.repo()?;
        if let Head::Commit(id) = workspace.head.clone() {
            return Ok(Self {
                commit: Some(id),
                uncommitted: Vec::new(),
            });
        }
        let Some(commit) = repo.commit("HEAD") else {
            return Ok(Self::default());
        };
        let mut uncommitted = None;
        if let ChangeSet::Compared { range, changes, .. } = &workspace.change {
            uncommitted = uncommitted_among(changes, &range.base, &commit, repo)?;
        }
        let uncommitted = match uncommitted {
            Some(paths) => paths,
            None => repo
                .changes_since(&commit)?
                .iter()
                .map(|change| change.path.to_string())
                .collect(),
        };
        Ok(Self {
            commit: Some(commit),
            uncommitted,
        })
    }

    /// The uncommitted files that the commits since the base leave alone. In a CI job, an earlier
    /// step has written them.
    pub fn apart_from_commits(&self, workspace: &Workspace) -> Result<Vec<String>> {
        let (Some(commit), Ok(range)) = (&self.commit, workspace.range()) else {
            return Ok(Vec::new());
        };
        if self.uncommitted.is_empty() {
            return Ok(Vec::new());
        }
        let commits = Range {
            base: range.base.clone(),
            head: Head::Commit(commit.clone()),
        };
        let committed = commits.changes(workspace.repo()?)?;
        let committed: HashSet<String> = committed.iter().map(|it| it.path.to_string()).collect();
        let others = self
            .uncommitted
            .iter()
            .filter(|it| !committed.contains(*it));
        Ok(others.cloned().collect())
    }
}

/// Tells which of the working tree's `changes` since `base` are not in `commit`, without a second
/// walk of the tree. Returns `None` if only that walk can tell.
fn uncommitted_among(
    changes: &[Change],
    base: &str,
    commit: &str,
    repo: &Repo,
) -> Result<Option<Vec<String>>> {
    let mut committed = Vec::new();
    if base != commit {
        committed = Range {
            base: base.to_owned(),
            head: Head::Commit(commit.to_owned()),
        }
        .changes(repo)?;
    }
    let mut committed: HashMap<_, _> = committed
        .iter()
        .map(|change| (&change.path, change))
        .collect();
    let mut paths = Vec::new();
    for change in changes {
        match committed.remove(&change.path) {
            None => paths.push(change.path.to_string()),
            Some(same) if same == change => {}
            Some(_) => return Ok(None),
        }
    }
    // What is left was committed, and has since been changed back on disk.
    Ok(committed.is_empty().then_some(paths))
}
