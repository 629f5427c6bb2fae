//! Finds and reads the files of a suite.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use walkdir::{DirEntry, WalkDir};

const MAX_BYTES: u64 = 16 << 20;

/// These folders hold other people's code, which may have steps of its own.
const SKIPPED_FOLDERS: [&str; 5] = [
    ".git",
    "node_modules",
    "site-packages",
    "__pycache__",
    ".venv",
];

/// Returns the wanted files under `roots`, sorted and each once. A root that is itself a file is
/// taken whatever its name.
pub fn find(roots: &[PathBuf], is_wanted: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for root in roots {
        let walk = WalkDir::new(root).follow_links(true).into_iter();
        for entry in walk.filter_entry(|entry| is_root(entry) || !is_skipped(entry)) {
            let entry = entry.map_err(|error| {
                anyhow!("{error}; check the folders given to --features and --steps")
            })?;
            let path = entry.path();
            if !entry.file_type().is_dir() && (is_root(&entry) || is_wanted(path)) {
                files.push(path.strip_prefix(".").unwrap_or(path).to_owned());
            }
        }
    }
    files.sort();
    files.dedup();
    Ok(files)
}

pub fn find_features(roots: &[PathBuf]) -> Result<Vec<PathBuf>> {
    find(roots, |path| {
        path.extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("feature"))
    })
}

fn is_root(entry: &DirEntry) -> bool {
    entry.depth() == 0
}

fn is_skipped(entry: &DirEntry) -> bool {
    SKIPPED_FOLDERS
        .iter()
        .any(|name| entry.file_name() == *name)
}

/// Reads a file without its byte order mark, and with `\n` for every line ending. An error is the
/// message for a finding about the file.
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

pub fn has_byte_order_mark(path: &Path) -> bool {
    let Ok(bytes) = std::fs::read(path) else {
        return false;
    };
    gw_files::input::without_bom(&bytes).len() < bytes.len()
}
