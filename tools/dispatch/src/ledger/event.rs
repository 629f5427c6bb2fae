//! The events in the ledger's files, with Spec Kitty's keys in Spec Kitty's order.

use std::path::Path;

use dispatch_read::{AdviceSource, Plan, Scan};
use serde_json::{Value, json};

use crate::answer;

/// Each coding agent, after the environment variable that shows that it is running this program.
const AGENT_VARIABLES: [(&str, &str); 2] =
    [("CLAUDE_CODE_ENTRYPOINT", "claude"), ("CODEX_CLI", "codex")];

/// Reads the events in a file. A line that is not a whole JSON object is skipped, and a file that
/// cannot be read has no events.
pub fn read_all(file: &Path) -> Vec<Value> {
    let bytes = std::fs::read(file).unwrap_or_default();
    gw_files::input::without_bom(&bytes)
        .split(|byte| *byte == b'\n')
        .filter_map(|line| serde_json::from_slice(line).ok())
        .filter(Value::is_object)
        .collect()
}

pub fn started(id: &str, request: &str, plan: &Plan<'_>) -> Value {
    without_nulls(json!({
        "event": "started",
        "invocation_id": id,
        "profile_id": plan.route.winner.profile.id,
        "action": plan.route.winner.action,
        "request_text": request,
        "actor": actor(),
        "mode_of_work": "task_execution",
        "governance_context_hash": plan.context.hash,
        "governance_context_available": plan.context.available,
        "router_confidence": answer::recorded_confidence(plan),
        "started_at": now(),
        "model_id": model_from_catalog(plan),
    }))
}

pub fn glossary_checked(id: &str, scan: &Scan) -> Value {
    let mut event = json!({"event": "glossary_checked", "invocation_id": id});
    if let Value::Object(scan_fields) = json!(scan) {
        for (key, value) in scan_fields {
            event[key] = value;
        }
    }
    event
}

/// Notes a word of the request that the glossary lacks, so that Spec Kitty can offer it as a term.
pub fn term_observed(id: &str, term: &str, started: &Value) -> Value {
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

pub fn completed(id: &str, outcome: &str, closed_by: &str, evidence_ref: Option<&str>) -> Value {
    without_nulls(json!({
        "event": "completed",
        "invocation_id": id,
        "completed_at": now(),
        "outcome": outcome,
        "closed_by": closed_by,
        "evidence_ref": evidence_ref,
    }))
}

pub fn artifact_link(id: &str, reference: &str) -> Value {
    json!({
        "event": "artifact_link",
        "invocation_id": id,
        "at": now(),
        "kind": "artifact",
        "ref": reference,
    })
}

pub fn commit_link(id: &str, sha: &str) -> Value {
    json!({"event": "commit_link", "invocation_id": id, "at": now(), "sha": sha})
}

/// Returns the time in UTC, as Python's `isoformat` writes it.
pub fn now() -> String {
    jiff::Timestamp::now()
        .strftime("%Y-%m-%dT%H:%M:%S.%6f+00:00")
        .to_string()
}

/// Returns who is making the request: a coding agent, or else a person.
fn actor() -> &'static str {
    for (variable, agent) in AGENT_VARIABLES {
        if std::env::var_os(variable).is_some_and(|value| !value.is_empty()) {
            return agent;
        }
    }
    "operator"
}

fn model_from_catalog<'a>(plan: &Plan<'a>) -> Option<&'a str> {
    let candidates = &plan.recommendation.as_ref()?.candidates;
    let advice = candidates
        .iter()
        .find(|advice| advice.source == AdviceSource::Catalog)?;
    Some(advice.model_id)
}

fn without_nulls(mut event: Value) -> Value {
    if let Some(fields) = event.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    event
}
