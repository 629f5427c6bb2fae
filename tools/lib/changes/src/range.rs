//! From `--base` and `--head`, or their defaults, to the two things to compare.

use std::fmt;

use anyhow::{Context, Result};

use crate::change::RAW_DIFF;
use crate::{Change, Repo, event, working_tree};

const DEFAULT_BRANCHES: [&str; 5] = [
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/heads/main",
    "refs/heads/master",
];

/// The two ends of a range as the user named them, before git has looked them up.
#[derive(Debug, Clone, Default)]
pub struct Revisions {
    /// The default is the event's base in GitHub Actions, and elsewhere the merge base with the
    /// default branch.
    pub base: Option<String>,
    /// Whether to compare with the merge base of `base` and the head, and not with `base` itself.
    pub merge_base: bool,
    /// The default is the working tree.
    pub head: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Head {
    Commit(String),
    WorkingTree,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Range {
    pub base: String,
    pub head: Head,
}

/// There is no base to compare with, which must never read as an empty change. Holds the cause and the fix.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unresolved(pub(crate) String);

impl fmt::Display for Unresolved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the base is unresolved: {}", self.0)
    }
}

impl std::error::Error for Unresolved {}

impl Revisions {
    /// A head that names nothing is a usage error; a base that names nothing is an answer.
    pub fn resolve(&self, repo: &Repo) -> Result<Result<Range, Unresolved>> {
        let head = match &self.head {
            Some(revision) => Head::Commit(repo.commit(revision).with_context(|| {
                format!("--head {revision:?} is not a commit in this checkout; fetch it, or correct the name")
            })?),
            None => Head::WorkingTree,
        };
        let tip = match &head {
            Head::Commit(id) => id,
            Head::WorkingTree => "HEAD",
        };
        let base = match &self.base {
            Some(revision) if self.merge_base => {
                base_commit(repo, revision).and_then(|id| merge_base(repo, &id, tip))
            }
            Some(revision) => base_commit(repo, revision),
            None if event::in_github_actions() => return Ok(event::range(repo, tip)),
            None => default_branch(repo).and_then(|id| merge_base(repo, &id, tip)),
        };
        Ok(base.map(|base| Range { base, head }))
    }
}

pub(crate) fn base_commit(repo: &Repo, revision: &str) -> Result<String, Unresolved> {
    if revision.is_empty() || (revision.len() >= 40 && revision.bytes().all(|digit| digit == b'0'))
    {
        return Err(Unresolved(
            "it is empty or the null commit, as on a branch's first push; pass --base REV".into(),
        ));
    }
    repo.commit(revision).ok_or_else(|| {
        Unresolved(format!(
            "{revision:?} is not a commit in this checkout; fetch it (with actions/checkout, `fetch-depth: 2` for a \
             pull request and `0` otherwise), or pass another --base"
        ))
    })
}

fn default_branch(repo: &Repo) -> Result<String, Unresolved> {
    let found = DEFAULT_BRANCHES.iter().find_map(|name| repo.commit(name));
    found.ok_or_else(|| {
        Unresolved("there is no origin/HEAD, main or master; pass --base REV".into())
    })
}

fn merge_base(repo: &Repo, base: &str, tip: &str) -> Result<String, Unresolved> {
    repo.line(["merge-base", base, tip]).map_err(|_| {
        Unresolved(format!(
            "{base:.12} and {tip:.12} have no merge base here; run `git fetch --unshallow`, or pass --base REV"
        ))
    })
}

impl Range {
    /// Sorted by path.
    pub fn changes(&self, repo: &Repo) -> Result<Vec<Change>> {
        match &self.head {
            Head::Commit(_) => Change::all_from_raw(&repo.run(self.diff_command(&RAW_DIFF))?),
            Head::WorkingTree => working_tree::changes(repo, &self.base),
        }
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.head {
            Head::Commit(head) => write!(f, "{:.10}..{head:.10}", self.base),
            Head::WorkingTree => write!(f, "{:.10}..working tree", self.base),
        }
    }
}
