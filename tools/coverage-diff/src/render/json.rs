//! A score as JSON, with diff-cover's keys first and ours after them.

use anyhow::Result;
use gw_cli::output;
use serde_json::{Map, Value, json};

use crate::verdict::{FileScore, Score};

/// How `total_percent_covered` is written. diff-cover's default is a whole number, rounded down.
#[derive(Clone, Copy)]
pub(super) enum Precision {
    Whole,
    TwoDecimals,
}

pub(super) fn report(score: &Score, precision: Precision) -> Result<String> {
    let files: Map<String, Value> = score
        .scored()
        .map(|file| (file.path.clone(), file_stats(file)))
        .collect();
    let changed_lines: usize = score.files.iter().map(|file| file.changed_lines).sum();
    output::json_line(&json!({
        "report_name": score.reports.join(", "),
        "diff_name": score.change,
        "src_stats": files,
        "total_num_lines": score.total(),
        "total_num_violations": score.total() - score.covered(),
        "total_percent_covered": total_percent(score, precision),
        "num_changed_lines": changed_lines,
        "passes": score.passes(),
        "fail_under": score.threshold.percent(),
        "excluded": score.excluded().collect::<Vec<_>>(),
        "evidence_errors": score.errors().collect::<Vec<_>>(),
    }))
}

fn file_stats(file: &FileScore) -> Value {
    // diff-cover pairs each line with a message, which is always null for coverage.
    let violations: Vec<_> = file
        .missing
        .iter()
        .map(|line| (line, Value::Null))
        .collect();
    json!({
        "percent_covered": file.percent(),
        "violation_lines": file.missing,
        "covered_lines": file.covered,
        "violations": violations,
    })
}

fn total_percent(score: &Score, precision: Precision) -> Value {
    match precision {
        Precision::Whole if score.total() == 0 => json!(100),
        Precision::Whole => json!(100 * score.covered() / score.total()),
        Precision::TwoDecimals => json!((score.percent() * 100.0).round() / 100.0),
    }
}
