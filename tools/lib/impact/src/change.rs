//! A change as a selection needs it, and the comparison of a map with the files as they are now.

use std::collections::{BTreeMap, BTreeSet};

use crate::map::{Content, Origin, TestMap};
use crate::outline::Outline;

#[derive(Debug)]
pub struct Change {
    pub path: String,
    pub before: Version,
    pub after: Version,
    pub kind: FileKind,
    /// Whether its name and folder are such that pytest would collect it.
    pub may_hold_tests: bool,
    /// The folders that come or go with this file.
    pub folders: Vec<String>,
}

/// A module with lines that diff coverage will score. They differ from the base, but need not differ
/// from the map, so the tests that run them are asked for by name.
#[derive(Debug)]
pub struct ScoredModule {
    pub path: String,
    /// The names of the definitions that hold those lines.
    pub definitions: BTreeSet<String>,
}

#[derive(Debug)]
pub enum Version {
    Absent,
    /// It is what the map has.
    Recorded,
    Module(Outline),
    /// It is no module, it does not parse, or nothing is known of it.
    Opaque,
}

/// What a changed file means besides its effect on those who were seen to use it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    /// It says what is installed or how the tests run, so everything may differ.
    BuildInput,
    /// The CI that runs the gate uses it, so the machine may differ.
    Machine,
    /// It is a submodule or a link to a folder, so git does not list the files that it brings.
    LinkedFolder,
    /// It matters to its readers alone. It is a document, say, or what it does shows in the packages.
    Inert,
    /// It is inert, but for what the project's own metadata says once that is installed.
    Metadata,
    /// The tests, their tools or the gate write it. No child process looks for it.
    Leftover,
    /// If nothing was seen to use it, something unseen may.
    Other,
}

impl Change {
    /// A change of which nothing more is said yet.
    pub fn new(path: String, before: Version, after: Version) -> Self {
        Self {
            path,
            before,
            after,
            kind: FileKind::Other,
            may_hold_tests: false,
            folders: Vec::new(),
        }
    }
}

impl Version {
    pub fn exists(&self) -> bool {
        !matches!(self, Self::Absent)
    }
}

impl TestMap {
    /// Lists the paths that differ from the map, as changes with no more said of them yet.
    ///
    /// `listed` has every file that git lists, and `on_disk` tells the content of any other path.
    pub fn compare(
        &self,
        listed: &BTreeMap<String, Content>,
        on_disk: impl Fn(&str) -> Content,
    ) -> Vec<Change> {
        let mut changes = Vec::new();
        for file in self
            .files
            .iter()
            .filter(|file| !listed.contains_key(&file.path))
        {
            let now = match file.origin {
                Origin::Git => Content::Absent,
                Origin::Disk => on_disk(&file.path),
                Origin::Unwatched => continue,
            };
            changes.extend(self.change(&file.path, file.content, now, listed));
        }
        for (path, now) in listed {
            let before = self
                .file_id(path)
                .map_or(Content::Absent, |id| self.files[id.index()].content);
            changes.extend(self.change(path, before, *now, listed));
        }
        changes
    }

    fn change(
        &self,
        path: &str,
        before: Content,
        now: Content,
        listed: &BTreeMap<String, Content>,
    ) -> Option<Change> {
        if before == now && now != Content::Unsteady {
            return None;
        }
        let origin = self.file_id(path).map(|id| self.files[id.index()].origin);
        let mut folders = Vec::new();
        for (slash, _) in path.match_indices('/') {
            let inside = &path[..=slash];
            let is_there = listed
                .range(inside.to_owned()..)
                .next()
                .is_some_and(|(next, _)| next.starts_with(inside));
            if is_there != self.had_files_in(inside) {
                folders.push(path[..slash].to_owned());
            }
        }
        Some(Change {
            path: path.to_owned(),
            before: match before {
                Content::Absent => Version::Absent,
                Content::Unsteady => Version::Opaque,
                Content::Folder | Content::File(_) => Version::Recorded,
            },
            after: if now == Content::Absent {
                Version::Absent
            } else {
                Version::Opaque
            },
            // What the tests write matters to none but its readers.
            kind: if origin == Some(Origin::Unwatched) {
                FileKind::Leftover
            } else {
                FileKind::Other
            },
            may_hold_tests: false,
            folders,
        })
    }

    /// `folder` ends with a slash.
    fn had_files_in(&self, folder: &str) -> bool {
        let first = self
            .files
            .partition_point(|file| file.path.as_str() < folder);
        let mut inside = self.files[first..]
            .iter()
            .take_while(|file| file.path.starts_with(folder));
        inside.any(|file| file.origin == Origin::Git)
    }
}
