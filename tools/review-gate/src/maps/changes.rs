//! Says what each changed file is: its outline if it is a module, and what else may depend on it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use gw_changes::{Head, Objects, Repo, path_from_root};
use gw_files::globs::{self, GlobSet};
use gw_impact::{Change, Outline, Standing, TestMap, Version};
use gw_project::{Project, RepoPath, Role};
use gw_python::limits::MAX_SOURCE_BYTES;
use gw_python::{Definitions, Source};
use rayon::prelude::*;

use crate::maps::contents::{Listed, content_on_disk};
use crate::settings::Settings;

/// Python and pytest leave these behind, in a repository that does not ignore them. A type stub is
/// never run.
const ALWAYS_INERT: [&str; 3] = ["**/__pycache__/**", "**/.pytest_cache/**", "**/*.pyi"];

pub struct Describer<'a, 'r> {
    repo: &'a Repo,
    project: &'a Project<'r>,
    inert: GlobSet,
    /// The files that this command reads or writes for itself, such as the maps.
    own_files: Vec<String>,
}

pub fn parse(bytes: &[u8]) -> Option<Definitions> {
    gw_python::definitions(&Source::decode(bytes).ok()?.text).ok()
}

impl<'a, 'r> Describer<'a, 'r> {
    pub fn new(
        repo: &'a Repo,
        project: &'a Project<'r>,
        settings: &Settings,
        own_files: &[PathBuf],
    ) -> Result<Self> {
        let mut patterns = settings.inert.clone();
        patterns.extend(ALWAYS_INERT.map(String::from));
        Ok(Self {
            repo,
            project,
            inert: globs::compile(&patterns)?,
            own_files: own_files
                .iter()
                .map(|file| path_from_root(repo.root(), file))
                .collect(),
        })
    }

    /// What differs between the map and `head`, whose files `listed` has.
    pub fn changes_since(&self, map: &TestMap, head: &Head, listed: &Listed) -> Vec<Change> {
        let mut changes = map.compare(listed, |path| content_on_disk(&self.repo.root().join(path)));
        let mut objects = Objects::new(self.repo);
        let mut sources = Vec::new();
        for change in changes
            .iter_mut()
            .filter(|change| change.after.exists() && map.has_outline(&change.path))
        {
            let place = if listed.contains_key(&change.path) {
                head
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
        // A glob in `testpaths` can match more folders now than it did.
        let mut folders = self.project.whole_suite();
        folders.extend(map.suite.folders.iter().cloned());
        for change in changes {
            let path = RepoPath::new(&change.path);
            let is_in_suite = folders
                .iter()
                .any(|folder| path.is_within(RepoPath::new(folder)));
            // A pattern that cannot be read may match anything.
            change.may_hold_tests = is_in_suite
                && test_files
                    .as_ref()
                    .is_none_or(|globs| globs.is_match(&change.path));
            if self.inert.is_match(&change.path) || self.own_files.contains(&change.path) {
                change.standing = Standing::Inert;
                continue;
            }
            match self.project.role(path) {
                Role::BuildInput | Role::Ci => change.standing = Standing::BuildInput,
                Role::Document => change.standing = Standing::Inert,
                _ => {}
            }
        }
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
