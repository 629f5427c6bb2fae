//! Commits one file of the ledger, and nothing else that is staged.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use gw_cli::output;

use super::Ledger;

/// Nothing is committed on these branches, unless the variable below allows it.
const PROTECTED_BRANCHES: [&str; 2] = ["main", "master"];
const ALLOW_PROTECTED_VARIABLE: &str = "SPEC_KITTY_ALLOW_PROTECTED_BRANCH_COMMITS";

impl Ledger<'_> {
    /// Commits `file`, and returns whether that worked. A failure is only a warning, because the
    /// file is already written.
    pub(super) fn commit(&self, file: &str, message: &str) -> bool {
        let Err(why) = self.try_commit(file, message) else {
            return true;
        };
        output::warning(&format!(
            "{file} is written but not committed, so commit it yourself: {why:#}"
        ));
        false
    }

    fn try_commit(&self, file: &str, message: &str) -> Result<()> {
        let Ok(head) = self.git(&["symbolic-ref", "--quiet", "HEAD"]) else {
            bail!("no branch is checked out");
        };
        let branch = head.trim().trim_start_matches("refs/heads/");
        if PROTECTED_BRANCHES.contains(&branch) && !protected_commits_are_allowed() {
            bail!("{branch} is a protected branch");
        }
        self.git(&["add", "--", file])?;
        let commit = [
            "commit",
            "--quiet",
            "--only",
            "--message",
            message,
            "--",
            file,
        ];
        if let Err(error) = self.git(&commit) {
            // Unstage the file, or it would slip into the user's next commit.
            let _ = self.git(&["reset", "--quiet", "--", file]);
            return Err(error);
        }
        Ok(())
    }

    fn git(&self, args: &[&str]) -> Result<String> {
        let output = Command::new("git")
            .args(args)
            .current_dir(self.root)
            .stdin(Stdio::null())
            .output()
            .context("cannot run git")?;
        if !output.status.success() {
            bail!(
                "git says: {}",
                String::from_utf8_lossy(&output.stderr).trim()
            );
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

fn protected_commits_are_allowed() -> bool {
    let value = std::env::var(ALLOW_PROTECTED_VARIABLE).unwrap_or_default();
    matches!(value.trim().to_lowercase().as_str(), "1" | "true" | "yes")
}
