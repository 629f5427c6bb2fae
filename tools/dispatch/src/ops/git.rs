//! Commits one file of the ledger, and nothing else that is staged.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use gw_cli::output;

use super::Ledger;

const OVERRIDE: &str = "SPEC_KITTY_ALLOW_PROTECTED_BRANCH_COMMITS";

impl Ledger<'_> {
    /// Whether it did. If not, it says why.
    pub(super) fn commit(&self, file: &str, message: &str) -> bool {
        self.try_commit(file, message)
            .inspect_err(|why| {
                output::warning(&format!(
                    "{file} is written but not committed, so commit it yourself: {why:#}"
                ))
            })
            .is_ok()
    }

    fn try_commit(&self, file: &str, message: &str) -> Result<()> {
        let branch = self
            .git(&["symbolic-ref", "--quiet", "HEAD"])
            .ok()
            .context("no branch is checked out")?;
        let allowed = std::env::var(OVERRIDE).is_ok_and(|value| {
            ["1", "true", "yes"].contains(&value.trim().to_lowercase().as_str())
        });
        let name = branch.trim().trim_start_matches("refs/heads/");
        ensure!(
            allowed || !matches!(name, "main" | "master"),
            "{name} is a protected branch"
        );
        self.git(&["add", "--", file])?;
        self.git(&[
            "commit",
            "--quiet",
            "--only",
            "--message",
            message,
            "--",
            file,
        ])
        .inspect_err(|_| drop(self.git(&["reset", "--quiet", "--", file])))
        .map(drop)
    }

    fn git(&self, args: &[&str]) -> Result<String> {
        let output = Command::new("git")
            .args(args)
            .current_dir(self.root)
            .stdin(Stdio::null())
            .output()
            .context("cannot run git")?;
        ensure!(
            output.status.success(),
            "git says: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        );
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
