//! Reads each changed file's two versions and gives it a verdict.

use std::collections::HashMap;

use bstr::{BStr, ByteSlice};
use gw_changes::{Change, ChangeSet, Content, Entry, Head, Mode, Objects, ReadError, Repo};
use gw_project::Project;
use gw_prose::{MAX_SOURCE_BYTES, Reason, Refusal, Verdict};
use rayon::prelude::*;

use crate::policy::Policy;
use crate::readers::refuse_what_is_read;
use crate::verdict::{ChangeVerdict, FileVerdict, Kind};

/// Each thread starts a git process, which fewer files than this do not repay.
const FILES_PER_THREAD: usize = 8;
const MAX_CACHED_BYTES: usize = 8 << 20;

impl Policy {
    /// `project` is the repository as the change leaves it.
    pub fn verdict(&self, change: &ChangeSet, project: &Project<'_>) -> ChangeVerdict {
        match change {
            ChangeSet::Compared {
                repo,
                changes,
                range,
            } => ChangeVerdict::of(self.judge_all(repo, changes, &range.head, project)),
            ChangeSet::Listed(paths) => {
                let files = paths
                    .iter()
                    .map(|path| self.judge_listed(path.as_bstr(), project));
                ChangeVerdict::of(files.collect())
            }
            ChangeSet::Unresolved(why) => ChangeVerdict::unresolved(why),
        }
    }

    /// Judges the files on all cores, and keeps their order.
    pub fn judge_all(
        &self,
        repo: &Repo,
        changes: &[Change],
        head: &Head,
        project: &Project<'_>,
    ) -> Vec<FileVerdict> {
        let even_share = changes.len().div_ceil(rayon::current_num_threads());
        let mut files: Vec<FileVerdict> = changes
            .par_chunks(even_share.max(FILES_PER_THREAD))
            .flat_map_iter(|share| Judge::new(repo, self).files(share, project))
            .collect();
        refuse_what_is_read(files.iter_mut(), repo, head, project);
        files
    }

    fn judge_listed(&self, path: &BStr, project: &Project<'_>) -> FileVerdict {
        if !path.ends_with(b".py") {
            return self.judge_non_python(path, project);
        }
        let message = "a path list has no content to prove anything with";
        FileVerdict::python(
            path,
            Verdict::Code(Refusal::of_file(Reason::PathOnly, message)),
        )
    }

    fn judge_non_python(&self, path: &BStr, project: &Project<'_>) -> FileVerdict {
        if self.is_always_code(path) {
            return FileVerdict::new(path, Kind::Other, always_code());
        }
        self.documents.judge(path, project)
    }
}

/// Judges files on one thread, over one git process. It does not look for readers in other files.
pub struct Judge<'a> {
    policy: &'a Policy,
    objects: Objects<'a>,
    /// The base versions read so far, by their ids. A replay of history goes backwards, so a file's
    /// base is the head of the next change to it that the replay meets.
    cache: HashMap<String, Vec<u8>>,
    cached_bytes: usize,
}

impl<'a> Judge<'a> {
    pub fn new(repo: &'a Repo, policy: &'a Policy) -> Self {
        Self {
            policy,
            objects: Objects::new(repo),
            cache: HashMap::new(),
            cached_bytes: 0,
        }
    }

    /// The head alone gives each file its role. A change that alters a role also changes an
    /// `__init__.py` or a settings file, so it is never prose-only anyway.
    pub fn files(&mut self, changes: &[Change], project: &Project<'_>) -> Vec<FileVerdict> {
        let verdicts = changes.iter().map(|change| self.file(change, project));
        // One large stack for all the files costs less than a new one for each parse.
        gw_python::with_stack_for_trees(|| verdicts.collect())
    }

    fn file(&mut self, change: &Change, project: &Project<'_>) -> FileVerdict {
        let path = change.path.as_bstr();
        let is_python = path.ends_with(b".py");
        if let Some(refusal) = refuse_by_mode(change) {
            let kind = if is_python { Kind::Code } else { Kind::Other };
            return FileVerdict::new(path, kind, refusal);
        }
        if !is_python {
            return self.policy.judge_non_python(path, project);
        }
        FileVerdict::python(path, self.prove(change).unwrap_or_else(Verdict::Code))
    }

    fn prove(&mut self, change: &Change) -> Result<Verdict, Refusal> {
        let rules = &self.policy.rules;
        if self.policy.is_always_code(change.path.as_bstr()) {
            return Err(always_code());
        }
        // An added or deleted file is code whatever it holds, so it is not read.
        const ANY_CONTENT: Option<&[u8]> = Some(b"\n");
        let Some(base) = &change.base else {
            return Ok(gw_prose::prove(None, ANY_CONTENT, rules));
        };
        let Some(head) = &change.head else {
            return Ok(gw_prose::prove(ANY_CONTENT, None, rules));
        };
        let old = self.read(change, base)?;
        let new = self.read(change, head)?;
        let verdict = gw_prose::prove(Some(&old), Some(&new), rules);
        if let Content::Object(id) = &base.content
            && self.cached_bytes < MAX_CACHED_BYTES
        {
            self.cached_bytes += old.len();
            self.cache.insert(id.clone(), old);
        }
        Ok(verdict)
    }

    fn read(&mut self, change: &Change, entry: &Entry) -> Result<Vec<u8>, Refusal> {
        if let Content::Object(id) = &entry.content
            && let Some(cached) = self.cache.remove(id)
        {
            self.cached_bytes -= cached.len();
            return Ok(cached);
        }
        match self
            .objects
            .read(change.path.as_bstr(), entry, MAX_SOURCE_BYTES)
        {
            Ok(content) => Ok(content),
            Err(ReadError::TooLarge) => {
                let message = format!("it is over {} MiB", MAX_SOURCE_BYTES >> 20);
                Err(Refusal::of_file(Reason::TooLarge, message))
            }
            Err(error) => Err(Refusal::of_file(Reason::Unreadable, error.to_string())),
        }
    }
}

fn always_code() -> Refusal {
    Refusal::of_file(
        Reason::AlwaysCode,
        "the config lists it under `always_code`",
    )
}

/// Refuses anything but a plain edit of a plain file.
fn refuse_by_mode(change: &Change) -> Option<Refusal> {
    let old = change.base.as_ref().map(|entry| entry.mode);
    let new = change.head.as_ref().map(|entry| entry.mode);
    if [old, new].contains(&Some(Mode::Submodule)) {
        return Some(Refusal::of_file(
            Reason::Submodule,
            "a submodule can hold any code",
        ));
    }
    if [old, new].contains(&Some(Mode::Symlink)) {
        return Some(Refusal::of_file(
            Reason::Symlink,
            "a symbolic link can point at any code",
        ));
    }
    if old.is_some() && new.is_some() && old != new {
        return Some(Refusal::of_file(
            Reason::ModeChange,
            "its executable bit changed",
        ));
    }
    None
}
