//! The glob dialect of Gatewright's own flags and config: globset, with `*` stopping at `/`.

use anyhow::{Context, Result};
use globset::{GlobBuilder, GlobSetBuilder};
pub use globset::{GlobSet, escape};

/// Compiles patterns into a set that matches paths from the repository's root. A pattern may start
/// with `./`.
pub fn compile<S: AsRef<str>>(patterns: &[S]) -> Result<GlobSet> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let pattern = pattern.as_ref();
        let glob = GlobBuilder::new(pattern.strip_prefix("./").unwrap_or(pattern))
            .literal_separator(true)
            .build()
            .with_context(|| format!("fix the glob {pattern:?}"))?;
        set.add(glob);
    }
    set.build()
        .context("the globs are too large; use fewer or simpler ones")
}
