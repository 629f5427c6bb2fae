//! A plan or a refusal as JSON, with Spec Kitty's keys in Spec Kitty's order.

use dispatch_read::{Candidate, Confidence, Plan, Refusal};
use serde_json::{Value, json};

use crate::failure::Failure;

/// The answer to a dry run that found a route.
pub fn dry_run(plan: &Plan<'_>) -> Value {
    let winner = &plan.route.winner;
    json!({
        "profile_id": winner.profile.id,
        "profile_friendly_name": winner.profile.name,
        "action": winner.action,
        "governance_context_text": plan.context.text,
        "governance_context_hash": plan.context.hash,
        "governance_context_available": plan.context.available,
        "router_confidence": winner.confidence,
        "glossary_observations": plan.glossary,
        "recommendation": plan.recommendation,
        "empty_charter_fallback": winner.confidence == Confidence::GenericFallback,
        "alternatives": alternatives(&plan.route.alternatives),
        "status": "dry_run",
    })
}

/// The answer to a dry run that found several equally good routes.
pub fn ambiguous(tied: &[Candidate<'_>]) -> Value {
    json!({
        "status": "dry_run",
        "profile_id": null,
        "action": null,
        "router_confidence": "ambiguous",
        "alternatives": alternatives(tied),
    })
}

/// The answer to a real request: a dry run's, with the new Op's id and how to close it.
pub fn opened(plan: &Plan<'_>, id: &str) -> Value {
    let mut answer = dry_run(plan);
    if let Some(fields) = answer.as_object_mut() {
        fields.shift_insert(0, "invocation_id".into(), id.into());
    }
    answer["router_confidence"] = json!(recorded_confidence(plan));
    answer["status"] = "open".into();
    answer["close_contract"] = json!({
        "command": close_command(id),
        "outcomes": ["done", "failed", "abandoned"],
        "evidence_flag": "--evidence",
        "artifact_flag": "--artifact",
        "commit_flag": "--commit",
    });
    answer
}

/// Spec Kitty records no confidence for an Op whose profile the user named.
pub fn recorded_confidence(plan: &Plan<'_>) -> Option<Confidence> {
    match plan.route.winner.confidence {
        Confidence::Exact => None,
        confidence => Some(confidence),
    }
}

pub fn close_command(id: &str) -> String {
    format!("dispatch ops complete --invocation-id {id} --outcome <done|failed|abandoned>")
}

fn alternatives(candidates: &[Candidate<'_>]) -> Vec<Value> {
    let mut entries = Vec::with_capacity(candidates.len());
    for candidate in candidates {
        entries.push(json!({
            "profile_id": candidate.profile.id,
            "action": candidate.action,
            "confidence": candidate.confidence,
            "match_reason": candidate.match_reason,
        }));
    }
    entries
}

/// The failure for a request that could not be routed.
pub fn refused(refusal: &Refusal<'_>) -> Failure {
    let mut candidates = Vec::new();
    if let Refusal::Ambiguous { tied, .. } = refusal {
        // The keys are those of `alternatives`, but Spec Kitty orders them differently here.
        for candidate in tied {
            candidates.push(json!({
                "profile_id": candidate.profile.id,
                "action": candidate.action,
                "match_reason": candidate.match_reason,
                "confidence": candidate.confidence,
            }));
        }
    }
    let wording = Wording::of(refusal);
    Failure::of(json!({
        "error": "routing_failed",
        "error_code": wording.code,
        "message": format!("{}: {}", wording.code, wording.problem),
        "candidates": candidates,
        "suggestion": wording.suggestion,
    }))
}

struct Wording {
    code: &'static str,
    problem: &'static str,
    suggestion: &'static str,
}

impl Wording {
    fn of(refusal: &Refusal<'_>) -> Self {
        match refusal {
            Refusal::NoMatch => Self {
                code: "ROUTER_NO_MATCH",
                problem: "no profile matches the request",
                suggestion: "start it with a verb such as fix or review, or pass --profile",
            },
            Refusal::ProfileNotFound => Self {
                code: "PROFILE_NOT_FOUND",
                problem: "no active profile has that id",
                suggestion: "run `dispatch profiles list`",
            },
            Refusal::Ambiguous { keywords_only, .. } if *keywords_only => Self {
                code: "ROUTER_AMBIGUOUS",
                problem: "the request matches keywords but no verb",
                suggestion: "add a verb, or pass --profile or --keyword-only select",
            },
            Refusal::Ambiguous { .. } => Self {
                code: "ROUTER_AMBIGUOUS",
                problem: "several profiles match with the same priority",
                suggestion: "choose one with --profile",
            },
        }
    }
}
