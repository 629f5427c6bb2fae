//! The words and numbers that every form of the score shares.

use std::ops::RangeInclusive;

use gw_cli::output::count;

use super::excerpts::runs;
use crate::verdict::Score;

pub(super) fn verdict_word(score: &Score) -> &'static str {
    if score.passes() { "pass" } else { "fail" }
}

/// Says in one line why the score passes or fails.
pub(super) fn explanation(score: &Score) -> String {
    let coverage = coverage(score);
    match score.errors().count() {
        0 => coverage,
        errors => format!("{}; {coverage}", count(errors, "evidence error")),
    }
}

fn coverage(score: &Score) -> String {
    if score.files.is_empty() {
        return "nothing changed".into();
    }
    let total = score.total();
    if total == 0 {
        return "nothing to score".into();
    }
    let mut text = format!(
        "{} of {} covered ({}); the threshold is {}",
        score.covered(),
        count(total, "changed line"),
        shown_percent(score.percent()),
        score.threshold
    );
    if score.is_waived() {
        text += ", waived for so few lines";
    }
    text
}

/// Rounds down to a tenth, so that a failing score never looks like the threshold.
pub(super) fn shown_percent(percent: f64) -> String {
    // An exact tenth may be stored as slightly less, and must not be rounded down for that.
    const FLOATING_POINT_ERROR: f64 = 1e-9;
    let tenths = (percent * 10.0 + FLOATING_POINT_ERROR).floor();
    format!("{}%", tenths / 10.0)
}

/// Writes sorted lines as in `3, 7-9`.
pub(super) fn line_list(lines: &[usize]) -> String {
    let ranges: Vec<String> = runs(lines, 0).iter().map(line_range).collect();
    ranges.join(", ")
}

pub(super) fn line_range(run: &RangeInclusive<usize>) -> String {
    if run.start() == run.end() {
        run.start().to_string()
    } else {
        format!("{}-{}", run.start(), run.end())
    }
}
