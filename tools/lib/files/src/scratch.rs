//! Temporary folders that only their owner can enter.
//!
//! They hold copies of the user's files, and the system's temporary folder is shared.

use anyhow::{Context, Result};
pub use tempfile::TempDir;

/// Makes a folder whose name starts with `prefix`. It is removed when the value is dropped.
pub fn folder(prefix: &str) -> Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(prefix);
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder
        .tempdir()
        .context("cannot make a temporary folder; check TMPDIR")
}
