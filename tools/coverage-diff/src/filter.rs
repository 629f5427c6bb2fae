//! `filter`: a patch without the files that `prose-scan reduce` drops.

use std::collections::HashSet;

use anyhow::Result;
use bstr::{BStr, ByteSlice};
use gw_changes::{Head, Objects, Repo};
use gw_cli::{Common, Outcome, github, output};
use gw_files::input;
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
    let verdicts = policy.judge_all(&repo, &range, &changes);
    let proven: HashSet<&BStr> = verdicts
        .iter()
        .filter(|it| it.kind == Kind::Prose)
        .map(|it| it.path.as_bstr())
        .collect();

    let mut objects = Objects::new(&repo);
    let (mut kept, mut dropped, mut next) = (Vec::new(), Vec::new(), 0);
    for section in sections
        .iter()
        .filter(|section| proven.contains(section.path.as_bstr()))
    {
        if args.diff_file.is_none() || shows_only_prose(section, &mut objects, &range.head, &policy)
        {
            kept.extend_from_slice(&text[next..section.span.start]);
            next = section.span.end;
            dropped.push(section.path.to_string());
        } else {
            output::warning(&format!(
                "kept {}: its patch is not the range's change; check --base",
                section.path
            ));
        }
    }
    kept.extend_from_slice(&text[next..]);

    if common.json {
        output::json(&json!({"dropped": dropped, "patch": kept.to_str_lossy()}))?;
    } else {
        output::bytes(&kept)?;
    }
    if common.github {
        github::set_outputs([("dropped", json!(dropped).to_string())])?;
        let table = github::markdown_table(
            ["Prose-only, so not scored"],
            dropped.into_iter().map(|path| [path]),
        );
        github::add_summary(&table)?;
    }
    Ok(Outcome::Pass)
}

/// The proof is of the range, and a patch from elsewhere could hold a code change to the same file.
fn shows_only_prose(
    section: &Section<'_>,
    objects: &mut Objects<'_>,
    head: &Head,
    policy: &Policy,
) -> bool {
    let Ok(new) = objects.read_at(head, section.path.as_bstr(), gw_prose::MAX_SOURCE_BYTES) else {
        return false;
    };
    let without_carriage_returns = new.replace("\r\n", "\n");
    section.undo(&new).is_some_and(|old| {
        gw_prose::prove(Some(&old), Some(&without_carriage_returns), &policy.rules).is_prose()
    })
}
