//! Answers as text for people.

use dispatch_read::{Candidate, Confidence, Plan};
use gw_cli::output::{printable, printable_lines};
use gw_cli::style;
use serde_json::json;

use crate::answer;
use crate::explanation::Explanation;

pub fn dry_run(plan: &Plan<'_>) -> String {
    describe(plan) + "\nDry run: nothing was written.\n"
}

pub fn opened(plan: &Plan<'_>, id: &str) -> String {
    let command = answer::close_command(id);
    describe(plan) + &format!("\nOpened {id}. Close it with:\n  {command}\n")
}

/// Names the profile and the action, and then gives the details and the governance context.
fn describe(plan: &Plan<'_>) -> String {
    let winner = &plan.route.winner;
    let name = style::good(printable(&winner.profile.name));
    let id = printable(&winner.profile.id);
    let action = style::strong(winner.action);
    let details = table(&detail_rows(plan));
    let context = style::faint(printable_lines(&plan.context.text));
    format!("{name} ({id}): {action}\n{details}\n{context}\n")
}

/// Each row is a label and its text.
fn detail_rows(plan: &Plan<'_>) -> Vec<[String; 2]> {
    let route = &plan.route;
    let mut rows = vec![["why".into(), route.winner.match_reason.clone()]];
    if route.winner.confidence == Confidence::GenericFallback {
        let advice = "run `dispatch init` for a profile per role";
        rows.push(["next".into(), advice.into()]);
    }
    if !route.alternatives.is_empty() {
        let ids: Vec<&str> = route
            .alternatives
            .iter()
            .map(|candidate| candidate.profile.id.as_str())
            .collect();
        rows.push(["also matched".into(), ids.join(", ")]);
    }
    if let Some(recommendation) = &plan.recommendation {
        for advice in &recommendation.candidates {
            let text = format!("{}, from the {}", advice.model_id, advice.source);
            rows.push(["model".into(), text]);
        }
    }
    for conflict in &plan.glossary.all_conflicts {
        let quoted_term = json!(conflict.term.surface_text);
        let text = format!("{quoted_term} has several meanings");
        rows.push(["glossary".into(), text]);
    }
    if let Some(message) = &plan.glossary.error_msg {
        rows.push(["glossary".into(), message.clone()]);
    }
    rows
}

pub fn ambiguous(tied: &[Candidate<'_>]) -> String {
    let mut rows = Vec::with_capacity(tied.len());
    for candidate in tied {
        rows.push([
            candidate.profile.id.clone(),
            candidate.action.into(),
            candidate.match_reason.clone(),
        ]);
    }
    format!(
        "{}: add a verb, or choose with --profile\n{}",
        style::caution("ambiguous"),
        table(&rows)
    )
}

pub fn explanations(explanations: &[Explanation]) -> String {
    let mut rows = Vec::new();
    for explanation in explanations {
        rows.push([
            explanation.verdict.into(),
            explanation.profile_id.clone(),
            explanation.why.clone(),
        ]);
    }
    table(&rows)
}

/// Lines rows up in columns, with two spaces between them and none at the end of a line.
pub fn table<const COLUMNS: usize>(rows: &[[String; COLUMNS]]) -> String {
    let mut widths = [0; COLUMNS];
    for row in rows {
        for (column, cell) in row.iter().enumerate() {
            widths[column] = widths[column].max(printable(cell).chars().count());
        }
    }
    let mut text = String::new();
    for row in rows {
        let mut line = String::new();
        for (cell, width) in row.iter().zip(widths) {
            line += &format!("{:<width$}  ", printable(cell));
        }
        text += line.trim_end();
        text += "\n";
    }
    text
}
