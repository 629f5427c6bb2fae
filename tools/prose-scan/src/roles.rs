//! `roles`: shows the role that the programs give each file, so that a wrong one can be corrected.

use std::collections::BTreeMap;

use anyhow::Result;
use gw_changes::{Head, Repo};
use gw_cli::output::{count, printable};
use gw_cli::{Common, Outcome, github, output, style};
use gw_project::{Classification, Project, RepoPath};
use serde::Serialize;
use serde_json::json;

#[derive(Serialize)]
struct File {
    path: String,
    #[serde(flatten)]
    classification: Classification,
}

/// `wanted` are files and folders as seen from the current folder.
pub fn run(wanted: &[String], common: &Common) -> Result<Outcome> {
    let repo = Repo::discover()?;
    let project = Project::at(&repo, &Head::WorkingTree)?;
    let all_files = project.tree().all_files(&repo)?;
    let current_folder = repo.current_folder();

    let mut files = Vec::new();
    for name in wanted {
        let target = RepoPath::new(&current_folder).join(name);
        let is_wanted = |path: &&String| RepoPath::new(path).is_within(RepoPath::new(&target));
        let mut paths: Vec<String> = all_files.iter().filter(is_wanted).cloned().collect();
        // A file has a role before it exists.
        if paths.is_empty() && !target.is_empty() {
            paths.push(target);
        }
        for path in paths {
            let classification = project.classify(RepoPath::new(&path));
            files.push(File {
                path,
                classification,
            });
        }
    }

    if common.json {
        output::json(&json!({ "files": files }))?;
    } else {
        output::text(&format!("{}\n{}\n", listing(&files), tally(&files)))?;
    }
    if common.github {
        github::add_summary(&format!(
            "### prose-scan roles\n\n{}\n",
            github::markdown(&tally(&files))
        ))?;
    }
    Ok(Outcome::Pass)
}

fn listing(files: &[File]) -> String {
    let mut text = String::new();
    for File {
        path,
        classification,
    } in files
    {
        let why = style::faint(format!("({})", classification.basis));
        text += &format!(
            "{:<12}  {} {why}\n",
            classification.role.name(),
            printable(path)
        );
    }
    text
}

/// Gives a line such as `3 files: 1 document, 2 source`.
fn tally(files: &[File]) -> String {
    let mut by_role = BTreeMap::<&str, usize>::new();
    for file in files {
        *by_role.entry(file.classification.role.name()).or_default() += 1;
    }
    let counts: Vec<String> = by_role
        .iter()
        .map(|(role, files)| format!("{files} {role}"))
        .collect();
    format!("{}: {}", count(files.len(), "file"), counts.join(", "))
}
