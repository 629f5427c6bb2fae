//! Compares the working tree with a commit, without writing to the index or the object store.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use bstr::{BStr, BString, ByteSlice};

use crate::change::{Change, Content, Entry, Mode, RAW_DIFF};
use crate::disk_scan::{DiskScan, Scanned};
use crate::hidden_edits;
use crate::objects::Objects;
use crate::repo::Repo;

/// Lists what differs from the commit `base`, sorted by path. Untracked files count as added.
pub(crate) fn changes(repo: &Repo, base: &str, scan: DiskScan) -> Result<Vec<Change>> {
    let (tracked, untracked) = tracked_changes_and_untracked_files(repo, base, scan)?;
    let mut by_path = BTreeMap::new();
    for change in tracked {
        by_path.insert(change.path.clone(), change);
    }
    for listed in untracked {
        let path = BString::from(listed.strip_suffix(b"/").unwrap_or(&listed));
        // Both commands list a file that was dropped from the index but is still on disk.
        let change = by_path.entry(path.clone()).or_insert(Change {
            path,
            base: None,
            head: None,
        });
        change.head = Some(Entry {
            mode: mode_on_disk(repo, change.path.as_bstr()),
            content: Content::OnDisk,
        });
    }
    for path in paths_with_same_content(repo, &by_path)? {
        by_path.remove(&path);
    }
    Ok(by_path.into_values().collect())
}

fn tracked_changes_and_untracked_files(
    repo: &Repo,
    base: &str,
    scan: DiskScan,
) -> Result<(Vec<Change>, Vec<BString>)> {
    let changes = diff_index(scan.view(repo), base);
    let Scanned {
        listing,
        late_edits,
    } = scan.wait()?;
    let mut changes = changes?;
    if !listing.hidden.is_empty() {
        let scratch = gw_files::scratch::folder("gatewright-index-")?;
        changes = diff_index(
            &hidden_edits::reveal(repo, &listing.hidden, scratch.path())?,
            base,
        )?;
    } else if misses_any(&changes, &late_edits) {
        changes = diff_index(repo, base)?;
    }
    Ok((changes, listing.untracked))
}

fn misses_any(changes: &[Change], edited: &[BString]) -> bool {
    let mut seen = HashSet::new();
    for change in changes {
        if matches!(&change.head, Some(head) if head.content == Content::OnDisk) {
            seen.insert(&change.path);
        }
    }
    edited.iter().any(|path| !seen.contains(path))
}

fn diff_index(repo: &Repo, base: &str) -> Result<Vec<Change>> {
    let mut args = vec!["diff-index"];
    args.extend(RAW_DIFF);
    args.extend([base, "--"]);
    Change::all_from_raw(&repo.run(args)?)
}

pub(crate) fn mode_on_disk(repo: &Repo, path: &BStr) -> Mode {
    let Ok(metadata) = repo.on_disk(path).symlink_metadata() else {
        return Mode::File;
    };
    if metadata.is_symlink() {
        return Mode::Symlink;
    }
    // The only folders that git lists as untracked are nested repositories.
    if metadata.is_dir() {
        return Mode::Submodule;
    }
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        const OWNER_MAY_EXECUTE: u32 = 0o100;
        if metadata.mode() & OWNER_MAY_EXECUTE != 0 {
            return Mode::Executable;
        }
    }
    Mode::File
}

/// Finds the listed paths that did not really change. `diff-index` goes by timestamps, so it also
/// lists a file that was only touched.
fn paths_with_same_content(
    repo: &Repo,
    changes: &BTreeMap<BString, Change>,
) -> Result<Vec<BString>> {
    let mut objects = Objects::new(repo);
    let mut same = Vec::new();
    let mut files = Vec::new();
    for change in changes.values() {
        let (Some(base), Some(head)) = (&change.base, &change.head) else {
            continue;
        };
        if base.mode != head.mode || head.content != Content::OnDisk {
            continue;
        }
        let path = change.path.as_bstr();
        match head.mode {
            Mode::File | Mode::Executable => files.push(FileToHash {
                path,
                base: &base.content,
            }),
            // `hash-object` would follow a link, so the two targets are compared here.
            Mode::Symlink => {
                let old_target = objects.read(path, base, usize::MAX).ok();
                let new_target = objects.read(path, head, usize::MAX).ok();
                if old_target.is_some() && old_target == new_target {
                    same.push(path.to_owned());
                }
            }
            Mode::Submodule => {}
        }
    }
    same.extend(paths_with_same_id(repo, &files)?);
    Ok(same)
}

/// A regular file on disk, and what the base has at its path.
struct FileToHash<'a> {
    path: &'a BStr,
    base: &'a Content,
}

/// Hashes all of `files` in one git process, and returns those that have the base's id.
fn paths_with_same_id(repo: &Repo, files: &[FileToHash<'_>]) -> Result<Vec<BString>> {
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let mut list = Vec::new();
    for file in files {
        list.extend(quoted_line(file.path));
    }
    let ids = repo.run_with_input(["hash-object", "--stdin-paths"], &list)?;

    let mut same = Vec::new();
    for (file, id) in files.iter().zip(ids.lines()) {
        if matches!(file.base, Content::Object(base_id) if base_id.as_bytes() == id) {
            same.push(file.path.to_owned());
        }
    }
    Ok(same)
}

/// Writes a path in C-style quotes. `hash-object` has no `-z`, so this is how it takes any name.
pub(crate) fn quoted_line(path: &[u8]) -> Vec<u8> {
    let escaped = path
        .replace("\\", r"\\")
        .replace("\"", "\\\"")
        .replace("\n", r"\n");
    [b"\"", &escaped[..], b"\"\n"].concat()
}
