//! Turns `--base` and `--head`, or their defaults, into the two things to compare.

use anyhow::{Result, bail};

use crate::range::{Head, Range, Unresolved};
use crate::repo::Repo;
use crate::{base, event};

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

impl Revisions {
    /// Looks up both ends.
    ///
    /// The outer error is a head that names no commit, which is a mistake on the command line. The
    /// inner one is a base that cannot be found. That is common in CI, so each program gives its
    /// own safe answer to it.
    pub fn resolve(&self, repo: &Repo) -> Result<Result<Range, Unresolved>> {
        // Each look-up starts git, so the two are made side by side.
        std::thread::scope(|scope| {
            let named = self
                .base
                .as_ref()
                .map(|revision| scope.spawn(|| base::named(repo, revision)));
            let head = self.find_head(repo)?;
            let named = named.map(|lookup| {
                lookup
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            });
            Ok(named
                .transpose()
                .and_then(|named| self.range_to(repo, named, head)))
        })
    }

    /// Whether the base is that of a GitHub Actions event.
    pub fn follows_event(&self) -> bool {
        self.base.is_none() && event::in_github_actions()
    }

    fn find_head(&self, repo: &Repo) -> Result<Head> {
        let Some(revision) = &self.head else {
            return Ok(Head::WorkingTree);
        };
        match repo.commit(revision) {
            Some(id) => Ok(Head::Commit(id)),
            None => bail!(
                "--head {revision:?} is not a commit in this checkout; \
                 fetch it, or correct the name"
            ),
        }
    }

    /// `named` is the commit that the user gave as the base.
    fn range_to(
        &self,
        repo: &Repo,
        named: Option<String>,
        head: Head,
    ) -> Result<Range, Unresolved> {
        let tip = match &head {
            Head::Commit(id) => id,
            Head::WorkingTree => "HEAD",
        };
        let base = match named {
            Some(commit) if self.merge_base => base::merge_base(repo, &commit, tip)?,
            Some(commit) => commit,
            None if event::in_github_actions() => return event::range(repo, tip),
            None => base::merge_base(repo, &base::default_branch(repo)?, tip)?,
        };
        Ok(Range { base, head })
    }
}
