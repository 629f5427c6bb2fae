//! The project's root, found as Spec Kitty finds it, and without starting git.

use std::path::{Path, PathBuf};

/// `None` outside a git repository.
pub fn find_root(start: &Path) -> Option<PathBuf> {
    let named = std::env::var_os("SPECIFY_REPO_ROOT")
        .filter(|it| !it.is_empty())
        .and_then(|it| start.join(it).canonicalize().ok());
    let nearest = || {
        start.ancestors().find_map(|folder| {
            main_checkout(folder)
                .or_else(|| folder.join(".kittify").is_dir().then(|| folder.to_owned()))
        })
    };
    named
        .filter(|root| root.is_dir())
        .or_else(nearest)
        .filter(|root| root.ancestors().any(|folder| folder.join(".git").exists()))
}

/// Every linked worktree shares the Ops of the main one.
fn main_checkout(folder: &Path) -> Option<PathBuf> {
    let marker = Some(folder.join(".git")).filter(|marker| marker.exists())?;
    let through_link = || {
        let own = folder.join(
            std::fs::read_to_string(&marker)
                .ok()?
                .strip_prefix("gitdir:")?
                .trim(),
        );
        let common = own
            .join(std::fs::read_to_string(own.join("commondir")).ok()?.trim())
            .canonicalize()
            .ok()?;
        common
            .parent()
            .filter(|_| common.ends_with(".git"))
            .map(Path::to_owned)
    };
    through_link().or_else(|| Some(folder.to_owned()))
}
