//! The working tree against a commit, without writing to the index or the object store.

use std::collections::BTreeMap;

use anyhow::Result;
use bstr::{BString, ByteSlice};

use crate::change::RAW_DIFF;
use crate::{Change, Content, Entry, Mode, Objects, Repo};

pub(crate) fn changes(repo: &Repo, base: &str) -> Result<Vec<Change>> {
    let (tracked, untracked) = std::thread::scope(|scope| {
        let untracked = scope.spawn(|| repo.untracked_files());
        let tracked = repo.run([&["diff-index"][..], &RAW_DIFF, &[base, "--"]].concat());
        (
            tracked,
            untracked
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        )
    });
    let mut by_path: BTreeMap<BString, Change> = Change::all_from_raw(&tracked?)?
        .into_iter()
        .map(|change| (change.path.clone(), change))
        .collect();
    // A file dropped from the index but still on disk is listed by both commands.
    for listed in untracked? {
        let path = BString::from(listed.strip_suffix(b"/").unwrap_or(&listed));
        let head = Some(Entry {
            mode: mode_on_disk(repo, &path),
            content: Content::OnDisk,
        });
        by_path
            .entry(path.clone())
            .or_insert(Change {
                path,
                base: None,
                head: None,
            })
            .head = head;
    }
    for path in merely_touched(repo, &by_path)? {
        by_path.remove(&path);
    }
    Ok(by_path.into_values().collect())
}

fn mode_on_disk(repo: &Repo, path: &BString) -> Mode {
    match repo.on_disk(path.as_bstr()).symlink_metadata() {
        Ok(metadata) if metadata.is_symlink() => Mode::Symlink,
        Ok(metadata) if metadata.is_dir() => Mode::Submodule,
        #[cfg(unix)]
        Ok(metadata) if std::os::unix::fs::MetadataExt::mode(&metadata) & 0o100 != 0 => {
            Mode::Executable
        }
        _ => Mode::File,
    }
}

/// `diff-index` goes by timestamps, so it also lists files whose content is the base's.
fn merely_touched(repo: &Repo, changes: &BTreeMap<BString, Change>) -> Result<Vec<BString>> {
    let mut objects = Objects::new(repo);
    let (mut same, mut files) = (Vec::new(), Vec::new());
    for change in changes.values() {
        let (Some(base), Some(head)) = (&change.base, &change.head) else {
            continue;
        };
        if base.mode != head.mode || head.content != Content::OnDisk {
            continue;
        }
        match head.mode {
            Mode::File | Mode::Executable => files.push((&change.path, &base.content)),
            Mode::Symlink => {
                let [old, new] = [base, head]
                    .map(|entry| objects.read(change.path.as_bstr(), entry, usize::MAX).ok());
                same.extend((old.is_some() && old == new).then(|| change.path.clone()));
            }
            Mode::Submodule => {}
        }
    }
    if !files.is_empty() {
        let list: Vec<u8> = files
            .iter()
            .flat_map(|(path, _)| quoted_line(path))
            .collect();
        let ids = repo.run_with_input(["hash-object", "--stdin-paths"], &list)?;
        let unchanged = |id: &[u8], base: &Content| matches!(base, Content::Object(old) if old.as_bytes() == id);
        same.extend(
            ids.lines()
                .zip(files)
                .filter(|(id, (_, base))| unchanged(id, base))
                .map(|(_, (path, _))| path.clone()),
        );
    }
    Ok(same)
}

/// `hash-object` has no `-z`, but it reads C-style quoting.
fn quoted_line(path: &[u8]) -> Vec<u8> {
    let escaped = path
        .replace("\\", r"\\")
        .replace("\"", "\\\"")
        .replace("\n", r"\n");
    [b"\"", &escaped[..], b"\"\n"].concat()
}
