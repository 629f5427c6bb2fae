//! Says what each changed file is: its outline if it is a module, and what else may depend on it.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use gw_changes::{Head, Objects, Repo, path_from_root};
use gw_files::globs::{self, GlobSet};
use gw_impact::{Change, FileKind, Outline, TestMap, Version};
use gw_project::{Project, RepoPath};
use gw_python::limits::MAX_SOURCE_BYTES;
use gw_python::{Definitions, Source};
use rayon::prelude::*;

use crate::maps::contents::{Listed, content_on_disk, entries_on_disk};
use crate::maps::kinds::Kinds;
use crate::workspace::Workspace;
use crate::{ignored_files, shard_times};

/// A type stub is never run.
const TYPE_STUBS: &str = "**/*.pyi";

pub struct Describer<'a, 'r> {
    repo: &'a Repo,
    kinds: Kinds<'a, 'r>,
    head: Head,
    listed: &'a Listed,
    /// The paths in which pytest looks for tests now.
    whole_suite: &'a [String],
    /// Where each link leads, if that is inside the repository.
    link_targets: BTreeMap<&'a str, String>,
    inert: GlobSet,
    /// The files that this command reads or writes for itself, such as the maps.
    own_files: Vec<String>,
}

pub fn parse(bytes: &[u8]) -> Option<Definitions> {
    gw_python::definitions(&Source::decode(bytes).ok()?.text).ok()
}

impl<'a, 'r> Describer<'a, 'r> {
    /// `listed` are the files of `head`.
    pub fn new(
        workspace: &'a Workspace,
        head: &Head,
        project: &'a Project<'r>,
        listed: &'a Listed,
        own_files: &[PathBuf],
    ) -> Result<Self> {
        let repo = workspace.repo()?;
        let mut patterns = workspace.settings.inert.clone();
        patterns.push(TYPE_STUBS.into());
        patterns.push(shard_times::FILE.into());
        let mut link_targets = BTreeMap::new();
        for link in &listed.symlinks {
            let target = path_from_root(repo.root(), &repo.root().join(link));
            if Path::new(&target).is_relative() && target != *link {
                link_targets.insert(link.as_str(), target);
            }
        }
        Ok(Self {
            repo,
            kinds: Kinds::new(repo, project, listed, head),
            head: head.clone(),
            listed,
            whole_suite: &workspace.whole_suite.paths,
            link_targets,
            inert: globs::compile(&patterns)?,
            own_files: own_files
                .iter()
                .map(|file| path_from_root(repo.root(), file))
                .collect(),
        })
    }

    /// What differs between the map and the head.
    pub fn changes_since(&self, map: &TestMap) -> Vec<Change> {
        let listed = &self.listed.contents;
        let mut changes = map.compare(listed, |path| content_on_disk(&self.repo.root().join(path)));
        // A file that was not checked out then, and is not now, makes no difference.
        changes.retain(|it| it.before.exists() || !self.listed.not_checked_out.contains(&it.path));
        let mut objects = Objects::new(self.repo);
        let mut sources = Vec::new();
        for change in changes
            .iter_mut()
            .filter(|change| change.after.exists() && change.path.ends_with(".py"))
        {
            let place = if listed.contains_key(&change.path) {
                &self.head
            } else {
                &Head::WorkingTree
            };
            let bytes = objects.read_at(place, change.path.as_str().into(), MAX_SOURCE_BYTES);
            sources.push((change, bytes.ok()));
        }
        sources
            .into_par_iter()
            .for_each(|(change, bytes)| change.after = Self::version_of(bytes));
        self.classify(map, &mut changes);
        let mut through_links = self.assumed_changes(map, self.links_to(&changes).into_iter());
        through_links.retain(|link| link.may_hold_tests);
        changes.append(&mut through_links);
        changes.extend(self.new_ignored_entries(map));
        changes.extend(self.new_ignored_tests(map));
        changes
    }

    fn new_ignored_tests(&self, map: &TestMap) -> Vec<Change> {
        let unknown = self
            .listed
            .ignored_modules
            .iter()
            .filter(|it| !map.knows(it));
        let added = |path: &String| Change::new(path.clone(), Version::Absent, Version::Opaque);
        let mut changes: Vec<Change> = unknown.map(added).collect();
        self.classify(map, &mut changes);
        changes.retain(|change| change.may_hold_tests);
        changes
    }

    /// Git does not list what it ignores, and a test that lists a folder finds it all the same.
    fn new_ignored_entries(&self, map: &TestMap) -> Vec<Change> {
        let mut changes = Vec::new();
        for folder in map.listed_folders() {
            for path in entries_on_disk(self.repo.root(), folder) {
                if !map.knows(&path) && !self.listed.has(&path) && !self.own_files.contains(&path) {
                    changes.push(Change {
                        kind: FileKind::Inert,
                        ..Change::new(path, Version::Absent, Version::Opaque)
                    });
                }
            }
        }
        changes
    }

    /// pytest knows a linked test file by the link's name, so that changes with its target.
    fn links_to(&self, changes: &[Change]) -> Vec<String> {
        let changed: HashSet<&String> = changes.iter().map(|change| &change.path).collect();
        let links = self.link_targets.iter();
        let affected = links.filter(|(_, target)| changed.contains(target));
        affected.map(|(link, _)| (*link).to_owned()).collect()
    }

    /// These paths count as changed throughout, whatever is in them.
    pub fn assumed_changes(
        &self,
        map: &TestMap,
        paths: impl Iterator<Item = String>,
    ) -> Vec<Change> {
        let mut changes = Vec::new();
        for path in paths {
            let after = if self.listed.contents.contains_key(&path) {
                Version::Opaque
            } else {
                Version::Absent
            };
            changes.push(Change::new(path, Version::Opaque, after));
        }
        self.classify(map, &mut changes);
        changes
    }

    /// `bytes` is `None` for a module that cannot be read.
    pub fn version_of(bytes: Option<Vec<u8>>) -> Version {
        match bytes.and_then(|bytes| parse(&bytes)) {
            Some(definitions) => Version::Module(Outline::of(&definitions)),
            None => Version::Opaque,
        }
    }

    pub fn classify(&self, map: &TestMap, changes: &mut [Change]) {
        let test_files = test_file_patterns(map);
        let folders = self.test_folders(map);
        for change in changes {
            let path = RepoPath::new(&change.path);
            let is_in_suite = folders.iter().any(|folder| path.is_within(*folder));
            // A pattern that cannot be read may match anything.
            change.may_hold_tests = is_in_suite
                && test_files
                    .as_ref()
                    .is_none_or(|globs| globs.is_match(&change.path));
            // Python and pytest leave their caches behind, in a repository that does not ignore them.
            let is_leftover = change.kind == FileKind::Leftover
                || self.own_files.contains(&change.path)
                || ignored_files::is_in_cache_folder(&change.path);
            change.kind = if is_leftover {
                FileKind::Leftover
            } else if self.inert.is_match(&change.path) {
                FileKind::Inert
            } else if self.stands_for_folder(&change.path) {
                FileKind::LinkedFolder
            } else {
                self.kinds.of(&change.path, map)
            };
        }
    }

    fn stands_for_folder(&self, path: &str) -> bool {
        self.listed.submodules.contains(path)
            || (self.listed.symlinks.contains(path) && self.repo.root().join(path).is_dir())
    }

    /// The folders in which pytest looks for tests, and all those that links lead it to.
    fn test_folders<'f>(&'f self, map: &'f TestMap) -> Vec<RepoPath<'f>> {
        // A glob in `testpaths` can match more folders now than it did.
        let named = self.whole_suite.iter().chain(&map.suite.folders);
        let mut folders: Vec<RepoPath<'_>> = named.map(|folder| RepoPath::new(folder)).collect();
        let mut next = 0;
        while let Some(&folder) = folders.get(next) {
            next += 1;
            for (link, target) in &self.link_targets {
                let target = RepoPath::new(target);
                let is_reached = RepoPath::new(link).is_within(folder);
                let is_new = || !folders.iter().any(|known| target.is_within(*known));
                if is_reached && !self.listed.contents.contains_key(target.as_str()) && is_new() {
                    folders.push(target);
                }
            }
        }
        folders
    }
}

/// A plugin that collects files of one kind, such as YAML, may collect any other of that kind.
fn test_file_patterns(map: &TestMap) -> Option<GlobSet> {
    let mut patterns: Vec<String> = map
        .suite
        .patterns
        .iter()
        .map(|pattern| format!("**/{pattern}"))
        .collect();
    let known = globs::compile(&patterns).ok()?;
    for file in map
        .suite
        .read_as_tests
        .iter()
        .filter(|file| !known.is_match(file))
    {
        let pattern = match Path::new(file).extension() {
            Some(extension) => format!("**/*.{}", extension.display()),
            None => "**".into(),
        };
        if !patterns.contains(&pattern) {
            patterns.push(pattern);
        }
    }
    globs::compile(&patterns).ok()
}
