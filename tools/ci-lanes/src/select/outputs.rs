//! Step outputs: dorny/paths-filter's, and the module matrix.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::selection::{Lit, Selection};
use crate::args::ListFormat;

pub const OWN_OUTPUTS: [&str; 6] = [
    "prose_only",
    "unmatched",
    "matrix",
    "has-selection",
    "selected-modules",
    "mode",
];
const MAX_MATRIX_JOBS: usize = 256;

/// What a workflow's filter step would set, by name in lower case.
pub fn of_step(selection: &Selection<'_>, step: usize) -> HashMap<String, String> {
    let groups: Vec<&Lit<'_>> = selection
        .groups
        .iter()
        .filter(|group| group.step == step)
        .collect();
    outputs(selection, &groups)
        .into_iter()
        .map(|(name, value)| (name.to_lowercase(), value))
        .collect()
}

/// For `--github`. Groups of one name in several steps are joined.
pub fn of_all(
    selection: &Selection<'_>,
    format: Option<ListFormat>,
) -> Result<Vec<(String, String)>> {
    let shards = matrix(selection).len();
    ensure!(
        shards <= MAX_MATRIX_JOBS,
        "the matrix has {shards} jobs and GitHub allows {MAX_MATRIX_JOBS}; use fewer shards"
    );
    let joined = joined_groups(selection);
    let mut all = outputs(selection, &joined.iter().collect::<Vec<_>>());
    for (group, format) in joined.iter().filter_map(|group| Some((group, format?))) {
        let paths: Vec<&str> = group
            .files
            .iter()
            .map(|file| selection.files[*file].path.as_str())
            .collect();
        all.push((format!("{}_files", group.name), listed(&paths, format)));
    }
    Ok(all)
}

pub fn joined_groups<'a>(selection: &Selection<'a>) -> Vec<Lit<'a>> {
    let mut joined: Vec<Lit<'a>> = Vec::new();
    for group in &selection.groups {
        match joined.iter_mut().find(|known| known.name == group.name) {
            None => joined.push(Lit {
                files: group.files.clone(),
                ..*group
            }),
            Some(known) => {
                known.is_lit |= group.is_lit;
                known.files.extend(&group.files);
                known.files.sort_unstable();
                known.files.dedup();
            }
        }
    }
    joined
}

/// A later output replaces an earlier one, so a group keeps its name even if it is one of ours.
fn outputs(selection: &Selection<'_>, groups: &[&Lit<'_>]) -> Vec<(String, String)> {
    let lit: Vec<&str> = groups
        .iter()
        .filter(|group| group.is_lit)
        .map(|group| group.name)
        .collect();
    let own = [
        selection.prose_only.to_string(),
        selection
            .files
            .iter()
            .any(|file| file.is_unmatched)
            .to_string(),
        json!(matrix(selection)).to_string(),
        (!selection.module_names().is_empty()).to_string(),
        json!(selection.module_names()).to_string(),
        mode(selection).into(),
    ];
    let of_groups = groups.iter().flat_map(|group| {
        [
            (group.name.to_owned(), group.is_lit.to_string()),
            (
                format!("{}_count", group.name),
                group.files.len().to_string(),
            ),
        ]
    });
    OWN_OUTPUTS
        .map(String::from)
        .into_iter()
        .zip(own)
        .chain([("changes".into(), json!(lit).to_string())])
        .chain(of_groups)
        .collect()
}

fn mode(selection: &Selection<'_>) -> &'static str {
    if selection.full { "full" } else { "pr" }
}

/// One entry for each shard. Its lists are JSON text, since a matrix value reaches a step as a string.
pub fn matrix(selection: &Selection<'_>) -> Vec<Value> {
    let modules = selection.modules.iter().flatten();
    let shards = modules.flat_map(|module| {
        module
            .report_names()
            .zip(1..)
            .map(move |(report, shard)| (module, report, shard))
    });
    shards
        .map(|(module, report, shard)| {
            json!({
                "module": module.name,
                "tier": module.tier,
                "mode": mode(selection),
                "shard": format!("{shard}/{}", module.shard_count),
                "roots": json!(module.roots).to_string(),
                "cov_target": json!(module.cov_targets).to_string(),
                "test_dirs": json!(module.test_folders()).to_string(),
                "report": report,
            })
        })
        .collect()
}

fn listed(paths: &[&str], format: ListFormat) -> String {
    let is_safe = |c: char| c.is_ascii_alphanumeric() || "._+:@%/-".contains(c);
    let spell = |path: &&str| match format {
        _ if path.chars().all(is_safe) => (*path).to_owned(),
        ListFormat::Csv => format!("\"{}\"", path.replace('"', "\"\"")),
        // A backslash before a line break would drop it.
        ListFormat::Escape if !path.contains('\n') => path
            .chars()
            .map(|c| {
                if is_safe(c) || c == ',' {
                    c.to_string()
                } else {
                    format!("\\{c}")
                }
            })
            .collect(),
        _ => format!("'{}'", path.replace('\'', r"'\''")),
    };
    match format {
        ListFormat::Json => json!(paths).to_string(),
        ListFormat::Csv => paths.iter().map(spell).collect::<Vec<_>>().join(","),
        ListFormat::Shell | ListFormat::Escape => {
            paths.iter().map(spell).collect::<Vec<_>>().join(" ")
        }
    }
}
