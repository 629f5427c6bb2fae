//! Finding and reading the files of a suite.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use walkdir::WalkDir;

const MAX_BYTES: u64 = 16 << 20;
/// Other people's code, which may hold steps of its own.
const NEVER_ENTERED: [&str; 5] = [
    ".git",
    "node_modules",
    "site-packages",
    "__pycache__",
    ".venv",
];

/// Sorted, and each once. A root that is a file is taken whatever its name.
pub fn find(roots: &[PathBuf], wanted: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for root in roots {
        let walk = WalkDir::new(root).follow_links(true).into_iter();
        for entry in walk.filter_entry(|it| {
            it.depth() == 0 || !NEVER_ENTERED.iter().any(|name| it.file_name() == *name)
        }) {
            let entry = entry.map_err(|error| {
                anyhow!("{error}; check the folders given to --features and --steps")
            })?;
            if !entry.file_type().is_dir() && (entry.depth() == 0 || wanted(entry.path())) {
                files.push(
                    entry
                        .path()
                        .strip_prefix(".")
                        .unwrap_or(entry.path())
                        .to_owned(),
                );
            }
        }
    }
    files.sort();
    files.dedup();
    Ok(files)
}

/// Without a BOM, and with `\n` for every line end.
pub fn read(path: &Path) -> Result<String, String> {
    if path.metadata().is_ok_and(|file| file.len() > MAX_BYTES) {
        return Err(format!("it is over {} MiB; split it", MAX_BYTES >> 20));
    }
    let text = std::fs::read_to_string(path)
        .map_err(|error| format!("it cannot be read ({error}); save it as UTF-8"))?;
    Ok(text
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace('\r', "\n"))
}
