//! Opens an Op: its glossary events, its record and its line of the index, or none of them.

use std::fs::OpenOptions;
use std::io;
use std::path::PathBuf;

use dispatch_read::Plan;
use gw_files::journal;
use serde_json::{Value, json};

use super::ledger::{Ledger, now};
use super::whole_file;
use crate::failure::Failure;
use crate::{answer, json};

impl Ledger<'_> {
    /// Returns the Op's id.
    pub fn open(&self, request: &str, plan: &Plan<'_>) -> Result<String, Failure> {
        let id = ulid::Ulid::new().to_string();
        let started = started(&id, request, plan);
        let mut made = Vec::new();
        self.write(&id, &started, plan, &mut made).map_err(|error| {
            made.iter().for_each(|file| drop(std::fs::remove_file(file)));
            Failure::named(
                "write_failed",
                format!("cannot write the Op: {error}; make kitty-ops and .kittify writable, or free some space"),
            )
        })?;
        self.propagate(&started);
        Ok(id)
    }

    /// The index comes last, because its line alone cannot be taken back.
    fn write(
        &self,
        id: &str,
        started: &Value,
        plan: &Plan<'_>,
        made: &mut Vec<PathBuf>,
    ) -> io::Result<()> {
        let scan = &plan.glossary;
        let mut record = json::line(started);
        if !scan.all_conflicts.is_empty() || scan.error_msg.is_some() {
            let mut checked = json!({"event": "glossary_checked", "invocation_id": id});
            json!(scan)
                .as_object()
                .into_iter()
                .flatten()
                .for_each(|(key, value)| checked[key] = value.clone());
            record += &json::line(&checked);
        }
        let terms: String = scan
            .unknown_stems
            .iter()
            .map(|term| json::line(&term_observed(id, term, started)))
            .collect();
        let events = self.root.join(format!(
            ".kittify/events/glossary/profile-invocation-{id}.events.jsonl"
        ));
        for (file, text) in [(events, terms), (self.record(id), record)]
            .into_iter()
            .filter(|(_, text)| !text.is_empty())
        {
            whole_file::create(&file, text.as_bytes())?;
            made.push(file);
        }
        let mut private = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut private, 0o600);
        let line = json::line(
            &json!({"invocation_id": id, "profile_id": started["profile_id"], "started_at": started["started_at"]}),
        );
        journal::append_to(
            &journal::open(
                &self.root.join("kitty-ops/ops-index.jsonl"),
                private.create(true),
            )?,
            &line,
        )
    }
}

fn started(id: &str, request: &str, plan: &Plan<'_>) -> Value {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let actor = [("CLAUDE_CODE_ENTRYPOINT", "claude"), ("CODEX_CLI", "codex")]
        .into_iter()
        .find(|(name, _)| is_set(*name));
    let advised = plan
        .recommendation
        .iter()
        .flat_map(|it| &it.candidates)
        .find(|it| it.source == "catalog");
    without_nulls(json!({
        "event": "started",
        "invocation_id": id,
        "profile_id": plan.route.winner.profile.id,
        "action": plan.route.winner.action,
        "request_text": request,
        "actor": actor.map_or("operator", |(_, actor)| actor),
        "mode_of_work": "task_execution",
        "governance_context_hash": plan.context.hash,
        "governance_context_available": plan.context.available,
        "router_confidence": answer::recorded_confidence(plan),
        "started_at": now(),
        "model_id": advised.map(|it| it.model_id),
    }))
}

pub(super) fn without_nulls(mut event: Value) -> Value {
    event
        .as_object_mut()
        .into_iter()
        .for_each(|fields| fields.retain(|_, value| !value.is_null()));
    event
}

fn term_observed(id: &str, term: &str, started: &Value) -> Value {
    json!({
        "actor_id": started["actor"],
        "confidence": 1.0,
        "context": "source: request_text",
        "event_id": uuid::Uuid::new_v4().to_string(),
        "event_type": "TermCandidateObserved",
        "extraction_method": "request_text",
        "mission_id": format!("profile-invocation-{id}"),
        "run_id": id,
        "source_step": format!("profile-invocation:{id}"),
        "term": term,
        "timestamp": started["started_at"],
    })
}
