//! Fills a fresh checkout's submodules, which `git worktree add` leaves empty.

use std::path::Path;

use anyhow::{Context, Result};
use bstr::ByteSlice;

use crate::lfs;
use crate::repo::Repo;

/// Checks out each submodule of `commit` below `checkout`, from the copy that `source` has on disk.
///
/// A submodule that the user never initialised stays empty, as it is in their own checkout.
pub(crate) fn fill(source: &Repo, commit: &str, checkout: &Path) -> Result<()> {
    if !checkout.join(".gitmodules").exists() {
        return Ok(());
    }
    // Each entry is `MODE TYPE ID`, a tab, and the path.
    for entry in source.fields(&["ls-tree", "-r", "-z", commit])? {
        let Some((id, path)) = entry
            .strip_prefix(b"160000 commit ")
            .and_then(|rest| rest.split_once_str("\t"))
        else {
            continue;
        };
        let users_copy = source.on_disk(path.as_bstr());
        if !users_copy.join(".git").exists() {
            continue;
        }
        let submodule = Repo::foreign(users_copy);
        let id = id.to_str_lossy();
        let folder = checkout.join(path.to_path_lossy());
        clone_at(&submodule, &id, &folder).with_context(|| {
            format!(
                "cannot check out {id:.10} of the submodule {}; fetch it there",
                path.as_bstr()
            )
        })?;
        fill(&submodule, &id, &folder)?;
    }
    Ok(())
}

/// The clone borrows the objects of its source, so it costs no more than the checkout.
fn clone_at(source: &Repo, commit: &str, folder: &Path) -> Result<()> {
    let clone = ["clone", "--quiet", "--shared", "--no-checkout", "."].map(Path::new);
    source.run(clone.into_iter().chain([folder]))?;
    let checkout = [
        "-c",
        "core.hooksPath=/dev/null",
        "checkout",
        "--quiet",
        "--detach",
        commit,
    ];
    Repo::foreign(folder.to_owned()).run(checkout)?;
    lfs::fill(source, folder);
    Ok(())
}
