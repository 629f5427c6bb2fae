//! The forms of a path: one to compare by, and one to show.

use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

/// This is first used after `-C` has taken effect.
static HERE: LazyLock<PathBuf> = LazyLock::new(|| std::env::current_dir().unwrap_or_default());

/// The path from the file system's root, with no `.` or `..`. Links are not resolved, as Python's
/// `abspath` does not resolve them.
pub fn absolute(path: &Path) -> PathBuf {
    let mut absolute = PathBuf::new();
    for component in HERE.join(path).components() {
        if component == Component::ParentDir {
            absolute.pop();
        } else {
            absolute.push(component);
        }
    }
    absolute
}

/// Shortens an absolute path that lies below the working directory.
pub fn shown(path: &Path) -> String {
    match path.strip_prefix(&*HERE) {
        Ok(relative) if relative.as_os_str().is_empty() => ".".into(),
        Ok(relative) => relative.display().to_string(),
        Err(_) => path.display().to_string(),
    }
}

/// The top of the repository, or the working directory outside any.
pub fn project_root() -> PathBuf {
    let top = gw_files::paths::checkout_around(&HERE);
    top.unwrap_or(&HERE).to_owned()
}

/// `place` and the folders above it, as far as the project's root if that is among them.
pub fn folders_up_to_the_root(place: &Path) -> Vec<PathBuf> {
    let root = project_root();
    let mut folders = Vec::new();
    for folder in absolute(place).ancestors() {
        folders.push(folder.to_owned());
        if folder == root {
            break;
        }
    }
    folders
}
