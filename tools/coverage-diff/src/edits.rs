//! The changed files, from a range or a patch, and how to read each one's two versions.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result};
use bstr::{BStr, BString, ByteSlice};
use gw_changes::{Change, Entry, Head, Mode, Objects, Range, Repo, Revisions};
use gw_prose::MAX_SOURCE_BYTES;

use crate::args::{ChangeSource, DiffCoverRange};
use crate::hunks;
use crate::judge::Edit;
use crate::patch::{self, Section};
use crate::verdict::{Cause, Remark};

const READ_AHEAD_BYTES: usize = 4 << 20;

pub struct Changes<'a> {
    pub name: String,
    pub files: Vec<Pending<'a>>,
    /// Every file of the head.
    pub inventory: Vec<BString>,
    head: Head,
}

/// A changed file that has not been read yet.
pub struct Pending<'a> {
    pub path: BString,
    source: Origin<'a>,
}

enum Origin<'a> {
    Git {
        base: Option<Entry>,
        head: Entry,
        ignored: Option<Change>,
    },
    Patch(Section<'a>),
    Nothing(Cause),
}

impl<'a> Changes<'a> {
    pub fn from_patch(
        text: &'a [u8],
        name: String,
        args: &ChangeSource,
        repo: &Repo,
    ) -> Result<Self> {
        // The patch and the head are enough, but a base that was asked for must be there.
        if args.range.base.is_some() {
            args.range.revisions().resolve(repo)??;
        }
        let (head, inventory) = match &args.range.head {
            Some(revision) => {
                let head =
                    Head::Commit(repo.commit(revision).with_context(|| {
                        format!("--head {revision:?} is not a commit; correct it")
                    })?);
                (head.clone(), repo.tracked_files(&head)?)
            }
            None => (
                Head::WorkingTree,
                [
                    repo.tracked_files(&Head::WorkingTree)?,
                    repo.untracked_files()?,
                ]
                .concat(),
            ),
        };
        let known: HashSet<&[u8]> = inventory.iter().map(|path| path.as_bytes()).collect();
        let pending = |section: Section<'a>| Pending {
            path: section.path.clone(),
            source: match section {
                Section { deleted: true, .. } => Origin::Nothing(Cause::Deleted),
                _ if !known.contains(section.path.as_bytes()) => {
                    Origin::Nothing(Cause::PatchMismatch)
                }
                _ => Origin::Patch(section),
            },
        };
        let files = patch::parse(text, &|path| known.contains(path))?
            .into_iter()
            .map(pending)
            .collect();
        Ok(Self {
            name,
            files,
            inventory,
            head,
        })
    }

    pub fn from_range(args: &ChangeSource, repo: &Repo) -> Result<Self> {
        let peer = &args.peer;
        let range = range_args(args).resolve(repo)??;
        let (inventory, changes) =
            rayon::join(|| repo.tracked_files(&range.head), || range.changes(repo));
        let (mut inventory, mut changes) = (inventory?, changes?);
        let mut staged = HashMap::new();
        if range.head == Head::WorkingTree && *peer != DiffCoverRange::default() {
            let tracked: HashSet<&BString> = inventory.iter().collect();
            let (untracked, rest) = changes
                .into_iter()
                .partition::<Vec<_>, _>(|it| it.base.is_none() && !tracked.contains(&it.path));
            changes = match (peer.ignore_staged, peer.ignore_unstaged) {
                (true, true) => Range {
                    base: range.base.clone(),
                    head: Head::Commit("HEAD".into()),
                }
                .changes(repo)?,
                (false, true) => repo.staged_changes(&range.base)?,
                (true, false) => {
                    staged.extend(
                        repo.staged_changes("HEAD")?
                            .into_iter()
                            .map(|change| (change.path.clone(), change)),
                    );
                    rest
                }
                (false, false) => rest,
            };
            changes.extend(untracked.into_iter().filter(|_| peer.include_untracked));
        }
        inventory.extend(
            changes
                .iter()
                .filter(|it| it.base.is_none())
                .map(|it| it.path.clone()),
        );

        let gone: HashMap<&BString, &Option<Entry>> = changes
            .iter()
            .filter(|it| it.head.is_none())
            .map(|it| (&it.path, &it.base))
            .collect();
        let may_hold_renames = !gone.is_empty() && changes.iter().any(|it| it.base.is_none());
        let renames = if may_hold_renames {
            range.renames(repo)?
        } else {
            HashMap::new()
        };
        let pending = |change: &Change| {
            let moved_from = || {
                renames
                    .get(&change.path)
                    .and_then(|old| (*gone.get(old)?).clone())
            };
            let source = match change.head.clone() {
                None => Origin::Nothing(Cause::Deleted),
                Some(Entry {
                    mode: Mode::Symlink | Mode::Submodule,
                    ..
                }) => Origin::Nothing(Cause::NotSource),
                Some(head) => Origin::Git {
                    base: change.base.clone().or_else(moved_from),
                    head,
                    ignored: staged.get(&change.path).cloned(),
                },
            };
            Pending {
                path: change.path.clone(),
                source,
            }
        };
        Ok(Self {
            name: range.to_string(),
            files: changes.iter().map(pending).collect(),
            inventory,
            head: range.head,
        })
    }

    /// For each file, its edit if it is Python and fits the budget. This is work for the core that no report needs.
    pub fn read_ahead(&self, repo: &Repo) -> Vec<Option<Edit>> {
        let (mut objects, mut held) = (Objects::new(repo), 0);
        let read = |file: &Pending<'_>| {
            let is_wanted = held < READ_AHEAD_BYTES && file.path.ends_with(b".py");
            let edit = is_wanted.then(|| self.read(file, &mut objects))?.ok()?;
            held += edit.base.len() + edit.head.len();
            Some(edit)
        };
        self.files.iter().map(read).collect()
    }

    pub fn read(&self, file: &Pending<'_>, objects: &mut Objects<'_>) -> Result<Edit, Remark> {
        let path = file.path.as_bstr();
        match &file.source {
            Origin::Nothing(cause) => Err((*cause).into()),
            Origin::Git {
                base,
                head,
                ignored,
            } => {
                let (base, head) = (
                    content(objects, path, base.as_ref())?,
                    content(objects, path, Some(head))?,
                );
                let ignored_lines = ignored
                    .as_ref()
                    .map(|staged| surviving_lines(staged, &head, objects))
                    .transpose()?
                    .unwrap_or_default();
                Ok(Edit {
                    base,
                    head,
                    hunks: None,
                    ignored_lines,
                })
            }
            Origin::Patch(section) => {
                let mismatch = |detail: &str| Remark::with_detail(Cause::PatchMismatch, detail);
                if section.binary {
                    return Err(mismatch(
                        "the patch calls it binary, and so hides its lines",
                    ));
                }
                let head = objects
                    .read_at(&self.head, path, MAX_SOURCE_BYTES)
                    .map_err(|error| mismatch(&error.to_string()))?;
                let base = section
                    .undo(&head)
                    .ok_or_else(|| mismatch("the patch's lines are not those of the file"))?;
                Ok(Edit {
                    base,
                    head,
                    hunks: Some(section.hunks.clone()),
                    ..Edit::default()
                })
            }
        }
    }
}

impl Pending<'_> {
    /// Why there is nothing to read, if there is not.
    pub fn void(&self) -> Option<Cause> {
        if let Origin::Nothing(cause) = self.source {
            Some(cause)
        } else {
            None
        }
    }
}

fn range_args(args: &ChangeSource) -> Revisions {
    let DiffCoverRange {
        compare_branch,
        diff_range_notation,
        ..
    } = &args.peer;
    if compare_branch.is_none() && diff_range_notation.is_none() {
        return args.range.revisions();
    }
    let base = Some(
        compare_branch
            .clone()
            .unwrap_or_else(|| "origin/main".into()),
    );
    Revisions {
        base,
        merge_base: diff_range_notation.as_deref() != Some(".."),
        head: args.range.head.clone(),
    }
}

fn content(
    objects: &mut Objects<'_>,
    path: &BStr,
    entry: Option<&Entry>,
) -> Result<Vec<u8>, Remark> {
    let read = entry
        .map(|entry| objects.read(path, entry, MAX_SOURCE_BYTES))
        .transpose();
    Ok(read
        .map_err(|error| Remark::with_detail(Cause::UnreadableSource, error))?
        .unwrap_or_default())
}

/// The lines that `staged` wrote and that are still the same in `head`, by their numbers there.
fn surviving_lines(
    staged: &Change,
    head: &[u8],
    objects: &mut Objects<'_>,
) -> Result<HashSet<usize>, Remark> {
    let path = staged.path.as_bstr();
    let (committed, index) = (
        content(objects, path, staged.base.as_ref())?,
        content(objects, path, staged.head.as_ref())?,
    );
    let later = hunks::between(&index, head, false);
    let written = hunks::between(&committed, &index, false)
        .into_iter()
        .flat_map(|hunk| hunk.head);
    Ok(written
        .filter_map(|line| hunks::carried_forward(&later, line))
        .collect())
}
