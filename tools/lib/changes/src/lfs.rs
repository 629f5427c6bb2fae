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
    let storage = git_directory.join("lfs");
    if !storage.join("objects").is_dir() {
        return;
    }
    let mut setting = OsString::from("lfs.storage=");
    setting.push(storage);
    // `git lfs checkout` reads stored objects only. It fails if LFS is not installed any more.
    let command = ["-c".into(), setting, "lfs".into(), "checkout".into()];
    let _ = Repo::foreign(checkout.to_owned()).run(command);
}
