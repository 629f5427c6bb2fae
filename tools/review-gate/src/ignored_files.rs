//! Copies files that git ignores from the user's checkout into a fresh one.
//!
//! Tests often rely on what a build has left, such as a `_version.py` or a compiled extension.

use std::fs;
use std::io;
use std::path::{MAIN_SEPARATOR, Path};

use anyhow::{Context, Result};
use gw_changes::Repo;
use gw_project::RepoPath;
use walkdir::{DirEntry, WalkDir};

/// An ignored file or folder is left out if it is larger than this, or has more files.
const MAX_BYTES: u64 = 256 << 20;
const MAX_FILES: usize = 10_000;

/// What marks a folder as a Python environment, a cache, or a checkout of its own.
const SELF_CONTAINED_MARKS: [&str; 4] = ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", ".git"];

/// Whether a folder of this name holds only what a tool keeps for itself. `node_modules` can link
/// to the user's own code, so it is for `--setup-command` to make.
fn is_tools_folder(name: &str) -> bool {
    name.starts_with('.') || matches!(name, "__pycache__" | "node_modules")
}

pub fn is_in_tools_folder(path: RepoPath<'_>) -> bool {
    path.folders().any(|folder| is_tools_folder(folder.name()))
}

/// Whether the path lies in a folder in which Python, pytest or Hypothesis keeps notes for itself.
pub fn is_in_cache_folder(path: &str) -> bool {
    path.split('/')
        .any(|name| matches!(name, "__pycache__" | ".pytest_cache" | ".hypothesis"))
}

/// Copies one file, unless the fresh checkout has its own. Returns whether it did.
pub fn copy(path: &Path, from: &Path, to: &Path) -> io::Result<bool> {
    let target = to.join(path);
    if target.symlink_metadata().is_ok() || !from.join(path).is_file() {
        return Ok(false);
    }
    fs::create_dir_all(target.parent().unwrap_or(to))?;
    fs::copy(from.join(path), target)?;
    Ok(true)
}

/// Copies all that is ignored, apart from environments and caches, for a run that has yet to show
/// what it reads. Returns an entry that was too large, if there was one.
pub fn copy_all(repo: &Repo, to: &Path) -> Result<Option<String>> {
    let mut too_large = None;
    for entry in repo.ignored_entries()? {
        let name = entry.to_string();
        if is_in_tools_folder(RepoPath::new(&name)) {
            continue;
        }
        let walk = WalkDir::new(repo.root().join(&name))
            .into_iter()
            .filter_entry(is_wanted);
        let files: Vec<DirEntry> = walk
            .flatten()
            .filter(|file| file.path().is_file())
            .take(MAX_FILES + 1)
            .collect();
        let bytes: u64 = files
            .iter()
            .filter_map(|file| file.metadata().ok())
            .map(|metadata| metadata.len())
            .sum();
        if files.len() > MAX_FILES || bytes > MAX_BYTES {
            too_large = Some(name);
            continue;
        }
        for file in files {
            copy(file.path().strip_prefix(repo.root())?, repo.root(), to)
                .with_context(|| format!("cannot copy the ignored {name}; check TMPDIR"))?;
        }
    }
    Ok(too_large)
}

/// The ignored Python files, as paths from the root. pytest collects a generated test like any other.
pub fn modules(repo: &Repo) -> Result<Vec<String>> {
    let mut modules = Vec::new();
    for entry in repo.ignored_entries()? {
        let name = entry.to_string();
        if is_in_tools_folder(RepoPath::new(&name)) {
            continue;
        }
        let walk = WalkDir::new(repo.root().join(&name)).into_iter();
        for file in walk.filter_entry(is_wanted).flatten().take(MAX_FILES) {
            if file.path().extension().is_some_and(|it| it == "py") {
                let inside = file.path().strip_prefix(repo.root())?;
                modules.push(inside.display().to_string().replace(MAIN_SEPARATOR, "/"));
            }
        }
    }
    Ok(modules)
}

fn is_wanted(entry: &DirEntry) -> bool {
    if !entry.file_type().is_dir() {
        return true;
    }
    let is_self_contained = SELF_CONTAINED_MARKS
        .iter()
        .any(|mark| entry.path().join(mark).exists());
    !is_self_contained && !is_tools_folder(&entry.file_name().to_string_lossy())
}

/// The folders in which the kernel is to show what is opened, as paths from the root. Environments are
/// left out, since their packages are compared. Git's own folder stands for all that is in it.
pub fn folders_to_watch(root: &Path) -> Vec<String> {
    let mut folders = Vec::new();
    let mut walk = WalkDir::new(root).into_iter();
    while let Some(entry) = walk.next() {
        let Some(entry) = entry.ok().filter(|it| it.file_type().is_dir()) else {
            continue;
        };
        let has = |mark: &str| entry.path().join(mark).exists();
        let is_environment =
            entry.file_name() == "node_modules" || has("pyvenv.cfg") || has("conda-meta");
        if entry.depth() > 0 && is_environment {
            walk.skip_current_dir();
            continue;
        }
        if entry.file_name() == ".git" {
            walk.skip_current_dir();
        }
        let inside = entry.path().strip_prefix(root).unwrap_or(entry.path());
        folders.push(inside.display().to_string().replace(MAIN_SEPARATOR, "/"));
    }
    folders
}
