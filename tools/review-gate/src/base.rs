//! Results at the base commit: stored ones, or a run in a temporary worktree.

use std::collections::HashSet;

use anyhow::Result;
use gw_changes::{Head, Repo, Worktree};
use gw_cli::output;
use gw_junit::Results;

use crate::runner::Runner;
use crate::store::Store;
use crate::test_files::covers;

pub struct Base<'a> {
    pub repo: &'a Repo,
    pub commit: &'a str,
    pub runner: &'a Runner,
    pub store: &'a Store,
}

impl Base<'_> {
    /// Without the targets that are paths at the head and not at the base, which a runner would refuse.
    pub fn own_targets(&self, targets: &[String]) -> Result<Vec<String>> {
        let files: HashSet<String> = self
            .repo
            .tracked_files(&Head::Commit(self.commit.into()))?
            .iter()
            .map(ToString::to_string)
            .collect();
        let is_new = |target: &&String| {
            let path = target
                .split("::")
                .next()
                .unwrap_or(target)
                .trim_start_matches("./");
            path != "."
                && !files.contains(path)
                && self.repo.root().join(path).exists()
                && !files.iter().any(|file| covers(path, file))
        };
        Ok(targets
            .iter()
            .filter(|target| !is_new(target))
            .cloned()
            .collect())
    }

    pub fn results(&self, targets: &[String]) -> Result<Results> {
        // A command that takes no targets gives the same results whatever they are.
        let targets = if self.runner.command.takes_targets {
            targets
        } else {
            &[]
        };
        if let Some(stored) = self.store.baseline(self.commit, self.runner, targets) {
            return Ok(stored);
        }
        let worktree = match Worktree::new(self.repo, self.commit) {
            Ok(worktree) => worktree,
            Err(error) => return Ok(Results::none(format!("{error:#}"))),
        };
        if let Err(why) = self.runner.set_up(worktree.path())? {
            return Ok(Results::none(why));
        }
        let mut results = self
            .runner
            .run("testing the base", worktree.path(), targets)?
            .results;
        if let Some(why) = results
            .cut_short
            .as_mut()
            .filter(|_| results.cases.is_empty() && self.runner.setup.is_none())
        {
            *why += "; if a fresh checkout needs installing, pass --setup-command";
        }
        // What does not load may load once the environment is mended, so it is never stored.
        if results.why_incomplete().is_none()
            && let Err(error) =
                self.store
                    .keep_baseline(self.commit, self.runner, targets, &results)
        {
            output::warning(&format!(
                "cannot store the base's results in {}: {error}",
                self.store.folder.display()
            ));
        }
        Ok(results)
    }
}
