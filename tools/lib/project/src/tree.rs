//! One view of a repository's files, at a commit or in the working tree.
//!
//! A folder is listed when it is first asked about, so the cost follows the size of the change and
//! not the size of the repository.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use anyhow::Result;
use bstr::ByteSlice;
use gw_changes::{Head, ObjectId, Objects, Repo};
use gw_files::input;

use crate::names;
use crate::path::RepoPath;

/// Settings and test modules are written by people, so a larger file is neither.
const MAX_TEXT_BYTES: usize = 1 << 20;

pub struct Tree<'r> {
    storage: Storage<'r>,
    root: OnceLock<Folder>,
}

enum Storage<'r> {
    Disk(PathBuf),
    Commit {
        id: String,
        objects: Mutex<Objects<'r>>,
    },
}

/// What one folder holds directly.
#[derive(Default)]
pub(crate) struct Folder {
    /// Each file has the id of its content at a commit, and none in the working tree.
    files: BTreeMap<String, Option<ObjectId>>,
    folders: BTreeMap<String, OnceLock<Folder>>,
    holds_modules: bool,
}

impl Folder {
    pub fn has_file(&self, name: &str) -> bool {
        self.files.contains_key(name)
    }

    pub fn is_package(&self) -> bool {
        self.has_file("__init__.py")
    }

    /// Whether it holds Python that is meant to be imported, and not only scripts.
    pub fn holds_modules(&self) -> bool {
        self.holds_modules
    }

    pub fn file_names(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    pub fn folder_names(&self) -> impl Iterator<Item = &str> {
        self.folders.keys().map(String::as_str)
    }

    pub fn content_id(&self, name: &str) -> Option<&ObjectId> {
        self.files.get(name)?.as_ref()
    }

    fn add(&mut self, name: String, is_folder: bool, id: Option<ObjectId>) {
        if is_folder {
            self.folders.insert(name, OnceLock::new());
        } else {
            self.holds_modules = self.holds_modules || names::is_module(&name);
            self.files.insert(name, id);
        }
    }
}

impl<'r> Tree<'r> {
    /// The files on disk below `root`, which need not be a repository.
    pub fn on_disk(root: &Path) -> Self {
        Self {
            storage: Storage::Disk(root.to_owned()),
            root: OnceLock::new(),
        }
    }

    pub fn at(repo: &'r Repo, head: &Head) -> Self {
        let Head::Commit(id) = head else {
            return Self::on_disk(repo.root());
        };
        Self {
            storage: Storage::Commit {
                id: id.clone(),
                objects: Mutex::new(Objects::new(repo)),
            },
            root: OnceLock::new(),
        }
    }

    /// Shows another commit. Between commits it keeps its git process, which a replay of history
    /// would otherwise start thousands of times.
    pub(crate) fn switch_to(&mut self, repo: &'r Repo, commit: &str) {
        let Storage::Commit { id, .. } = &mut self.storage else {
            *self = Self::at(repo, &Head::Commit(commit.to_owned()));
            return;
        };
        *id = commit.to_owned();
        self.root = OnceLock::new();
    }

    /// Every file, in order. In the working tree that leaves out what git ignores.
    pub fn all_files(&self, repo: &Repo) -> Result<Vec<String>> {
        let listed = match &self.storage {
            Storage::Commit { id, .. } => repo.tracked_files(&Head::Commit(id.clone()))?,
            Storage::Disk(_) => {
                let tracked = repo.tracked_files(&Head::WorkingTree)?;
                [tracked, repo.untracked_files()?].concat()
            }
        };
        let mut files: Vec<String> = listed.iter().map(ToString::to_string).collect();
        if matches!(self.storage, Storage::Disk(_)) {
            // The index still lists a file that was deleted on disk.
            files.retain(|file| self.has_file(RepoPath::new(file)));
        }
        files.sort_unstable();
        files.dedup();
        Ok(files)
    }

    pub fn has_file(&self, path: RepoPath<'_>) -> bool {
        self.folder(path.parent())
            .is_some_and(|parent| parent.has_file(path.name()))
    }

    /// Whether there is a file or a folder at `path`.
    pub fn has(&self, path: RepoPath<'_>) -> bool {
        if path.is_root() {
            return true;
        }
        let Some(parent) = self.folder(path.parent()) else {
            return false;
        };
        parent.has_file(path.name()) || parent.folders.contains_key(path.name())
    }

    /// Whether `folder` has an `__init__.py`.
    pub fn is_package(&self, folder: RepoPath<'_>) -> bool {
        self.folder(folder).is_some_and(Folder::is_package)
    }

    /// The text of a file that a person wrote, without its BOM.
    pub fn text(&self, path: RepoPath<'_>) -> Result<String> {
        let bytes = match &self.storage {
            Storage::Disk(root) => return input::text(&root.join(path.as_str())),
            Storage::Commit { id, objects } => {
                let path = path.as_str().as_bytes().as_bstr();
                lock(objects).read_at(&Head::Commit(id.clone()), path, MAX_TEXT_BYTES)?
            }
        };
        Ok(str::from_utf8(input::without_bom(&bytes))?.to_owned())
    }

    pub(crate) fn root(&self) -> &Folder {
        self.root.get_or_init(|| self.list(RepoPath::ROOT))
    }

    /// The folder at `path`, given the folder that holds it.
    pub(crate) fn subfolder<'t>(
        &self,
        parent: &'t Folder,
        path: RepoPath<'_>,
    ) -> Option<&'t Folder> {
        let listing = parent.folders.get(path.name())?;
        Some(listing.get_or_init(|| self.list(path)))
    }

    pub(crate) fn folder(&self, path: RepoPath<'_>) -> Option<&Folder> {
        let mut folder = self.root();
        if path.is_root() {
            return Some(folder);
        }
        for step in path.folders().chain([path]) {
            folder = self.subfolder(folder, step)?;
        }
        Some(folder)
    }

    /// A folder that cannot be listed reads as empty, which leaves its files to their names.
    fn list(&self, path: RepoPath<'_>) -> Folder {
        let mut folder = Folder::default();
        match &self.storage {
            Storage::Disk(root) => {
                let entries = std::fs::read_dir(root.join(path.as_str()));
                for entry in entries.into_iter().flatten().flatten() {
                    // As in git, a symbolic link is a file, wherever it points.
                    let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
                    folder.add(entry.file_name().display().to_string(), is_folder, None);
                }
            }
            Storage::Commit { id, objects } => {
                let path = path.as_str().as_bytes().as_bstr();
                for entry in lock(objects).list_folder(id, path) {
                    folder.add(entry.name.to_string(), entry.is_folder, Some(entry.id));
                }
            }
        }
        folder
    }
}

/// A thread that panics ends the program, so a poisoned lock hides nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
