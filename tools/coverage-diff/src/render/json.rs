//! diff-cover's keys, and ours after them.

use serde_json::{Map, Value, json};

use crate::verdict::{FileScore, Remark, Score};

pub(super) fn document(score: &Score, with_decimals: bool) -> Value {
    let stats = |file: &FileScore| {
        json!({
            "percent_covered": file.percent(),
            "violation_lines": file.missing,
            "covered_lines": file.covered,
            "violations": file.missing.iter().map(|line| (line, ())).collect::<Vec<_>>(),
        })
    };
    let remark = |(path, remark): (&str, &Remark)| json!({"path": path, "reason": remark.reason, "message": remark.message});
    let whole = (100 * score.covered())
        .checked_div(score.total())
        .unwrap_or(100);
    json!({
        "report_name": score.reports.join(", "),
        "diff_name": score.change,
        "src_stats": score.scored().map(|file| (file.path.clone(), stats(file))).collect::<Map<_, _>>(),
        "total_num_lines": score.total(),
        "total_num_violations": score.total() - score.covered(),
        "total_percent_covered": if with_decimals { json!((score.percent() * 100.0).round() / 100.0) } else { json!(whole) },
        "num_changed_lines": score.files.iter().map(|file| file.changed_lines).sum::<usize>(),
        "passes": score.passes(),
        "fail_under": score.threshold.percent(),
        "excluded": score.excluded().map(remark).collect::<Vec<_>>(),
        "evidence_errors": score.errors().map(remark).collect::<Vec<_>>(),
    })
}
