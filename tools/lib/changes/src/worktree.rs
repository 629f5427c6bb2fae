//! A commit checked out in a temporary folder.
//!
//! The checkout is removed when its [`Worktree`] is dropped. If the process is killed first, a
//! later one removes it with [`Worktree::clear_abandoned`].

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use bstr::ByteSlice;
use gw_files::scratch::{self, TempDir};

use crate::change::nul_separated;
use crate::repo::Repo;
use crate::{lfs, submodules};

// Each temporary folder has a name that starts with the prefix, and holds the other two.
const FOLDER_PREFIX: &str = "gatewright-worktree-";
const CHECKOUT: &str = "tree";
const LOCK_FILE: &str = "lock";

pub struct Worktree {
    repo: Repo,
    path: PathBuf,
    /// The system frees this lock when the process dies, which is how a later process tells that
    /// the checkout is abandoned.
    _lock: File,
    _folder: TempDir,
}

impl Worktree {
    /// Checks out the commit with its submodules.
    pub fn new(repo: &Repo, commit: &str) -> Result<Self> {
        let folder = scratch::folder(FOLDER_PREFIX)?;
        let lock = File::create(folder.path().join(LOCK_FILE))?;
        lock.lock()?;
        // The value is made before git runs, so that a failed checkout is cleaned up too.
        let worktree = Self {
            repo: repo.clone(),
            path: gw_files::paths::real(folder.path())?.join(CHECKOUT),
            _lock: lock,
            _folder: folder,
        };
        let output = repo
            .git()
            // Inside a hook this variable names the user's index, which git would overwrite.
            .env_remove("GIT_INDEX_FILE")
            .args(["-c", "core.hooksPath=/dev/null"])
            .args(["worktree", "add", "--quiet", "--detach"])
            .arg(&worktree.path)
            .arg(commit)
            .output()?;
        if !output.status.success() {
            let complaint = output.stderr.trim().as_bstr();
            bail!(
                "cannot check out {commit:.10}; fetch it, and in a partial clone its files too, \
                 with `git diff {commit:.10} >/dev/null`: {complaint}"
            );
        }
        lfs::fill(repo, &worktree.path);
        submodules::fill(repo, commit, &worktree.path)?;
        Ok(worktree)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Removes the checkouts that were made by a process that no longer runs.
    ///
    /// Returns the repository's other checkouts: the main one, and its linked worktrees.
    pub fn clear_abandoned(repo: &Repo) -> Vec<PathBuf> {
        let listing = repo
            .run(["worktree", "list", "--porcelain", "-z"])
            .unwrap_or_default();
        let mut remaining = Vec::new();
        for field in nul_separated(&listing) {
            let Some(checkout) = field.strip_prefix(b"worktree ") else {
                continue;
            };
            let checkout = checkout.to_path_lossy();
            if let Some(folder) = temporary_folder_of(&checkout)
                && is_abandoned(folder)
            {
                remove(repo, &checkout);
                let _ = fs::remove_dir_all(folder);
            } else {
                remaining.push(checkout.into_owned());
            }
        }
        remaining
    }
}

impl Drop for Worktree {
    fn drop(&mut self) {
        remove(&self.repo, &self.path);
    }
}

/// Returns the folder around `checkout`, or `None` if [`Worktree::new`] did not make it.
fn temporary_folder_of(checkout: &Path) -> Option<&Path> {
    let folder = checkout.parent()?;
    let folder_name = folder.file_name()?.to_string_lossy();
    if checkout.ends_with(CHECKOUT) && folder_name.starts_with(FOLDER_PREFIX) {
        Some(folder)
    } else {
        None
    }
}

fn is_abandoned(folder: &Path) -> bool {
    match File::open(folder.join(LOCK_FILE)) {
        Ok(lock) => lock.try_lock().is_ok(),
        // A folder whose lock cannot be opened may be another user's, so it counts only if gone.
        Err(_) => !folder.exists(),
    }
}

/// Removes a checkout and git's record of it. If that fails, the next run tries again.
fn remove(repo: &Repo, checkout: &Path) {
    let _ = repo
        .git()
        // The first `--force` allows changed files, and the second a locked worktree.
        .args(["worktree", "remove", "--force", "--force"])
        .arg(checkout)
        .output();
}
