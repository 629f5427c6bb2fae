//! A verdict as text for people, and as GitHub outputs, annotations and a summary.

use anyhow::Result;
use gw_changes::Range;
use gw_cli::github::{self, Annotation, Level};
use gw_cli::output::{count, printable};
use gw_cli::{Common, style};
use gw_prose_change::{ChangeVerdict, FileVerdict, Kind, Reason};

const ANNOTATION_TITLE: &str = "prose-scan";

/// Renders a whole change: a line for each file, and then the answer.
pub fn change(verdict: &ChangeVerdict, range: Option<&Range>) -> String {
    let mut text: String = verdict.files.iter().map(file).collect();
    if !text.is_empty() {
        text += "\n";
    }
    let answer = if verdict.prose_only {
        style::good(answer(verdict))
    } else {
        style::caution(answer(verdict))
    };
    text += &format!("{answer}: {}", printable(&explanation(verdict)));
    if let Some(range) = range {
        text += &style::faint(format!(" ({range})"));
    }
    text + "\n"
}

/// Renders one file's line, and a line for each of its notes.
pub fn file(file: &FileVerdict) -> String {
    let label = format!("{:<5}", label(file.kind));
    let place = file.place();
    let place = printable(&place);
    let mut text = if file.kind.needs_tests() {
        let message = printable(&file.message);
        let reason = style::faint(format!("[{}]", file.reason));
        format!("{}  {place}: {message} {reason}\n", style::caution(label))
    } else {
        format!("{}  {place}\n", style::good(label))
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

fn label(kind: Kind) -> &'static str {
    match kind {
        Kind::Prose => "prose",
        Kind::Doc => "doc",
        Kind::Code => "code",
        Kind::Other => "other",
    }
}

fn answer(verdict: &ChangeVerdict) -> &'static str {
    if verdict.prose_only {
        "prose-only"
    } else {
        "not prose-only"
    }
}

/// Returns the words that follow the answer and say why it is so.
fn explanation(verdict: &ChangeVerdict) -> String {
    let blockers = files_of_kind(verdict, Kind::Code) + files_of_kind(verdict, Kind::Other);
    if blockers > 0 {
        let all = count(verdict.files.len(), "changed file");
        return format!("the code tests must run for {blockers} of {all}");
    }
    if !verdict.prose_only {
        return verdict.message.clone();
    }
    let python_files = count(files_of_kind(verdict, Kind::Prose), "Python file");
    let documents = count(files_of_kind(verdict, Kind::Doc), "document");
    format!("no code changed in {python_files} and {documents}")
}

fn files_of_kind(verdict: &ChangeVerdict, kind: Kind) -> usize {
    verdict
        .files
        .iter()
        .filter(|file| file.kind == kind)
        .count()
}

/// Writes the step's outputs, its annotations and its summary.
pub fn to_github(verdict: &ChangeVerdict, common: &Common) -> Result<()> {
    github::set_outputs([
        ("prose_only", verdict.prose_only.to_string()),
        ("reason", verdict.reason.to_string()),
    ])?;
    github::annotate(annotations(verdict), common.json)?;
    let rows = verdict.files.iter().map(summary_row);
    let table = github::markdown_table(["File", "Kind", "Why"], rows);
    github::add_summary(&format!(
        "### prose-scan: {}\n\n{}\n\n{table}",
        answer(verdict),
        github::markdown(&explanation(verdict))
    ))
}

fn summary_row(file: &FileVerdict) -> [String; 3] {
    let mut why = file.message.clone();
    for note in &file.notes {
        why += &format!("; {}", note.message);
    }
    [file.place(), label(file.kind).into(), why]
}

/// Annotates only what may surprise the author. Most changes are to code, and saying so on each
/// would be noise.
fn annotations(verdict: &ChangeVerdict) -> Vec<Annotation> {
    let mut annotations = Vec::new();
    if verdict.reason == Reason::UnresolvedBase {
        annotations.push(Annotation {
            level: Level::Warning,
            title: ANNOTATION_TITLE.into(),
            file: None,
            lines: None,
            message: verdict.message.clone(),
        });
    }
    for file in &verdict.files {
        for note in &file.notes {
            annotations.push(notice(file, Some(note.line), note.message.clone()));
        }
        let is_obvious = matches!(
            file.reason,
            Reason::CodeDiff | Reason::NoBase | Reason::NoHead | Reason::PathOnly
        );
        if file.kind == Kind::Code && !is_obvious {
            let message = format!("Not prose-only: {}", file.message);
            annotations.push(notice(file, file.line, message));
        }
    }
    annotations
}

fn notice(file: &FileVerdict, line: Option<usize>, message: String) -> Annotation {
    Annotation {
        level: Level::Notice,
        title: ANNOTATION_TITLE.into(),
        file: Some(file.path.to_string()),
        lines: line.map(|line| (line, line)),
        message,
    }
}
