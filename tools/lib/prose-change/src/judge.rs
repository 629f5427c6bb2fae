//! Reads each changed file's two versions and gives it a verdict.

use std::collections::HashMap;

use bstr::{BStr, BString, ByteSlice};
use gw_changes::{Change, ChangeSet, Content, Entry, Head, Mode, Objects, Range, ReadError, Repo};
use gw_prose::{MAX_SOURCE_BYTES, Reason, Refusal, Verdict};
use rayon::prelude::*;

use crate::{ChangeVerdict, FileVerdict, Kind, Policy, paths};

/// Each thread starts a git process, which fewer files than this do not repay.
const FILES_PER_THREAD: usize = 8;
const MAX_KEPT_BYTES: usize = 8 << 20;

impl Policy {
    pub fn verdict(&self, change: &ChangeSet) -> ChangeVerdict {
        match change {
            ChangeSet::Compared {
                repo,
                range,
                changes,
            } => ChangeVerdict::of(self.judge_all(repo, range, changes)),
            ChangeSet::Listed(paths) => ChangeVerdict::of(
                paths
                    .iter()
                    .map(|path| self.judge_name(path.as_bstr()))
                    .collect(),
            ),
            ChangeSet::Unresolved(why) => ChangeVerdict::unresolved(why),
        }
    }

    pub fn judge_all(&self, repo: &Repo, range: &Range, changes: &[Change]) -> Vec<FileVerdict> {
        let share = changes
            .len()
            .div_ceil(rayon::current_num_threads())
            .max(FILES_PER_THREAD);
        changes
            .par_chunks(share)
            .flat_map_iter(|chunk| Judge::new(repo, self).files(range, chunk))
            .collect()
    }

    fn judge_name(&self, path: &BStr) -> FileVerdict {
        if path.ends_with(b".py") {
            let refusal = Refusal::of_file(
                Reason::PathOnly,
                "a path list has no content to prove anything with",
            );
            return FileVerdict::python(path, Verdict::Code(refusal));
        }
        self.judge_other(path, || false)
    }

    fn judge_other(&self, path: &BStr, in_package: impl FnOnce() -> bool) -> FileVerdict {
        let name = path.to_str_lossy();
        let matches = self
            .docs
            .as_ref()
            .map_or_else(|| paths::looks_like_doc(&name), |matcher| matcher(path));
        let (kind, reason, message) = if self.is_always_code(path) {
            (Kind::Other, Reason::AlwaysCode, ALWAYS_CODE)
        } else if paths::is_manifest(&name) {
            (
                Kind::Other,
                Reason::Manifest,
                "it lists dependencies or build settings",
            )
        } else if !matches
            || paths::is_other_python(&name)
            || self.doc_sources.iter().any(|source| source == path)
        {
            (
                Kind::Other,
                Reason::NotPython,
                "it is neither a `.py` file nor a document",
            )
        } else if self.docs.is_none() && (paths::is_under_source_or_tests(&name) || in_package()) {
            (
                Kind::Other,
                Reason::PackagedDoc,
                "a document among sources or tests may be read at run time",
            )
        } else {
            (Kind::Doc, Reason::Doc, "a document")
        };
        FileVerdict::new(path, kind, Refusal::of_file(reason, message))
    }

    fn is_always_code(&self, path: &BStr) -> bool {
        !self.always_code.is_empty() && self.always_code.is_match(path.to_path_lossy())
    }
}

const ALWAYS_CODE: &str = "the config lists it under `always_code`";

/// Judges on one thread, over one git process.
pub struct Judge<'a> {
    policy: &'a Policy,
    objects: Objects<'a>,
    /// Going back through history, a file's base is the head of its next change.
    bases: HashMap<String, Vec<u8>>,
    base_bytes: usize,
}

impl<'a> Judge<'a> {
    pub fn new(repo: &'a Repo, policy: &'a Policy) -> Self {
        Self {
            policy,
            objects: Objects::new(repo),
            bases: HashMap::new(),
            base_bytes: 0,
        }
    }

    pub fn files(&mut self, range: &Range, changes: &[Change]) -> Vec<FileVerdict> {
        let mut packages = HashMap::new();
        let mut judge = |change: &Change| {
            let path = change.path.as_bstr();
            let is_python = path.ends_with(b".py");
            match refuse_by_mode(change) {
                Some(refusal) => FileVerdict::new(
                    path,
                    if is_python { Kind::Code } else { Kind::Other },
                    refusal,
                ),
                None if is_python => {
                    FileVerdict::python(path, self.prove(change).unwrap_or_else(Verdict::Code))
                }
                None => self
                    .policy
                    .judge_other(path, || self.in_package(range, change, &mut packages)),
            }
        };
        changes.iter().map(&mut judge).collect()
    }

    fn prove(&mut self, change: &Change) -> Result<Verdict, Refusal> {
        let rules = &self.policy.rules;
        if self.policy.is_always_code(change.path.as_bstr()) {
            return Err(Refusal::of_file(Reason::AlwaysCode, ALWAYS_CODE));
        }
        let (Some(base), Some(head)) = (&change.base, &change.head) else {
            // One side is absent, so the other's content cannot matter.
            let stand_in = |entry: &Option<Entry>| entry.as_ref().map(|_| &b"\n"[..]);
            return Ok(gw_prose::prove(
                stand_in(&change.base),
                stand_in(&change.head),
                rules,
            ));
        };
        let (old, new) = (self.read(change, base)?, self.read(change, head)?);
        let verdict = gw_prose::prove(Some(&old), Some(&new), rules);
        if let Content::Object(id) = &base.content
            && self.base_bytes < MAX_KEPT_BYTES
        {
            self.base_bytes += old.len();
            self.bases.insert(id.clone(), old);
        }
        Ok(verdict)
    }

    fn read(&mut self, change: &Change, entry: &Entry) -> Result<Vec<u8>, Refusal> {
        if let Content::Object(id) = &entry.content
            && let Some(kept) = self.bases.remove(id)
        {
            self.base_bytes -= kept.len();
            return Ok(kept);
        }
        self.objects
            .read(change.path.as_bstr(), entry, MAX_SOURCE_BYTES)
            .map_err(|error| match error {
                ReadError::TooLarge => Refusal::of_file(
                    Reason::TooLarge,
                    format!("it is over {} MiB", MAX_SOURCE_BYTES >> 20),
                ),
                other => Refusal::of_file(Reason::Unreadable, other.to_string()),
            })
    }

    /// A change that adds or removes an `__init__.py` is code anyway, so one side is enough to look at.
    fn in_package(
        &mut self,
        range: &Range,
        change: &Change,
        known: &mut HashMap<BString, bool>,
    ) -> bool {
        let side = if change.head.is_some() {
            range.head.clone()
        } else {
            Head::Commit(range.base.clone())
        };
        let ends = std::iter::once(0).chain(change.path.find_iter("/"));
        ends.map(|end| change.path[..end].as_bstr())
            .any(|directory| {
                *known.entry(directory.to_owned()).or_insert_with(|| {
                    self.objects
                        .directory_holds(&side, directory, "__init__.py")
                })
            })
    }
}

fn refuse_by_mode(change: &Change) -> Option<Refusal> {
    let modes = [&change.base, &change.head].map(|entry| entry.as_ref().map(|entry| entry.mode));
    let (reason, message) = match modes {
        _ if modes.contains(&Some(Mode::Submodule)) => {
            (Reason::Submodule, "a submodule can hold any code")
        }
        _ if modes.contains(&Some(Mode::Symlink)) => {
            (Reason::Symlink, "a symbolic link can point at any code")
        }
        [Some(old), Some(new)] if old != new => (Reason::ModeChange, "its executable bit changed"),
        _ => return None,
    };
    Some(Refusal::of_file(reason, message))
}
