//! The verdict of a run, for people.

use gw_cli::output::{count, printable_lines};
use gw_cli::style;

use crate::decide::audit::Audit;
use crate::decide::verdict::{Decision, Verdict};
use crate::evidence::Evidence;
use crate::render::failures::{self, messages};
use crate::render::listing::{Kind, Row, SHOWN_OF_A_KIND, listing};
use crate::render::plan::uncovered;

pub fn rows(evidence: &Evidence<'_>) -> Vec<Row> {
    let report = &evidence.report;
    let mut rows = Vec::new();
    for id in evidence.audit.iter().flat_map(|audit| &audit.left_out) {
        rows.push(Kind::Missed.row(id, "it newly fails, and the scope would have left it out"));
    }
    for (kind, tests) in [
        (Kind::New, &report.blame.new),
        (Kind::Unverified, &report.blame.unverified),
    ] {
        for test in tests {
            let rerun = Some(evidence.rerun_command(test));
            rows.push(Row {
                rerun,
                ..kind.row(&test.id, messages(test))
            });
        }
    }
    for test in &report.blame.pre_existing {
        rows.push(Kind::Old.row(&test.id, messages(test)));
    }
    for id in &report.flaky {
        rows.push(Kind::Flaky.row(id, ""));
    }
    for test in &report.quarantined {
        rows.push(Kind::Quarantined.row(&test.id, messages(test)));
    }
    for test in &report.removed {
        let detail = if test.is_skipped {
            "now skipped"
        } else {
            "no longer runs"
        };
        rows.push(Kind::Removed.row(&test.id, detail));
    }
    // The whole suite covers every file, whatever the routing says.
    if evidence.plan.basis().why_whole().is_none() {
        rows.extend(uncovered(evidence.plan));
    }
    rows
}

pub fn explanation(evidence: &Evidence<'_>) -> String {
    let report = &evidence.report;
    let mut text = report
        .reason
        .clone()
        .unwrap_or_else(|| what_passed(evidence));
    let folder = evidence.runner.folder.path();
    if !folder.is_root() && report.verdict == Verdict::NewFailures {
        text += &format!(". The tests ran in {folder}, so repeat them there");
    }
    match &evidence.audit {
        Some(audit) if !audit.left_out.is_empty() => {
            text += &format!(
                ". The audit fails: the scope would have missed {}",
                audit.left_out.len()
            );
        }
        Some(Audit {
            why_whole: Some(why),
            ..
        }) => {
            text += &format!(
                ". There was nothing to audit: the scope is the whole suite, because {why}"
            );
        }
        Some(_) if !report.verdict.is_undecided() => {
            text += ". The audit passes: the scope would have missed no new failure"
        }
        _ => {}
    }
    text += match evidence.decision {
        Decision::Block => ". Blocked; --force overrides",
        Decision::Forced => ". --force overrode the block",
        Decision::Pass if report.verdict == Verdict::NewFailures => ". Not blocking; --block would",
        Decision::Pass => "",
    };
    text
}

/// A pass says what it vouches for, and what it does not.
fn what_passed(evidence: &Evidence<'_>) -> String {
    let mut text = format!("{} ran", count(evidence.report.tests_run, "test"));
    let folder = evidence.runner.folder.path();
    if !folder.is_root() {
        text += &format!(" in {folder}");
    }
    if let Some(commit) = &evidence.tested.commit {
        text += &format!(" on {commit:.10}");
    }
    if !evidence.tested.uncommitted.is_empty() {
        text += &format!(
            " with {}",
            count(evidence.tested.uncommitted.len(), "uncommitted file")
        );
    }
    if let Some(shares) = evidence.plan.shares()
        && !evidence.report.ran_everything
    {
        // After a widening, the plan's count is no longer true.
        if evidence.plan.basis().why_whole().is_none() && !evidence.report.was_widened {
            text += &format!("; {} left out", shares.unreached.tests);
        }
        if shares.of_other_shards.tests > 0 {
            text += &format!("; {} for other shards", shares.of_other_shards.tests);
        }
    }
    if !evidence.report.removed.is_empty() {
        text += &format!(
            "; {} stopped running",
            count(evidence.report.removed.len(), "test")
        );
    }
    text
}

pub fn text(evidence: &Evidence<'_>) -> String {
    let verdict = evidence.report.verdict;
    let name = verdict.name().replace('_', " ");
    let painted = match verdict {
        Verdict::NoNewFailures => style::good(name),
        Verdict::NewFailures => style::bad(name),
        _ => style::caution(name),
    };
    let text = listing(&rows(evidence), SHOWN_OF_A_KIND);
    text + &format!("{painted}: {}\n", printable_lines(&explanation(evidence)))
}

/// What a person needs to mend the change: the traceback of each failure that stands in its way.
pub fn diagnosis(evidence: &Evidence<'_>) -> String {
    let report = &evidence.report;
    let blame = &report.blame;
    // A file that loads on neither side is an old failure, and still leaves the run without a verdict.
    let unloaded = blame.pre_existing.iter().filter(|it| it.is_whole_path());
    let tests = blame.new.iter().chain(&blame.unverified).chain(unloaded);
    let text = failures::tracebacks(tests, &report.output);
    // Otherwise the runner's own last words are the best clue to why a run is incomplete.
    if text.is_empty() && report.verdict == Verdict::Incomplete {
        return failures::last_lines(&report.output);
    }
    text
}
