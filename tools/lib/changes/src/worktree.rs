//! A commit checked out in a temporary folder, which outlives no run for long.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bstr::ByteSlice;
use tempfile::TempDir;

use crate::Repo;
use crate::change::nul_separated;

const PREFIX: &str = "gatewright-worktree-";

pub struct Worktree {
    repo: Repo,
    path: PathBuf,
    /// Held for as long as this process lives, which is how a later one tells that it was killed.
    _lock: File,
    _folder: TempDir,
}

impl Worktree {
    pub fn new(repo: &Repo, commit: &str) -> Result<Self> {
        let folder = tempfile::Builder::new()
            .prefix(PREFIX)
            .tempdir()
            .context("cannot make a temporary folder; check TMPDIR")?;
        let lock = File::create(folder.path().join("lock"))?;
        lock.lock()?;
        let path = std::path::absolute(folder.path().join("tree"))?;
        let worktree = Self {
            repo: repo.clone(),
            path,
            _lock: lock,
            _folder: folder,
        };
        let mut git = repo.git();
        // Inside a hook, git would take that variable's file for the new worktree's index, and overwrite it.
        git.env_remove("GIT_INDEX_FILE").args([
            "-c",
            "core.hooksPath=/dev/null",
            "worktree",
            "add",
            "--quiet",
            "--detach",
        ]);
        let output = git.arg(&worktree.path).arg(commit).output()?;
        anyhow::ensure!(
            output.status.success(),
            "cannot check out {commit:.10}; fetch it: {}",
            output.stderr.trim().as_bstr()
        );
        Ok(worktree)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Removes those whose process is gone.
    pub fn clear_abandoned(repo: &Repo) {
        let listing = repo
            .run(["worktree", "list", "--porcelain", "-z"])
            .unwrap_or_default();
        for path in nul_separated(&listing)
            .filter_map(|field| field.strip_prefix(b"worktree "))
            .map(ByteSlice::to_path_lossy)
        {
            let is_ours = |folder: &&Path| {
                path.ends_with("tree")
                    && folder
                        .file_name()
                        .is_some_and(|name| name.to_string_lossy().starts_with(PREFIX))
            };
            let Some(folder) = path.parent().filter(is_ours) else {
                continue;
            };
            if File::open(folder.join("lock"))
                .map_or(!folder.exists(), |lock| lock.try_lock().is_ok())
            {
                remove(repo, &path);
                let _ = std::fs::remove_dir_all(folder);
            }
        }
    }
}

impl Drop for Worktree {
    fn drop(&mut self) {
        remove(&self.repo, &self.path);
    }
}

/// A failure is left for the next run to try again.
fn remove(repo: &Repo, path: &Path) {
    let _ = repo
        .git()
        .args(["worktree", "remove", "--force", "--force"])
        .arg(path)
        .output();
}
