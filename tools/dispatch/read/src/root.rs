//! Finds the project's root as Spec Kitty does, and without starting git.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// Returns the root of the project around `start`, or `None` if it is not in a git repository.
pub fn find_root(start: &Path) -> Option<PathBuf> {
    let root = root_from_environment(start).or_else(|| nearest_root(start))?;
    if root.ancestors().any(is_checkout) {
        Some(root)
    } else {
        None
    }
}

/// The variable is ignored unless it names a folder.
fn root_from_environment(start: &Path) -> Option<PathBuf> {
    let named = env::var_os("SPECIFY_REPO_ROOT").filter(|value| !value.is_empty())?;
    let root = gw_files::paths::real(start.join(named)).ok()?;
    if root.is_dir() { Some(root) } else { None }
}

/// Walks up to the first folder that is a git checkout, or that holds `.kittify`.
fn nearest_root(start: &Path) -> Option<PathBuf> {
    for folder in start.ancestors() {
        if is_checkout(folder) {
            // Every linked worktree shares the Ops of the main checkout.
            return Some(main_checkout_of(folder).unwrap_or_else(|| folder.to_owned()));
        }
        if folder.join(".kittify").is_dir() {
            return Some(folder.to_owned());
        }
    }
    None
}

fn is_checkout(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// Returns `None` unless `worktree` is a linked worktree of a repository that is not bare.
///
/// Such a worktree's `.git` is a file that names its private git directory. There, the file
/// `commondir` names the main checkout's `.git`.
fn main_checkout_of(worktree: &Path) -> Option<PathBuf> {
    let link = fs::read_to_string(worktree.join(".git")).ok()?;
    let private_directory = worktree.join(link.strip_prefix("gitdir:")?.trim());
    let common_link = fs::read_to_string(private_directory.join("commondir")).ok()?;
    let common_directory =
        gw_files::paths::real(private_directory.join(common_link.trim())).ok()?;
    if !common_directory.ends_with(".git") {
        return None;
    }
    Some(common_directory.parent()?.to_owned())
}
