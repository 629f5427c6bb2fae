//! `classify`, `verdict` and `reduce`: gather the input, ask for the proof, print the answer.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};
use bstr::{BStr, ByteSlice, ByteVec};
use gw_changes::{ChangeSet, Repo};
use gw_cli::{ChangeArgs, Common, Outcome, github, output};
use gw_project::Project;
use gw_prose::MAX_SOURCE_BYTES;
use gw_prose_change::{ChangeVerdict, FileVerdict, Policy};
use serde_json::json;

use crate::args::DocArgs;
use crate::render;

/// Compares two versions of one file. It passes only if the change is prose-only.
pub fn classify(base_file: &Path, head_file: &Path, common: &Common) -> Result<Outcome> {
    let policy = Policy::load(&Repo::root_or_here())?;
    let base = read_version(base_file)?;
    let head = read_version(head_file)?;
    let verdict = gw_prose::classify(base.as_deref(), head.as_deref(), &policy.rules);
    let prose_only = verdict.is_prose();
    let file = FileVerdict::python(Vec::from_path_lossy(head_file).as_bstr(), verdict);
    if common.json {
        output::json(&json!({
            "prose_only": prose_only,
            "reason": file.reason,
            "line": file.line,
            "message": file.message,
            "notes": file.notes,
        }))?;
    } else {
        output::text(&render::file(&file))?;
    }
    if common.github {
        render::to_github(&ChangeVerdict::of(vec![file]), common)?;
    }
    Ok(Outcome::pass_if(prose_only))
}

/// Reads one version of a file. Returns `None` if the file does not exist.
fn read_version(path: &Path) -> Result<Option<Vec<u8>>> {
    match read_just_past_limit(path) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error)
            .with_context(|| format!("cannot read {}; name a readable file", path.display())),
    }
}

/// Reads at most one byte more than the proof accepts, which is enough for it to refuse the file.
fn read_just_past_limit(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(MAX_SOURCE_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Judges a whole change. It passes for either answer, because the answer is in the output.
pub fn verdict(docs: &DocArgs, change: &ChangeArgs, common: &Common) -> Result<Outcome> {
    let (root, change) = change.load()?;
    let project = Project::after(&change, &root)?;
    let verdict = docs.policy(&root)?.verdict(&change, &project);
    if common.json {
        output::json(&verdict)?;
    } else {
        let range = match &change {
            ChangeSet::Compared { range, .. } => Some(range),
            ChangeSet::Listed(_) | ChangeSet::Unresolved(_) => None,
        };
        output::text(&render::change(&verdict, range))?;
    }
    if common.github {
        render::to_github(&verdict, common)?;
    }
    Ok(Outcome::Pass)
}

/// Lists the changed paths that are not proven to be prose-only.
pub fn reduce(args: &ChangeArgs, common: &Common) -> Result<Outcome> {
    let (root, change) = args.load()?;
    // Without a base there is no list to give, and an empty one would skip every test.
    if let ChangeSet::Unresolved(why) = change {
        return Err(why.into());
    }
    let project = Project::after(&change, &root)?;
    let verdict = Policy::load(&root)?.verdict(&change, &project);
    let paths: Vec<&BStr> = verdict.reduced_paths().collect();
    let names: Vec<_> = paths.iter().map(|path| path.to_str_lossy()).collect();
    if common.json {
        output::json(&json!({"paths": names}))?;
    } else {
        let terminator = if args.nul { b'\0' } else { b'\n' };
        output::bytes(&path_list(&paths, terminator)?)?;
    }
    if common.github {
        let kept = paths.len();
        let all = output::count(verdict.files.len(), "changed path");
        github::set_outputs([
            ("paths", json!(names).to_string()),
            ("count", kept.to_string()),
        ])?;
        github::add_summary(&format!(
            "### prose-scan\n\nKept {kept} of {all}; the rest are prose-only.\n"
        ))?;
    }
    Ok(Outcome::Pass)
}

/// Writes each path as its raw bytes, followed by `terminator`.
fn path_list(paths: &[&BStr], terminator: u8) -> Result<Vec<u8>> {
    let mut list = Vec::new();
    for path in paths {
        // No path holds a NUL, so this can only be a line break.
        if path.contains(&terminator) {
            bail!("a changed path holds a line break; use -z or --json");
        }
        list.extend_from_slice(path);
        list.push(terminator);
    }
    Ok(list)
}
