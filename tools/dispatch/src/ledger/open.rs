//! Opens an Op. It writes the Op's glossary events, its record and its line of the index, or else
//! none of them.

use std::fs::{self, OpenOptions};
use std::io;
use std::path::PathBuf;

use dispatch_read::{Plan, Scan};
use gw_files::journal;
use serde_json::{Value, json};

use super::{Ledger, event, whole_file};
use crate::failure::Failure;
use crate::json;

const INDEX_FILE: &str = "kitty-ops/ops-index.jsonl";

impl Ledger<'_> {
    /// Opens an Op for a request, and returns its id.
    pub fn open(&self, request: &str, plan: &Plan<'_>) -> Result<String, Failure> {
        let id = ulid::Ulid::new().to_string();
        let started = event::started(&id, request, plan);
        let mut created_files = Vec::new();
        if let Err(error) = self.write_op(&id, &started, &plan.glossary, &mut created_files) {
            for file in created_files {
                let _ = fs::remove_file(file);
            }
            let message = format!(
                "cannot write the Op: {error}; \
                 make kitty-ops and .kittify writable, or free some space"
            );
            return Err(Failure::named("write_failed", message));
        }
        self.propagate(&started);
        Ok(id)
    }

    /// Adds each new file to `created_files`, so that the caller can remove them after an error.
    fn write_op(
        &self,
        id: &str,
        started: &Value,
        scan: &Scan,
        created_files: &mut Vec<PathBuf>,
    ) -> io::Result<()> {
        if !scan.unknown_stems.is_empty() {
            let mut events = String::new();
            for term in &scan.unknown_stems {
                events += &json::line(&event::term_observed(id, term, started));
            }
            let name = format!(".kittify/events/glossary/profile-invocation-{id}.events.jsonl");
            let path = self.root.join(name);
            whole_file::create(&path, events.as_bytes())?;
            created_files.push(path);
        }

        let mut record = json::line(started);
        if !scan.all_conflicts.is_empty() || scan.error_msg.is_some() {
            record += &json::line(&event::glossary_checked(id, scan));
        }
        let path = self.record_path(id);
        whole_file::create(&path, record.as_bytes())?;
        created_files.push(path);

        // The index comes last, because other Ops share it and a line cannot be taken back.
        self.add_to_index(id, started)
    }

    fn add_to_index(&self, id: &str, started: &Value) -> io::Result<()> {
        let mut options = OpenOptions::new();
        options.create(true);
        #[cfg(unix)]
        {
            use std::os::unix::fs::OpenOptionsExt;
            const OWNER_ONLY: u32 = 0o600;
            options.mode(OWNER_ONLY);
        }
        let index = journal::open(&self.root.join(INDEX_FILE), &mut options)?;
        let entry = json!({
            "invocation_id": id,
            "profile_id": started["profile_id"],
            "started_at": started["started_at"],
        });
        journal::append_to(&index, &json::line(&entry))
    }
}
