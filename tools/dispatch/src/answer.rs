//! A plan or a refusal, with Spec Kitty's keys in Spec Kitty's order.

use dispatch_read::{Candidate, Confidence, Plan, Refusal};
use serde_json::{Value, json};

use crate::failure::Failure;

fn alternatives(candidates: &[Candidate<'_>]) -> Value {
    let one = |it: &Candidate<'_>| json!({"profile_id": it.profile.id, "action": it.action, "confidence": it.confidence, "match_reason": it.match_reason});
    candidates.iter().map(one).collect()
}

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

/// Spec Kitty records none for a profile that was named.
pub fn recorded_confidence(plan: &Plan<'_>) -> Option<Confidence> {
    Some(plan.route.winner.confidence).filter(|confidence| *confidence != Confidence::Exact)
}

pub fn close_command(id: &str) -> String {
    format!("dispatch ops complete --invocation-id {id} --outcome <done|failed|abandoned>")
}

pub fn opened(plan: &Plan<'_>, id: &str) -> Value {
    let mut answer = dry_run(plan);
    answer
        .as_object_mut()
        .map(|fields| fields.shift_insert(0, "invocation_id".into(), id.into()));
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

pub fn ambiguous(tied: &[Candidate<'_>]) -> Value {
    json!({"status": "dry_run", "profile_id": null, "action": null, "router_confidence": "ambiguous", "alternatives": alternatives(tied)})
}

pub fn refused(refusal: &Refusal<'_>) -> Failure {
    let (code, message, suggestion, tied): (_, _, _, &[Candidate<'_>]) = match refusal {
        Refusal::NoMatch => (
            "ROUTER_NO_MATCH",
            "no profile matches the request",
            "start it with a verb such as fix or review, or pass --profile",
            &[],
        ),
        Refusal::ProfileNotFound => (
            "PROFILE_NOT_FOUND",
            "no active profile has that id",
            "run `dispatch profiles list`",
            &[],
        ),
        Refusal::Ambiguous {
            tied,
            keywords_only: true,
            ..
        } => (
            "ROUTER_AMBIGUOUS",
            "the request matches keywords but no verb",
            "add a verb, or pass --profile or --keyword-only select",
            tied,
        ),
        Refusal::Ambiguous { tied, .. } => (
            "ROUTER_AMBIGUOUS",
            "several profiles match with the same priority",
            "choose one with --profile",
            tied,
        ),
    };
    let candidate = |it: &Candidate<'_>| json!({"profile_id": it.profile.id, "action": it.action, "match_reason": it.match_reason, "confidence": it.confidence});
    let candidates: Value = tied.iter().map(candidate).collect();
    Failure::of(
        json!({"error": "routing_failed", "error_code": code, "message": format!("{code}: {message}"), "candidates": candidates, "suggestion": suggestion}),
    )
}

/// Each candidate, and why it won or lost. `winners` are several where they tie.
pub fn explanation(winners: &[Candidate<'_>], losers: &[Candidate<'_>]) -> Vec<[String; 3]> {
    let Some(best) = winners.first() else {
        return Vec::new();
    };
    let row = |verdict: &str, it: &Candidate<'_>, why: String| {
        [
            verdict.into(),
            it.profile.id.clone(),
            format!("{}{why}", it.match_reason),
        ]
    };
    let won = winners.iter().map(|it| {
        row(
            if winners.len() == 1 { "won" } else { "tied" },
            it,
            format!("; priority {}", it.profile.priority),
        )
    });
    let why_lost = |it: &Candidate<'_>| match it.confidence == best.confidence {
        true => format!(
            ", but its priority {} is below {}",
            it.profile.priority, best.profile.priority
        ),
        false => ", but a verb beats a keyword whatever the priority".into(),
    };
    won.chain(losers.iter().map(|it| row("lost", it, why_lost(it))))
        .collect()
}
