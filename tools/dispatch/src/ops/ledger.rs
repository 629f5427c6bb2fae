//! The `kitty-ops` folder: one file of events for each Op. The files are the truth, and the index is only kept up.

use std::collections::{BinaryHeap, HashMap};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use gw_cli::output;
use serde_json::{Value, json};

use crate::args::Cli;

pub const CLOSURES: &str = "kitty-ops/op-closures.jsonl";
const ID_LENGTH: usize = 26;

pub struct Ledger<'a> {
    pub(super) root: &'a Path,
    pub(super) propagate_to: Option<&'a str>,
}

/// A ULID, so never a path.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct OpId([u8; ID_LENGTH]);

impl OpId {
    pub fn parse(text: &[u8]) -> Option<Self> {
        let is_digit = |byte: &u8| {
            byte.is_ascii_digit()
                || (byte.is_ascii_uppercase() && !matches!(byte, b'I' | b'L' | b'O' | b'U'))
        };
        text.try_into()
            .ok()
            .filter(|_| text.iter().all(is_digit))
            .map(Self)
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default()
    }
}

pub(super) fn now() -> String {
    jiff::Timestamp::now()
        .strftime("%Y-%m-%dT%H:%M:%S.%6f+00:00")
        .to_string()
}

/// The lines that are whole.
pub(super) fn events(file: &Path) -> Vec<Value> {
    let bytes = std::fs::read(file).unwrap_or_default();
    gw_files::input::without_bom(&bytes)
        .split(|byte| *byte == b'\n')
        .filter_map(|line| serde_json::from_slice(line).ok())
        .filter(Value::is_object)
        .collect()
}

impl<'a> Ledger<'a> {
    pub fn new(root: &'a Path, cli: &'a Cli) -> Self {
        Self {
            root,
            propagate_to: cli.propagate_to.as_deref(),
        }
    }

    pub(super) fn record(&self, id: &str) -> PathBuf {
        self.root.join(format!("kitty-ops/{id}.jsonl"))
    }

    /// The completions that a sweep wrote, by id.
    pub(super) fn closures(&self) -> HashMap<String, Value> {
        events(&self.root.join(CLOSURES))
            .into_iter()
            .filter_map(|event| Some((event["invocation_id"].as_str()?.to_owned(), event)))
            .collect()
    }

    /// Each Op as `list` shows it. Records are read only as they are asked for.
    pub fn newest_first(&self) -> Result<impl Iterator<Item = Value>> {
        let entries = match std::fs::read_dir(self.root.join("kitty-ops")) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            other => Some(other.context("cannot list kitty-ops; check its permissions")?),
        };
        let names = entries
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.file_name());
        let mut ids: BinaryHeap<OpId> = names
            .filter_map(|name| OpId::parse(name.as_encoded_bytes().strip_suffix(b".jsonl")?))
            .collect();
        let closures = self.closures();
        Ok(std::iter::from_fn(move || ids.pop()).filter_map(move |id| {
            let summary = self.summary(id, &closures);
            if summary.is_none() {
                output::warning(&format!(
                    "kitty-ops/{}.jsonl has no whole `started` line; remove it",
                    id.as_str()
                ));
            }
            summary
        }))
    }

    /// `None` if the record has no start.
    pub(super) fn summary(&self, id: OpId, closures: &HashMap<String, Value>) -> Option<Value> {
        let events = events(&self.record(id.as_str()));
        let find = |name: &str| {
            events
                .iter()
                .find(|event| event["event"] == name && event["invocation_id"] == id.as_str())
        };
        let (started, completed) = (
            find("started")?,
            find("completed").or(closures.get(id.as_str())),
        );
        let mut op = json!({"invocation_id": id.as_str(), "profile_id": started["profile_id"], "started_at": started["started_at"]});
        for (completed, key) in completed.iter().flat_map(|it| {
            ["completed_at", "outcome", "closed_by", "evidence_ref"].map(|key| (it, key))
        }) {
            op[key] = completed[key].clone();
        }
        op["status"] = if completed.is_some() {
            "closed"
        } else {
            "open"
        }
        .into();
        for key in ["action", "event", "request_text"] {
            op[key] = started[key].clone();
        }
        Some(op)
    }
}
