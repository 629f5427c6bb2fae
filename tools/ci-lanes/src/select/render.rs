//! A selection as text, JSON and GitHub outputs.

use anyhow::Result;
use gw_cli::output::{count, printable};
use gw_cli::{Common, github, output, style};
use serde::Serialize;
use serde_json::{Map, Value};

use super::selection::{Lit, Selection};
use super::{Lane, outputs};
use crate::args::ListFormat;
use crate::model::Fate;

#[derive(Serialize)]
struct Document<'a> {
    groups: Map<String, Value>,
    files: Vec<File<'a>>,
    unmatched: Vec<&'a str>,
    prose_only: bool,
    jobs: Map<String, Value>,
    modules: Vec<&'a str>,
    matrix: Vec<Value>,
    everything_because: Option<&'a str>,
}

#[derive(Serialize)]
struct File<'a> {
    path: &'a str,
    groups: &'a [&'a str],
}

pub fn all(
    selection: &Selection<'_>,
    lanes: &[Lane],
    list_files: Option<ListFormat>,
    common: &Common,
) -> Result<()> {
    let groups = outputs::joined_groups(selection);
    let rows = rows(selection, &groups, lanes);
    if common.json {
        output::json(&Document {
            groups: groups
                .iter()
                .map(|group| (group.name.into(), group.is_lit.into()))
                .collect(),
            files: selection
                .files
                .iter()
                .map(|file| File {
                    path: &file.path,
                    groups: &file.groups,
                })
                .collect(),
            unmatched: selection
                .files
                .iter()
                .filter(|file| file.is_unmatched)
                .map(|file| file.path.as_str())
                .collect(),
            prose_only: selection.prose_only,
            jobs: lanes
                .iter()
                .map(|lane| (lane.id.clone(), lane.fate.word().into()))
                .collect(),
            modules: selection.module_names(),
            matrix: outputs::matrix(selection),
            everything_because: selection.everything.as_deref(),
        })?;
    } else {
        let width = rows
            .iter()
            .map(|[_, name, _]| name.chars().count())
            .max()
            .unwrap_or_default();
        let line = |[state, name, why]: &[String; 3]| {
            let paint = if matches!(state.as_str(), "run" | "lit") {
                style::good
            } else if state == "unknown" {
                style::caution
            } else {
                style::faint
            };
            format!(
                "{} {}\n",
                paint(format!("{state:<7}")),
                printable(format!("{name:<width$}  {why}").trim_end())
            )
        };
        let table: String = rows
            .iter()
            .map(line)
            .chain((!rows.is_empty()).then(|| "\n".into()))
            .collect();
        output::text(&format!("{table}{}\n", printable(&summary(selection))))?;
    }
    if common.github {
        github::set_outputs(outputs::of_all(selection, list_files)?)?;
        github::add_summary(&format!(
            "### ci-lanes select\n\n{}\n\n{}",
            github::markdown(&summary(selection)),
            github::markdown_table(["", "Name", "Why"], rows)
        ))?;
    }
    Ok(())
}

/// Jobs if there is a workflow, and otherwise groups; then modules.
fn rows(selection: &Selection<'_>, groups: &[Lit<'_>], lanes: &[Lane]) -> Vec<[String; 3]> {
    let cause = |group: &Lit<'_>| match group.files[..] {
        [] => "the catch-all".to_owned(),
        [only] => selection.files[only].path.clone(),
        [first, ..] => format!(
            "{} and {} more",
            selection.files[first].path,
            group.files.len() - 1
        ),
    };
    let of_lane = |lane: &Lane| {
        let lit = groups
            .iter()
            .filter(|group| group.is_lit && lane.groups.contains(&group.name.to_lowercase()));
        let causes: Vec<String> = lit
            .map(|group| format!("{} by {}", group.name, cause(group)))
            .collect();
        let why = match lane.fate {
            Fate::Unknown => "it depends on more than the changed files; try --event".into(),
            _ if selection.prose_only
                && !lane.groups.is_empty()
                && causes.is_empty() == (lane.fate == Fate::Run) =>
            {
                "the change is prose-only".into()
            }
            Fate::Run => causes.join("; "),
            Fate::Skip => String::new(),
        };
        [lane.fate.word().into(), lane.id.clone(), why]
    };
    let of_group = |group: &Lit<'_>| {
        [
            if group.is_lit { "lit" } else { "unlit" }.into(),
            group.name.into(),
            if group.is_lit {
                cause(group)
            } else {
                String::new()
            },
        ]
    };
    let first: Vec<_> = if lanes.is_empty() {
        groups.iter().map(of_group).collect()
    } else {
        lanes.iter().map(of_lane).collect()
    };
    let modules = selection.modules.iter().flatten().map(|it| {
        [
            "module".into(),
            it.name.clone(),
            count(it.shard_count.get().into(), "shard"),
        ]
    });
    first.into_iter().chain(modules).collect()
}

fn summary(selection: &Selection<'_>) -> String {
    let prose = if selection.prose_only {
        ", prose-only"
    } else {
        ""
    };
    let doubt = selection
        .everything
        .as_ref()
        .map(|why| format!("; everything should run, because {why}"))
        .unwrap_or_default();
    let idle = if selection.modules.as_ref().is_some_and(Vec::is_empty) {
        "; no module is selected"
    } else {
        ""
    };
    format!(
        "{}{prose}{doubt}{idle}",
        count(selection.files.len(), "changed file")
    )
}
