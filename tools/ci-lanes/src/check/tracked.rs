//! The repository's tracked files, which git lists while the first workflow is being proved.

use std::thread::JoinHandle;

use anyhow::Result;
use gw_changes::{Head, Repo};
use gw_cli::output;

use crate::rules;

pub struct TrackedFiles {
    /// The listing, until somebody waits for it.
    pending: Option<JoinHandle<Result<Vec<String>>>>,
    paths: Vec<String>,
}

impl TrackedFiles {
    /// Outside a repository there are no tracked files.
    pub fn start_listing(repo: Option<Repo>) -> Self {
        Self {
            pending: repo.map(|repo| std::thread::spawn(move || list(&repo))),
            paths: Vec::new(),
        }
    }

    /// The first call waits for git. If git fails, it warns and there are no files.
    pub fn wait(&mut self) -> &[String] {
        match self.pending.take().map(JoinHandle::join) {
            Some(Ok(Ok(paths))) => self.paths = paths,
            Some(Ok(Err(error))) => output::warning(&format!(
                "{} is not checked: {error}",
                rules::UNROUTED_PATH.id
            )),
            // The listing is over already, or its thread has printed its own panic.
            None | Some(Err(_)) => {}
        }
        &self.paths
    }
}

fn list(repo: &Repo) -> Result<Vec<String>> {
    let paths = repo.tracked_files(&Head::WorkingTree)?;
    Ok(paths.iter().map(ToString::to_string).collect())
}
