//! Commits one file of the ledger, and nothing else that is staged.
//!
//! Git fails at once if its index is locked. So the processes of this program take turns, and each
//! tries again for a while if another program holds a lock. No lock of git's is ever removed.

use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Result, bail};
use gw_cli::output;

use super::{Ledger, git};

/// Nothing is committed on these branches, unless the variable below allows it.
const PROTECTED_BRANCHES: [&str; 2] = ["main", "master"];
const ALLOW_PROTECTED_VARIABLE: &str = "SPEC_KITTY_ALLOW_PROTECTED_BRANCH_COMMITS";

/// The hooks of our own commit get the path of the turn in this variable. If they call this program
/// again, it must not wait for the turn that its ancestor holds.
const TURN_VARIABLE: &str = "DISPATCH_COMMIT_TURN";
/// Each commit in the queue may run slow hooks, so this is generous.
const TURN_PATIENCE: Duration = Duration::from_secs(120);
/// How long another program's lock is waited for. Time in the queue counts, so that one stale lock
/// does not cost each process in turn the whole wait.
const LOCK_PATIENCE: Duration = Duration::from_secs(5);
/// However long the queue was, a lock that is held only for a moment must not fail the commit.
const LEAST_LOCK_PATIENCE: Duration = Duration::from_millis(500);
const RETRY_INTERVAL: Duration = Duration::from_millis(25);

/// Git's message holds one of these when another process is in the way. The names of the files are
/// the same in every language.
const CONTENTION_SIGNS: [&str; 3] = ["index.lock", "HEAD.lock", "cannot lock ref"];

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
        self.check_branch()?;
        let deadline = Instant::now() + LOCK_PATIENCE;
        let turn = self.git.directory()?.join("dispatch/commit-turn");
        let _turn = wait_for_turn(&turn)?;
        if self.hook_is_inside_a_commit() {
            bail!("this hook may be part of an unfinished commit, which another would break");
        }

        // Only the name is staged, so no content can slip into the user's next commit.
        let mut add = self.git.command(&["add", "--intent-to-add", "--", file]);
        run_patiently(&mut add, deadline)?;
        let mut commit = self.git.command(&["commit", "--quiet", "--only"]);
        commit
            .args(["--message", message, "--", file])
            .env(TURN_VARIABLE, &turn);
        let Err(error) = run_patiently(&mut commit, deadline) else {
            return Ok(());
        };
        // A commit just before this one, such as another sweep's, may have taken the file along.
        if self.is_committed(file) {
            return Ok(());
        }
        let mut unstage = self.git.command(&["reset", "--quiet", "--", file]);
        let _ = run_patiently(&mut unstage, deadline);
        Err(error)
    }

    fn check_branch(&self) -> Result<()> {
        let Ok(head) = self.git.run(&["symbolic-ref", "--quiet", "HEAD"]) else {
            bail!("no branch is checked out");
        };
        let branch = head.trim().trim_start_matches("refs/heads/");
        if PROTECTED_BRANCHES.contains(&branch) && !protected_commits_are_allowed() {
            bail!("{branch} is a protected branch");
        }
        Ok(())
    }

    /// Whether this runs in a hook such as `pre-commit`, in the ledger's own checkout. Git would
    /// then find its branch moved, and fail the user's commit.
    ///
    /// Git does not say which hook runs, but it gives each hook of a commit that commit's index,
    /// which differs from HEAD until the commit is made.
    fn hook_is_inside_a_commit(&self) -> bool {
        let Some(index) = env::var_os("GIT_INDEX_FILE") else {
            return false;
        };
        let Ok(directory) = self.git.directory() else {
            return false;
        };
        // A relative name starts from the top of the checkout.
        let index = directory.with_file_name("").join(index);
        if !index
            .parent()
            .is_some_and(|folder| is_same_folder(folder, directory))
        {
            return false;
        }
        let mut diff = self.git.command(&["diff", "--cached", "--quiet"]);
        git::output_of(diff.env("GIT_INDEX_FILE", index)).is_err()
    }

    fn is_committed(&self, file: &str) -> bool {
        let Ok(committed) = self.git.run(&["rev-parse", &format!("HEAD:./{file}")]) else {
            return false;
        };
        let written = self.git.run(&["hash-object", "--", file]);
        written.is_ok_and(|written| written == committed)
    }
}

/// Waits until no other process of this program is committing. The turn ends when the file closes.
fn wait_for_turn(path: &Path) -> Result<Option<File>> {
    if env::var_os(TURN_VARIABLE).is_some_and(|held| held == path) {
        return Ok(None);
    }
    fs::create_dir_all(path.with_file_name(""))?;
    let file = File::options()
        .create(true)
        .append(true)
        .read(true)
        .open(path)?;
    let deadline = Instant::now() + TURN_PATIENCE;
    while Instant::now() < deadline {
        match file.try_lock() {
            Ok(()) => return Ok(Some(file)),
            Err(TryLockError::WouldBlock) => thread::sleep(RETRY_INTERVAL),
            // On a file system without locks, trying git again has to do.
            Err(TryLockError::Error(_)) => return Ok(None),
        }
    }
    bail!(
        "other commits of the ledger took over {} s",
        TURN_PATIENCE.as_secs()
    )
}

/// Runs git, and again until the deadline for as long as another process is in its way.
fn run_patiently(git: &mut Command, deadline: Instant) -> Result<()> {
    let deadline = deadline.max(Instant::now() + LEAST_LOCK_PATIENCE);
    loop {
        let Err(error) = git::output_of(git) else {
            return Ok(());
        };
        let message = error.to_string();
        let is_contention = CONTENTION_SIGNS.iter().any(|sign| message.contains(sign));
        if !is_contention || Instant::now() >= deadline {
            return Err(error);
        }
        thread::sleep(RETRY_INTERVAL);
    }
}

fn is_same_folder(one: &Path, other: &Path) -> bool {
    match (gw_files::paths::real(one), gw_files::paths::real(other)) {
        (Ok(one), Ok(other)) => one == other,
        _ => false,
    }
}

fn protected_commits_are_allowed() -> bool {
    let value = env::var(ALLOW_PROTECTED_VARIABLE).unwrap_or_default();
    matches!(value.trim().to_lowercase().as_str(), "1" | "true" | "yes")
}
