//! `classify`, `verdict` and `reduce`: gather the input, ask for the proof, print the answer.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use bstr::{BStr, ByteSlice, ByteVec};
use gw_changes::{ChangeSet, Repo};
use gw_cli::ChangeArgs;
use gw_cli::{Common, Outcome, github, output};
use gw_prose::MAX_SOURCE_BYTES;
use gw_prose_change::{ChangeVerdict, FileVerdict, Policy};
use serde_json::json;

use crate::args::DocArgs;
use crate::render;

pub fn classify(base_file: &Path, head_file: &Path, common: &Common) -> Result<Outcome> {
    let policy = Policy::load(&Repo::root_or_here())?;
    let (base, head) = (read_version(base_file)?, read_version(head_file)?);
    let verdict = gw_prose::classify(base.as_deref(), head.as_deref(), &policy.rules);
    let prose_only = verdict.is_prose();
    let file = FileVerdict::python(Vec::from_path_lossy(head_file).as_bstr(), verdict);
    if common.json {
        let FileVerdict {
            reason,
            line,
            message,
            notes,
            ..
        } = &file;
        output::json(
            &json!({"prose_only": prose_only, "reason": reason, "line": line, "message": message, "notes": notes}),
        )?;
    } else {
        output::text(&render::file(&file))?;
    }
    if common.github {
        render::to_github(&ChangeVerdict::of(vec![file]), common)?;
    }
    Ok(Outcome::pass_if(prose_only))
}

/// Reads one byte past the limit at most, which is enough for the proof to refuse the file.
fn read_version(path: &Path) -> Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    match File::open(path).and_then(|file| {
        file.take(MAX_SOURCE_BYTES as u64 + 1)
            .read_to_end(&mut bytes)
    }) {
        Ok(_) => Ok(Some(bytes)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error)
            .with_context(|| format!("cannot read {}; name a readable file", path.display())),
    }
}

pub fn verdict(docs: &DocArgs, change: &ChangeArgs, common: &Common) -> Result<Outcome> {
    let (root, change) = change.load()?;
    let verdict = docs.policy(&root)?.verdict(&change);
    if common.json {
        output::json(&verdict)?;
    } else {
        let range = if let ChangeSet::Compared { range, .. } = &change {
            Some(range)
        } else {
            None
        };
        output::text(&render::change(&verdict, range))?;
    }
    if common.github {
        render::to_github(&verdict, common)?;
    }
    Ok(Outcome::Pass)
}

pub fn reduce(args: &ChangeArgs, common: &Common) -> Result<Outcome> {
    let (root, change) = args.load()?;
    if let ChangeSet::Unresolved(why) = change {
        return Err(why.into());
    }
    let verdict = Policy::load(&root)?.verdict(&change);
    let paths: Vec<&BStr> = verdict.reduced_paths().collect();
    let as_text = json!(
        paths
            .iter()
            .map(|path| path.to_str_lossy())
            .collect::<Vec<_>>()
    );
    if common.json {
        output::json(&json!({"paths": as_text}))?;
    } else {
        let end = if args.nul { b'\0' } else { b'\n' };
        ensure!(
            !paths.iter().any(|path| path.contains(&end)),
            "a changed path holds a line break; use -z or --json"
        );
        output::bytes(
            &paths
                .iter()
                .flat_map(|path| path.iter().copied().chain([end]))
                .collect::<Vec<u8>>(),
        )?;
    }
    if common.github {
        github::set_outputs([
            ("paths", as_text.to_string()),
            ("count", paths.len().to_string()),
        ])?;
        let (kept, all) = (
            paths.len(),
            output::count(verdict.files.len(), "changed path"),
        );
        github::add_summary(&format!(
            "### prose-scan\n\nKept {kept} of {all}; the rest are prose-only.\n"
        ))?;
    }
    Ok(Outcome::Pass)
}
