//! Gives a fresh checkout the Git LFS files that the user's repository has on disk already.

use std::ffi::OsString;
use std::path::Path;

use crate::repo::Repo;

/// Git leaves each LFS file of `checkout` as a pointer, so that nothing is downloaded. This fills in
/// those that `source` has stored. The others stay pointers, as they are in the user's own checkout.
pub(crate) fn fill(source: &Repo, checkout: &Path) {
    let Ok(git_directory) = source.common_directory() else {
        return;
    };
    // A relative setting starts at the git directory.
    let configured = source.line(["config", "--type=path", "lfs.storage"]);
    let storage = git_directory.join(configured.as_deref().unwrap_or("lfs"));
    if !storage.join("objects").is_dir() {
        return;
    }
    let mut setting = OsString::from("lfs.storage=");
    setting.push(storage);
    // `git lfs checkout` reads stored objects only. It fails if LFS is not installed any more.
    let command = ["-c".into(), setting, "lfs".into(), "checkout".into()];
    let _ = Repo::foreign(checkout.to_owned()).run(command);
}

/// Whether the file is the few lines that Git LFS keeps in git in place of the content.
pub fn is_lfs_pointer(file: &Path) -> bool {
    // The specification allows a pointer no more than this.
    const MAX_BYTES: u64 = 1024;
    let is_small = file
        .metadata()
        .is_ok_and(|it| it.is_file() && it.len() < MAX_BYTES);
    is_small && std::fs::read(file).is_ok_and(|it| it.starts_with(b"version https://git-lfs."))
}
