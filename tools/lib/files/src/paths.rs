//! Where a path really leads, and where the project around it starts.

use std::io;
use std::path::{Path, PathBuf};

/// The absolute path, without `..` and symbolic links.
///
/// On Windows, `canonicalize` gives the form `\\?\C:\...`. Git refuses that, and it never equals a
/// path from Python, so `clippy.toml` bars that function in favour of this one.
pub fn real(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    dunce::canonicalize(path)
}

/// The nearest folder with a `.git`, from `start` upwards. Asking git would take longer than many
/// whole commands do.
///
/// As git does, it stays out of the folders in `GIT_CEILING_DIRECTORIES`. The Bazel rules rely on that
/// to keep a test from seeing any checkout above its own files.
pub fn checkout_around(start: &Path) -> Option<&Path> {
    within_ceilings(start).find(|folder| folder.join(".git").exists())
}

/// `start` and the folders above it, as far as git would look for a repository.
pub fn within_ceilings(start: &Path) -> impl Iterator<Item = &Path> {
    let listed = std::env::var_os("GIT_CEILING_DIRECTORIES").unwrap_or_default();
    let ceilings: Vec<PathBuf> = std::env::split_paths(&listed).collect();
    start.ancestors().take_while(move |&folder| {
        folder == start || !ceilings.iter().any(|ceiling| ceiling == folder)
    })
}
