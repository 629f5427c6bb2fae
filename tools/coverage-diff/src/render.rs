//! A score in each form that was asked for.

mod html;
mod json;
mod markdown;
mod text;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result};
use gw_cli::github::{self, Annotation, Level};
use gw_cli::output::count;
use gw_cli::{Common, output};

use crate::args::ScoreArgs;
use crate::verdict::{FileScore, Score};

const CONTEXT_LINES: usize = 2;

#[derive(Debug, Clone)]
pub enum Format {
    Html(PathBuf),
    Json(PathBuf),
    Markdown(PathBuf),
    Annotations(Level),
}

impl FromStr for Format {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().split_once(':') {
            Some(("html", file)) => Ok(Self::Html(file.into())),
            Some(("json", file)) => Ok(Self::Json(file.into())),
            Some(("markdown", file)) => Ok(Self::Markdown(file.into())),
            Some(("github-annotations", "notice")) => Ok(Self::Annotations(Level::Notice)),
            Some(("github-annotations", "warning")) => Ok(Self::Annotations(Level::Warning)),
            Some(("github-annotations", "error")) => Ok(Self::Annotations(Level::Error)),
            _ => Err(
                "use html:FILE, json:FILE, markdown:FILE or github-annotations:notice, warning or error",
            ),
        }
    }
}

pub fn all(score: &Score, args: &ScoreArgs, common: &Common) -> Result<()> {
    let document = || output::json_line(&json::document(score, args.total_percent_float));
    if common.json {
        output::bytes(document()?.as_bytes())?;
    } else if !args.quiet {
        output::text(&text::report(score))?;
    } else if !score.passes() {
        output::aside(text::conclusion(score).trim_end());
    }
    let mut annotation_level = common.github.then_some(Level::Warning);
    for format in &args.format {
        match format {
            Format::Html(file) => save(file, &html::page(score))?,
            Format::Json(file) => save(file, &document()?)?,
            Format::Markdown(file) => save(file, &markdown::report(score))?,
            Format::Annotations(level) => annotation_level = Some(*level),
        }
    }
    if let Some(level) = annotation_level {
        github::annotate(annotations(score, level), common.json)?;
    }
    if common.github {
        github::set_outputs([
            ("passes", score.passes().to_string()),
            ("percent", shown_percent(score.percent()).replace('%', "")),
        ])?;
        github::add_summary(&markdown::report(score))?;
    }
    Ok(())
}

fn save(file: &Path, content: &str) -> Result<()> {
    file.parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .and_then(|()| std::fs::write(file, content))
        .with_context(|| format!("cannot write {}; check --format", file.display()))
}

fn annotations(score: &Score, level: Level) -> impl Iterator<Item = Annotation> {
    let annotation = |level, path: &str, lines, message| Annotation {
        level,
        title: "coverage-diff".into(),
        file: Some(path.into()),
        lines,
        message,
    };
    let errors = score
        .errors()
        .map(move |(path, remark)| annotation(Level::Error, path, None, remark.message.clone()));
    errors.chain(score.scored().flat_map(move |file| {
        runs(&file.missing, 0).into_iter().map(move |run| {
            let message = format!(
                "Changed, and not covered by tests: {}",
                line_list(&run.clone().collect::<Vec<_>>())
            );
            annotation(level, &file.path, Some(run.into_inner()), message)
        })
    }))
}

fn verdict_word(score: &Score) -> &'static str {
    if score.passes() { "pass" } else { "fail" }
}

fn explanation(score: &Score) -> String {
    let coverage = match score.total() {
        0 if score.files.is_empty() => "nothing changed".into(),
        0 => "nothing to score".into(),
        total => {
            let waived = if total < score.minimum_change {
                ", waived for so few lines"
            } else {
                ""
            };
            let (covered, percent) = (score.covered(), shown_percent(score.percent()));
            format!(
                "{covered} of {} covered ({percent}); the threshold is {}{waived}",
                count(total, "changed line"),
                score.threshold
            )
        }
    };
    match score.errors().count() {
        0 => coverage,
        errors => format!("{}; {coverage}", count(errors, "evidence error")),
    }
}

/// Rounded down, so that a failing score never looks like the threshold.
fn shown_percent(percent: f64) -> String {
    format!("{}%", (percent * 10.0 + 1e-9).floor() / 10.0)
}

/// Sorted lines as runs, each widened by `margin`.
fn runs(lines: &[usize], margin: usize) -> Vec<RangeInclusive<usize>> {
    let groups = lines.chunk_by(|one, next| *next <= one + 2 * margin + 1);
    groups
        .map(|group| group[0].saturating_sub(margin).max(1)..=group[group.len() - 1] + margin)
        .collect()
}

/// `3, 7-9`.
fn line_list(lines: &[usize]) -> String {
    let show = |run: RangeInclusive<usize>| {
        if run.start() == run.end() {
            run.start().to_string()
        } else {
            format!("{}-{}", run.start(), run.end())
        }
    };
    runs(lines, 0)
        .into_iter()
        .map(show)
        .collect::<Vec<_>>()
        .join(", ")
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    Missing,
    Covered,
    Context,
}

/// The missing lines with a few around them, as runs of numbered lines.
fn excerpts(file: &FileScore) -> Vec<Vec<(usize, Mark, &str)>> {
    let texts: Vec<&str> = file.text.lines().collect();
    let mark = |line| match (
        file.missing.binary_search(&line),
        file.covered.binary_search(&line),
    ) {
        (Ok(_), _) => Mark::Missing,
        (_, Ok(_)) => Mark::Covered,
        _ => Mark::Context,
    };
    let numbered = |line: usize| Some((line, mark(line), *texts.get(line - 1)?));
    runs(&file.missing, CONTEXT_LINES)
        .into_iter()
        .map(|run| run.filter_map(numbered).collect())
        .collect()
}
