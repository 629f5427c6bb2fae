//! Where the workflow gets Gatewright: from the same place as this copy, if a runner can reach that.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Debug, PartialEq, Eq)]
pub enum OwnSource {
    /// The user gave this requirement.
    Named(String),
    Git {
        url: String,
        commit: String,
    },
    /// This copy was installed from the wheel at this URL.
    Wheel(String),
    /// No place is known that a runner can reach. The name on PyPI is not ours yet, and anyone could
    /// take it, so that is no stand-in.
    Unknown,
}

impl OwnSource {
    pub fn of_this_program() -> Self {
        let record = std::env::current_exe()
            .ok()
            .and_then(|program| direct_url_file(&program))
            .and_then(|file| fs::read(file).ok())
            .and_then(|bytes| serde_json::from_slice(&bytes).ok());
        record
            .and_then(|it| Self::from_url(&it))
            .unwrap_or(Self::Unknown)
    }

    /// `record` is a `direct_url.json`, in which an installer notes a source other than the index.
    fn from_url(record: &Value) -> Option<Self> {
        let url = record["url"].as_str()?.to_owned();
        // A user's name or a query can hold credentials, which must not be copied into a workflow.
        if !url.starts_with("https://") || url.contains(['@', '?']) {
            return None;
        }
        if url.ends_with(".whl") {
            return Some(Self::Wheel(url));
        }
        let commit = record["vcs_info"]["commit_id"].as_str()?.to_owned();
        Some(Self::Git { url, commit })
    }

    /// What pip is given.
    pub fn requirement(&self) -> Option<String> {
        match self {
            Self::Named(requirement) | Self::Wheel(requirement) => Some(requirement.clone()),
            Self::Git { url, commit } => Some(format!("git+{url}@{commit}")),
            Self::Unknown => None,
        }
    }
}

/// A wheel's program is `bin/NAME` in an environment whose packages are in `lib/pythonX.Y`.
fn direct_url_file(program: &Path) -> Option<PathBuf> {
    let environment = program.parent()?.parent()?;
    let below = format!("site-packages/gatewright-{VERSION}.dist-info/direct_url.json");
    let pythons = fs::read_dir(environment.join("lib")).ok()?.flatten();
    pythons
        .map(|python| python.path().join(&below))
        .find(|file| file.is_file())
}
