//! The fingerprints of the repository's files, by which a map tells what has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::Path;

use anyhow::Result;
use gw_changes::{Head, Repo};
use gw_impact::Content;
use gw_project::RepoPath;
use gw_python::Fingerprint;
use sha2::{Digest, Sha256};

use crate::ignored_files;

/// The files that git lists.
#[derive(Default)]
pub struct Listed {
    pub contents: BTreeMap<String, Content>,
    /// Those that a sparse checkout leaves out, and the submodules that are empty.
    pub not_checked_out: BTreeSet<String>,
    pub symlinks: BTreeSet<String>,
    pub submodules: BTreeSet<String>,
    /// The Python files that git ignores, outside environments and caches.
    pub ignored_modules: Vec<String>,
}

impl Listed {
    pub fn at(repo: &Repo, head: &Head) -> Result<Self> {
        let (stored, ignored_modules) =
            rayon::join(|| repo.contents(head), || ignored_files::modules(repo));
        let mut listed = Self {
            ignored_modules: ignored_modules?,
            ..Self::default()
        };
        let mut contents = Vec::new();
        for (path, stored) in stored? {
            let path = path.to_string();
            if !stored.is_checked_out {
                listed.not_checked_out.insert(path.clone());
            }
            if stored.is_symlink() {
                listed.symlinks.insert(path.clone());
            } else if stored.is_submodule() {
                listed.submodules.insert(path.clone());
            }
            let content = match stored.id {
                Some(id) => Content::File(Fingerprint::of(id.as_bytes())),
                None => Content::Unsteady,
            };
            contents.push((path, content));
        }
        listed.contents = contents.into_iter().collect();
        Ok(listed)
    }

    /// Whether git lists this file, or any file in this folder.
    pub fn has(&self, path: &str) -> bool {
        let inside = format!("{path}/");
        let next = self.contents.range(inside.clone()..).next();
        self.contents.contains_key(path) || next.is_some_and(|(next, _)| next.starts_with(&inside))
    }

    /// A recording can vouch only for the files that were there. Any other is new once it appears.
    pub fn on_disk(repo: &Repo) -> Result<Self> {
        let mut listed = Self::at(repo, &Head::WorkingTree)?;
        for path in std::mem::take(&mut listed.not_checked_out) {
            listed.contents.remove(&path);
        }
        Ok(listed)
    }
}

/// This is for a path that git does not list.
pub fn content_on_disk(path: &Path) -> Content {
    let Ok(metadata) = path.metadata() else {
        return Content::Absent;
    };
    if metadata.is_dir() {
        return Content::Folder;
    }
    let mut hasher = Sha256::new();
    // Reading a pipe or a device could wait for ever.
    if !metadata.is_file()
        || File::open(path)
            .and_then(|mut file| std::io::copy(&mut file, &mut hasher))
            .is_err()
    {
        return Content::Unsteady;
    }
    Content::File(Fingerprint::of(&hasher.finalize()))
}

/// The paths in a folder, apart from what git, Python and pytest keep there for themselves.
pub fn entries_on_disk(root: &Path, folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(root.join(folder)).into_iter().flatten();
    let names = entries
        .flatten()
        .map(|it| it.file_name().display().to_string());
    let inputs = names.filter(|name| name != ".git" && !ignored_files::is_in_cache_folder(name));
    inputs
        .map(|name| RepoPath::new(folder).join(&name))
        .collect()
}
