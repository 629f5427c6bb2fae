//! The job summary of a run: the verdict, what ran, what was skipped, and why.

use std::collections::BTreeMap;

use gw_cli::github::{markdown, markdown_table};
use gw_impact::Targets;

use super::plan::summary;
use super::verdict::{explanation, rows};
use crate::evidence::Evidence;
use crate::plan::{Plan, Shares};

const SHOWN_REASONS: usize = 10;
const SHOWN_TARGETS_OF_A_REASON: usize = 3;

pub fn of(evidence: &Evidence<'_>) -> String {
    let plan = evidence.plan;
    let mut sections = vec![
        format!(
            "### review-gate: {}",
            evidence.report.verdict.name().replace('_', " ")
        ),
        markdown(&explanation(evidence)),
    ];
    let results = rows(evidence)
        .into_iter()
        .map(|row| [row.kind.word().to_owned(), row.name, row.detail]);
    sections.push(markdown_table(["Result", "Name", "Detail"], results));

    match plan.shares().zip(plan.tests().picked()) {
        Some(_) if evidence.report.ran_everything => {
            let why = evidence.report.warnings.join("; ");
            sections.push(format!("**Nothing was skipped:** {}.", markdown(&why)));
        }
        Some((shares, picked)) if plan.basis().why_whole().is_none() => {
            sections.push(saving(shares));
            sections.push(table_of_shares(shares, evidence.report.tests_run));
            sections.push(reasons(picked));
        }
        _ => sections.push(why_no_saving(plan)),
    }
    sections.retain(|section| !section.is_empty());
    let sections: Vec<&str> = sections.iter().map(|text| text.trim_end()).collect();
    sections.join("\n\n")
}

fn why_no_saving(plan: &Plan) -> String {
    let lead = match plan.basis().why_whole() {
        Some(_) => "Nothing was skipped",
        None => "No test map was used",
    };
    let summary = markdown(&summary(plan, None));
    format!("**{lead}.** The scope is {summary}.")
}

fn saving(shares: &Shares) -> String {
    let skipped = shares.unreached;
    let total = shares.planned.seconds + skipped.seconds;
    if skipped.tests == 0 || total <= 0.0 {
        return "**Nothing was skipped:** the change can reach every test.".into();
    }
    format!(
        "**Saved {} of {} ({:.0}%)**, by the times in the test map.",
        duration(skipped.seconds),
        duration(total),
        100.0 * skipped.seconds / total
    )
}

fn table_of_shares(shares: &Shares, tests_run: usize) -> String {
    let row = |what: &str, tests: usize, seconds: f64| {
        [what.to_owned(), tests.to_string(), duration(seconds)]
    };
    let (skipped, elsewhere) = (shares.unreached, shares.of_other_shards);
    let mut table = vec![row("Ran", tests_run, shares.planned.seconds)];
    if elsewhere.tests > 0 {
        let what = "Left to other shards";
        table.push(row(what, elsewhere.tests, elsewhere.seconds));
    }
    let what = "Skipped, because the change cannot reach them";
    table.push(row(what, skipped.tests, skipped.seconds));
    markdown_table(["", "Tests", "Recorded time"], table)
}

/// The reasons with the most targets come first.
fn reasons(picked: &Targets) -> String {
    let mut by_reason: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (target, reason) in picked.iter() {
        let targets = by_reason.entry(reason.to_string()).or_default();
        targets.push(target.to_string());
    }
    let mut by_reason = Vec::from_iter(by_reason);
    by_reason.sort_by_key(|(_, targets)| std::cmp::Reverse(targets.len()));

    let shown = by_reason.iter().take(SHOWN_REASONS);
    let table = shown.map(|(reason, targets)| [reason.clone(), first_few(targets)]);
    let mut text = markdown_table(["Why they ran", "Tests"], table);
    if by_reason.len() > SHOWN_REASONS {
        let more = by_reason.len() - SHOWN_REASONS;
        text += &format!("\n`review-gate scope` lists {more} more.");
    }
    text
}

fn first_few(targets: &[String]) -> String {
    match targets.split_at_checked(SHOWN_TARGETS_OF_A_REASON) {
        Some((shown, others @ [_, ..])) => {
            format!("{} and {} more", shown.join(", "), others.len())
        }
        _ => targets.join(", "),
    }
}

fn duration(seconds: f64) -> String {
    if seconds < 60.0 {
        return format!("{seconds:.1} s");
    }
    let whole = seconds.round() as u64;
    format!("{} min {} s", whole / 60, whole % 60)
}
