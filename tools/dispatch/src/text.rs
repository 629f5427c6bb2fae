//! Answers for people.

use dispatch_read::{Candidate, Confidence, Plan};
use gw_cli::output::{printable, printable_lines};
use gw_cli::style;

use crate::answer;

/// Columns that line up. The last is not padded.
pub fn table<const N: usize>(rows: &[[String; N]]) -> String {
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter()
            .map(|row| printable(&row[column]).chars().count())
            .max()
            .unwrap_or_default()
    });
    let line = |row: &[String; N]| {
        row.iter()
            .zip(widths)
            .map(|(cell, width)| format!("{:<width$}  ", printable(cell)))
            .collect::<String>()
            .trim_end()
            .to_owned()
            + "\n"
    };
    rows.iter().map(line).collect()
}

/// `id` is the Op's, unless this is a dry run.
pub fn plan(plan: &Plan<'_>, id: Option<&str>) -> String {
    let winner = &plan.route.winner;
    let mut rows = vec![["why".into(), winner.match_reason.clone()]];
    if winner.confidence == Confidence::GenericFallback {
        rows.push([
            "next".into(),
            "run `dispatch init` for a profile per role".into(),
        ]);
    }
    let others: Vec<&str> = plan
        .route
        .alternatives
        .iter()
        .map(|it| it.profile.id.as_str())
        .collect();
    rows.extend((!others.is_empty()).then(|| ["also matched".into(), others.join(", ")]));
    rows.extend(
        plan.recommendation
            .iter()
            .flat_map(|it| &it.candidates)
            .map(|it| {
                [
                    "model".into(),
                    format!("{}, from the {}", it.model_id, it.source),
                ]
            }),
    );
    rows.extend(plan.glossary.all_conflicts.iter().map(|it| {
        [
            "glossary".into(),
            format!("{} has several meanings", it["term"]["surface_text"]),
        ]
    }));
    rows.extend(
        plan.glossary
            .error_msg
            .iter()
            .map(|why| ["glossary".into(), why.clone()]),
    );
    let ending = id.map_or_else(
        || "Dry run: nothing was written.".into(),
        |id| {
            format!(
                "Opened {id}. Close it with:\n  {}",
                answer::close_command(id)
            )
        },
    );
    let title = format!(
        "{} ({}): {}",
        style::good(printable(&winner.profile.name)),
        printable(&winner.profile.id),
        style::strong(winner.action)
    );
    format!(
        "{title}\n{}\n{}\n\n{ending}\n",
        table(&rows),
        style::faint(printable_lines(&plan.context.text))
    )
}

pub fn ambiguous(tied: &[Candidate<'_>]) -> String {
    let rows: Vec<_> = tied
        .iter()
        .map(|it| {
            [
                it.profile.id.clone(),
                it.action.into(),
                it.match_reason.clone(),
            ]
        })
        .collect();
    format!(
        "{}: add a verb, or choose with --profile\n{}",
        style::caution("ambiguous"),
        table(&rows)
    )
}
