//! Searches the files that say how a Python project is built and installed.

use std::path::PathBuf;

use crate::files;

/// Each is a part of the name of such a file.
const BUILD_FILES: [&str; 8] = [
    ".gitignore",
    "CMakeLists",
    "Makefile",
    "Pipfile",
    "meson",
    "pyproject",
    "requirements",
    "setup.",
];

/// Whether any of them has this word.
pub(super) fn mention(word: &str) -> bool {
    any_has(&named_like(&BUILD_FILES), word)
}

/// A lock file lists every package. Without one, any mention may be of a dependency.
pub(super) fn may_install(package: &str) -> bool {
    let locks = named_like(&[".lock"]);
    if locks.is_empty() {
        mention(package)
    } else {
        any_has(&locks, package)
    }
}

pub(super) fn named_like(parts: &[&str]) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(files::project_root())
        .into_iter()
        .flatten()
        .flatten();
    let wanted = entries.filter(|entry| {
        parts
            .iter()
            .any(|part| entry.file_name().to_string_lossy().contains(part))
    });
    wanted.map(|entry| entry.path()).collect()
}

/// A package's name is the same in any case, and with `-` for `_`.
fn any_has(paths: &[PathBuf], word: &str) -> bool {
    let plain = |text: &str| text.to_lowercase().replace('-', "_");
    paths
        .iter()
        .any(|path| files::read(path).is_ok_and(|text| plain(&text).contains(&plain(word))))
}
