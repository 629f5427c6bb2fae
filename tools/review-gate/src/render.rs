//! A scope and a record, for people.

use anyhow::Result;
use gw_cli::github::{self, Annotation, Level};
use gw_cli::output::{count, printable, printable_lines};
use gw_cli::style;
use gw_junit::Case;

use crate::record::{Record, Verdict};
use crate::scope::{Scope, Source};

const SHOWN_OF_A_KIND: usize = 20;
const SHOWN_OUTPUT_LINES: usize = 15;

pub fn scope_summary(scope: &Scope, estimate: Option<f64>) -> String {
    let source = match scope.source {
        Source::Frontmatter => "the work package".into(),
        Source::Config => "the config".into(),
        Source::Derived => count(scope.shard_count(), "shard"),
        Source::Mirror => {
            "changed tests and tests named after changed files, since there is no routing".into()
        }
    };
    let cost = estimate
        .filter(|_| !scope.targets.is_empty())
        .map(|seconds| format!("; about {seconds} s"))
        .unwrap_or_default();
    format!(
        "{}, from {source}{cost}",
        count(scope.targets.len(), "target")
    )
}

pub fn scope(scope: &Scope, estimate: Option<f64>) -> String {
    let targets = scope
        .targets
        .iter()
        .map(|target| ["run".into(), target.clone(), String::new()]);
    format!(
        "{}{}\n",
        lines(
            &targets.chain(uncovered(scope)).collect::<Vec<_>>(),
            usize::MAX
        ),
        scope_summary(scope, estimate)
    )
}

fn uncovered(scope: &Scope) -> impl Iterator<Item = [String; 3]> {
    scope
        .uncovered
        .iter()
        .map(|file| ["uncovered".into(), file.path.clone(), file.message.clone()])
}

/// Each is a kind, a name and a detail.
fn rows(record: &Record<'_>) -> Vec<[String; 3]> {
    let findings = &record.findings;
    let cases = |kind: &str, cases: &[Case]| {
        cases
            .iter()
            .map(|case| [kind.into(), case.id.clone(), case.message.clone()])
            .collect::<Vec<_>>()
    };
    let flaky = findings
        .flaky
        .iter()
        .map(|id| ["flaky".into(), id.clone(), String::new()])
        .collect();
    let removed = findings
        .removed
        .iter()
        .map(|it| {
            [
                "removed".into(),
                it.id.clone(),
                if it.is_skipped {
                    "now skipped"
                } else {
                    "no longer runs"
                }
                .into(),
            ]
        })
        .collect();
    let blame = &findings.blame;
    [
        cases("new", &blame.new),
        cases("unverified", &blame.unverified),
        cases("old", &blame.pre_existing),
        flaky,
        removed,
        uncovered(record.scope).collect(),
    ]
    .concat()
}

fn lines(rows: &[[String; 3]], most_of_a_kind: usize) -> String {
    let mut text = String::new();
    for group in rows.chunk_by(|one, next| one[0] == next[0]) {
        for [kind, name, detail] in group.iter().take(most_of_a_kind) {
            let paint = match kind.as_str() {
                "new" => style::bad,
                "run" | "old" => style::faint,
                _ => style::caution,
            };
            let separator = if detail.is_empty() { "" } else { ": " };
            text += &format!(
                "{} {}{separator}{}\n",
                paint(format!("{kind:<10}")),
                printable(name),
                printable(detail)
            );
        }
        if group.len() > most_of_a_kind {
            text += &format!(
                "{:<10} and {} more (--json lists all)\n",
                "",
                group.len() - most_of_a_kind
            );
        }
    }
    if text.is_empty() { text } else { text + "\n" }
}

fn explanation(
    Record {
        findings,
        decision,
        scope,
        ..
    }: &Record<'_>,
) -> String {
    let but = |number, noun, what| {
        if number == 0 {
            String::new()
        } else {
            format!("; {} {what}", count(number, noun))
        }
    };
    let reason = findings.reason.clone().unwrap_or_else(|| {
        let untested = but(findings.removed.len(), "test", "stopped running")
            + &but(scope.uncovered.len(), "changed file", "had no test");
        format!("{} ran{untested}", count(findings.tests_run, "test"))
    });
    let policy = match findings.verdict {
        _ if decision.blocked => ". Blocked; --force overrides",
        _ if decision.force_bypassed => ". --force overrode the block",
        Verdict::NewFailures => ". Not blocking; --block would",
        _ => "",
    };
    reason + policy
}

pub fn record(record: &Record<'_>) -> String {
    let verdict = record.findings.verdict;
    let paint = match verdict {
        Verdict::NoNewFailures => style::good,
        Verdict::NewFailures => style::bad,
        _ => style::caution,
    };
    let output: Vec<&str> = record
        .findings
        .output
        .lines()
        .filter(|_| verdict == Verdict::Incomplete)
        .collect();
    let tail: String = output[output.len().saturating_sub(SHOWN_OUTPUT_LINES)..]
        .iter()
        .map(|line| style::faint(format!("| {line:.200}", line = printable(line))) + "\n")
        .collect();
    format!(
        "{tail}{}{}: {}\n",
        lines(&rows(record), SHOWN_OF_A_KIND),
        paint(verdict.name().replace('_', " ")),
        printable_lines(&explanation(record))
    )
}

pub fn to_github(record: &Record<'_>, stdout_holds_data: bool) -> Result<()> {
    let (name, verdict) = (record.findings.verdict.name(), record.findings.verdict);
    let level = if record.decision.blocked {
        Level::Error
    } else {
        Level::Warning
    };
    let annotation = |message| Annotation {
        level,
        title: format!("review-gate: {name}"),
        file: None,
        lines: None,
        message,
    };
    let failures = record
        .findings
        .blame
        .new
        .iter()
        .map(|case| format!("{}: {}", case.id, case.message));
    github::annotate(
        failures
            .chain(verdict.is_undecided().then(|| explanation(record)))
            .map(annotation),
        stdout_holds_data,
    )?;
    github::set_outputs([
        ("outcome", name.to_owned()),
        ("blocked", record.decision.blocked.to_string()),
    ])?;
    let table = github::markdown_table(["", "Name", "Detail"], rows(record));
    github::add_summary(&format!(
        "### review-gate: {}\n\n{}\n\n{table}",
        name.replace('_', " "),
        github::markdown(&explanation(record))
    ))
}
