//! A verdict as text for people, and as GitHub outputs, annotations and a summary.

use anyhow::Result;
use gw_changes::Range;
use gw_cli::github::{self, Annotation, Level};
use gw_cli::output::{count, printable};
use gw_cli::{Common, style};
use gw_prose_change::{ChangeVerdict, FileVerdict, Kind, Reason};

fn label(kind: Kind) -> &'static str {
    match kind {
        Kind::Prose => "prose",
        Kind::Doc => "doc",
        Kind::Code => "code",
        Kind::Other => "other",
    }
}

pub fn file(file: &FileVerdict) -> String {
    let (label, place) = (format!("{:<5}", label(file.kind)), file.place());
    let mut text = if file.kind.needs_tests() {
        let reason = style::faint(format!("[{}]", file.reason));
        format!(
            "{}  {}: {} {reason}\n",
            style::caution(label),
            printable(&place),
            printable(&file.message)
        )
    } else {
        format!("{}  {}\n", style::good(label), printable(&place))
    };
    for note in &file.notes {
        text += &format!(
            "       {} line {}: {}\n",
            style::faint("note:"),
            note.line,
            printable(&note.message)
        );
    }
    text
}

fn explanation(verdict: &ChangeVerdict) -> String {
    let number = |kind| {
        verdict
            .files
            .iter()
            .filter(|file| file.kind == kind)
            .count()
    };
    match number(Kind::Code) + number(Kind::Other) {
        0 if verdict.prose_only => {
            format!(
                "no code changed in {} and {}",
                count(number(Kind::Prose), "Python file"),
                count(number(Kind::Doc), "document")
            )
        }
        0 => verdict.message.clone(),
        blockers => format!(
            "the code tests must run for {blockers} of {}",
            count(verdict.files.len(), "changed file")
        ),
    }
}

fn answer(verdict: &ChangeVerdict) -> &'static str {
    if verdict.prose_only {
        "prose-only"
    } else {
        "not prose-only"
    }
}

pub fn change(verdict: &ChangeVerdict, range: Option<&Range>) -> String {
    let files: String = verdict.files.iter().map(file).collect();
    let gap = if files.is_empty() { "" } else { "\n" };
    let answer = if verdict.prose_only {
        style::good(answer(verdict))
    } else {
        style::caution(answer(verdict))
    };
    let range = range
        .map(|range| style::faint(format!(" ({range})")))
        .unwrap_or_default();
    format!(
        "{files}{gap}{answer}: {}{range}\n",
        printable(&explanation(verdict))
    )
}

pub fn to_github(verdict: &ChangeVerdict, common: &Common) -> Result<()> {
    github::set_outputs([
        ("prose_only", verdict.prose_only.to_string()),
        ("reason", verdict.reason.to_string()),
    ])?;
    github::annotate(annotations(verdict), common.json)?;
    let rows = verdict.files.iter().map(|file| {
        let notes: String = file
            .notes
            .iter()
            .map(|note| format!("; {}", note.message))
            .collect();
        [
            file.place(),
            label(file.kind).into(),
            format!("{}{notes}", file.message),
        ]
    });
    let table = github::markdown_table(["File", "Kind", "Why"], rows);
    github::add_summary(&format!(
        "### prose-scan: {}\n\n{}\n\n{table}",
        answer(verdict),
        github::markdown(&explanation(verdict))
    ))
}

/// Most changes are code, and saying so on each would be noise: only surprises are annotated.
fn annotations(verdict: &ChangeVerdict) -> Vec<Annotation> {
    let annotation =
        |level, file: Option<&FileVerdict>, line: Option<usize>, message: &str| Annotation {
            level,
            title: "prose-scan".into(),
            file: file.map(|file| file.path.to_string()),
            lines: line.map(|line| (line, line)),
            message: message.into(),
        };
    let mut found = Vec::new();
    if verdict.reason == Reason::UnresolvedBase {
        found.push(annotation(Level::Warning, None, None, &verdict.message));
    }
    let expected = |reason| {
        matches!(
            reason,
            Reason::CodeDiff | Reason::NoBase | Reason::NoHead | Reason::PathOnly
        )
    };
    for file in &verdict.files {
        found.extend(
            file.notes
                .iter()
                .map(|note| annotation(Level::Notice, Some(file), Some(note.line), &note.message)),
        );
        if file.kind == Kind::Code && !expected(file.reason) {
            found.push(annotation(
                Level::Notice,
                Some(file),
                file.line,
                &format!("Not prose-only: {}", file.message),
            ));
        }
    }
    found
}
