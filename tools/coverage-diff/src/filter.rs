//! The `filter` command: prints a patch without the files that `prose-scan reduce` drops.

use std::collections::HashSet;

use anyhow::Result;
use bstr::{BStr, ByteSlice};
use gw_changes::{Head, Objects, Repo};
use gw_cli::{Common, Outcome, github, output};
use gw_files::input;
use gw_project::Project;
use gw_prose_change::{Kind, Policy};
use serde_json::json;

use crate::args::FilterArgs;
use crate::patch::{self, Section};

pub fn run(args: &FilterArgs, common: &Common) -> Result<Outcome> {
    let repo = Repo::discover()?;
    let policy = Policy::load(repo.root())?;
    let range = args.range.revisions().resolve(&repo)??;
    let changes = range.changes(&repo)?;
    let text = match &args.diff_file {
        Some(file) => input::file_or_stdin(file, "--diff-file")?,
        None => range.patch(&repo)?,
    };
    let changed: HashSet<&[u8]> = changes
        .iter()
        .map(|change| change.path.as_bytes())
        .collect();
    let sections = patch::parse(&text, &|path| changed.contains(path))?;
    let verdicts = policy.judge_all(
        &repo,
        &changes,
        &range.head,
        &Project::at(&repo, &range.head)?,
    );
    let prose_only: HashSet<&BStr> = verdicts
        .iter()
        .filter(|verdict| verdict.kind == Kind::Prose)
        .map(|verdict| verdict.path.as_bstr())
        .collect();

    let mut objects = Objects::new(&repo);
    let mut dropped = Vec::new();
    for section in &sections {
        if !prose_only.contains(section.path.as_bstr()) {
            continue;
        }
        // The proof is of the range. A patch from elsewhere could change code in the same file.
        let is_own_patch = args.diff_file.is_none();
        if is_own_patch || changes_only_prose(section, &mut objects, &range.head, &policy) {
            dropped.push(section);
        } else {
            output::warning(&format!(
                "kept {}: its patch is not the range's change; check --base",
                section.path
            ));
        }
    }
    print(&without(&text, &dropped), &dropped, common)?;
    Ok(Outcome::Pass)
}

/// Runs the prose proof on the change that `section` itself makes.
fn changes_only_prose(
    section: &Section<'_>,
    objects: &mut Objects<'_>,
    head: &Head,
    policy: &Policy,
) -> bool {
    let Ok(new) = objects.read_at(head, section.path.as_bstr(), gw_prose::MAX_SOURCE_BYTES) else {
        return false;
    };
    let Some(old) = section.undo(&new) else {
        return false;
    };
    // `undo` ends every line in a plain line feed, so the head must be compared in that form.
    let new = new.replace("\r\n", "\n");
    gw_prose::prove(Some(&old), Some(&new), &policy.rules).is_prose()
}

/// Cuts the `dropped` sections, which are in order, out of `patch` and keeps every other byte.
fn without(patch: &[u8], dropped: &[&Section<'_>]) -> Vec<u8> {
    let mut kept = Vec::new();
    let mut resume_at = 0;
    for section in dropped {
        kept.extend_from_slice(&patch[resume_at..section.span.start]);
        resume_at = section.span.end;
    }
    kept.extend_from_slice(&patch[resume_at..]);
    kept
}

fn print(kept: &[u8], dropped: &[&Section<'_>], common: &Common) -> Result<()> {
    let dropped: Vec<String> = dropped
        .iter()
        .map(|section| section.path.to_string())
        .collect();
    if common.json {
        output::json(&json!({"dropped": dropped, "patch": kept.to_str_lossy()}))?;
    } else {
        output::bytes(kept)?;
    }
    if common.github {
        github::set_outputs([("dropped", json!(dropped).to_string())])?;
        let rows = dropped.into_iter().map(|path| [path]);
        let table = github::markdown_table(["Prose-only, so not scored"], rows);
        github::add_summary(&table)?;
    }
    Ok(())
}
