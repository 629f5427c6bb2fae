//! Finds and reads the files of a suite.

mod paths;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use encoding_rs::Encoding;
use regex::bytes::Regex;
use walkdir::{DirEntry, WalkDir};

use crate::gherkin::Dialect;

pub use paths::{absolute, folders_up_to_the_root, project_root, shown};

const MAX_BYTES: u64 = 16 << 20;

/// It counts only among the comments at the top of the file.
static ENCODING_COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)^(?:\s*#.*\n)*?\s*#\s*encoding\s*:\s*([\w-]+)")
        .expect("the pattern is valid")
});

/// These folders hold other people's code, which may have steps of its own.
const SKIPPED_FOLDERS: [&str; 5] = [
    ".git",
    "node_modules",
    "site-packages",
    "__pycache__",
    ".venv",
];

/// Where a project writes down the commands that run its suite, and their options.
const COMMAND_FILES: [&str; 12] = [
    "Makefile",
    "justfile",
    "tox.ini",
    "noxfile.py",
    "pyproject.toml",
    "package.json",
    "cucumber.json",
    "cucumber.js",
    "cucumber.cjs",
    "cucumber.mjs",
    "cucumber.yml",
    ".github/workflows",
];

/// The text of each file in which the project may write down a command that runs its suite.
pub fn with_commands() -> impl Iterator<Item = String> {
    let files = COMMAND_FILES
        .iter()
        .flat_map(|name| find(&[name.into()], |_| true).unwrap_or_default());
    files.flat_map(|file| read(&file))
}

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
    find(roots, is_feature)
}

/// Looks through a whole project, so it leaves out hidden folders, environments and caches.
pub fn search(root: &Path, is_wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let is_ours = |entry: &DirEntry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        let is_made = |folder: &Path| {
            ["pyvenv.cfg", "CACHEDIR.TAG"]
                .iter()
                .any(|name| folder.join(name).exists())
        };
        is_root(entry)
            || !(is_hidden
                || is_skipped(entry)
                || entry.file_type().is_dir() && is_made(entry.path()))
    };
    let entries = WalkDir::new(root)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_ours)
        .flatten();
    let files = entries.filter(|entry| !entry.file_type().is_dir() && is_wanted(entry.path()));
    files
        .map(|entry| {
            entry
                .path()
                .strip_prefix(".")
                .unwrap_or(entry.path())
                .to_owned()
        })
        .collect()
}

pub fn is_feature(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("feature"))
}

pub fn is_python(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "py")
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
    Ok(normalised(&as_utf8(bytes(path)?)?))
}

/// Reads a feature file as a runner of this dialect does, and keeps its byte order mark and line endings.
pub fn read_feature(path: &Path, dialect: &Dialect) -> Result<String, String> {
    let bytes = bytes(path)?;
    let declared = ENCODING_COMMENT
        .captures(&bytes)
        .filter(|_| dialect.reads_encoding);
    match declared.and_then(|groups| Encoding::for_label(&groups[1])) {
        Some(encoding) => Ok(encoding.decode(&bytes).0.into_owned()),
        None => as_utf8(bytes),
    }
}

fn as_utf8(bytes: Vec<u8>) -> Result<String, String> {
    String::from_utf8(bytes)
        .map_err(|error| format!("it cannot be read ({error}); save it as UTF-8"))
}

/// Reads a module in the encoding that it declares.
pub fn read_python(path: &Path) -> Result<String, String> {
    match gw_python::Source::decode(&bytes(path)?) {
        Ok(source) => Ok(source.text.into_owned()),
        Err(error) => Err(format!(
            "it cannot be read ({}); save it as UTF-8",
            error.message
        )),
    }
}

pub fn normalised(text: &str) -> String {
    gw_files::input::text_without_bom(text)
        .replace("\r\n", "\n")
        .replace('\r', "\n")
}

pub fn mentions(path: &Path, text: &str) -> bool {
    bytes(path).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(text))
}

fn bytes(path: &Path) -> Result<Vec<u8>, String> {
    if path.metadata().is_ok_and(|file| file.len() > MAX_BYTES) {
        return Err(format!("it is over {} MiB; split it", MAX_BYTES >> 20));
    }
    std::fs::read(path).map_err(|error| format!("it cannot be read ({error}); check the file"))
}
