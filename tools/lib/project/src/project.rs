//! A repository at one commit or in the working tree, and the answers that it gives.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::Result;
use gw_changes::{ChangeSet, Head, ObjectId, Repo};

use crate::classify;
use crate::corrections::Corrections;
use crate::location::Location;
use crate::path::RepoPath;
use crate::role::{Basis, Classification, Role};
use crate::settings::pytest::PytestSettings;
use crate::settings::{self, FolderSettings};
use crate::tree::{Folder, Tree, lock};

pub struct Project<'r> {
    tree: Tree<'r>,
    corrections: Corrections,
    /// Every file needs the root's settings, so they are kept where no lock guards them.
    root_settings: OnceLock<Arc<FolderSettings>>,
    /// This outlives a switch to another commit, since few commits change any settings.
    parsed_settings: Mutex<HashMap<SettingsKey, Arc<FolderSettings>>>,
}

/// A folder, and the content of its settings files.
#[derive(PartialEq, Eq, Hash)]
struct SettingsKey {
    folder: String,
    content_ids: Vec<Option<ObjectId>>,
}

impl<'r> Project<'r> {
    /// The working tree below `root`, which need not be a repository.
    pub fn on_disk(root: &Path) -> Result<Self> {
        Ok(Self::new(Tree::on_disk(root), Corrections::load(root)?))
    }

    /// The repository at `head`. As in every program, the config is the working tree's.
    pub fn at(repo: &'r Repo, head: &Head) -> Result<Self> {
        Ok(Self::new(
            Tree::at(repo, head),
            Corrections::load(repo.root())?,
        ))
    }

    /// The repository as a change leaves it.
    pub fn after(change: &'r ChangeSet, root: &Path) -> Result<Self> {
        match change {
            ChangeSet::Compared { repo, range, .. } => Self::at(repo, &range.head),
            ChangeSet::Listed(_) | ChangeSet::Unresolved(_) => Self::on_disk(root),
        }
    }

    fn new(tree: Tree<'r>, corrections: Corrections) -> Self {
        Self {
            tree,
            corrections,
            root_settings: OnceLock::new(),
            parsed_settings: Mutex::default(),
        }
    }

    /// Moves to another commit of the same repository, which costs far less than a new project.
    pub fn switch_to(&mut self, repo: &'r Repo, commit: &str) {
        self.tree.switch_to(repo, commit);
        self.root_settings = OnceLock::new();
    }

    pub fn tree(&self) -> &Tree<'r> {
        &self.tree
    }

    /// The file need not exist, so this also answers for one that a change deletes.
    pub fn role(&self, path: RepoPath<'_>) -> Role {
        self.classify(path).role
    }

    /// The file's role if it is a build input or a CI file. For most files their name rules that
    /// out, so this is far quicker than [`Self::role`].
    pub fn build_or_ci_role(&self, path: RepoPath<'_>) -> Option<Role> {
        let may_be_either = self.corrections.role(path).is_some()
            || classify::by_name_alone(path).is_some()
            || crate::names::is_build_script(path.name());
        if !may_be_either {
            return None;
        }
        Some(self.role(path)).filter(|role| matches!(role, Role::BuildInput | Role::Ci))
    }

    /// The file's role, with the grounds for it.
    pub fn classify(&self, path: RepoPath<'_>) -> Classification {
        if let Some(role) = self.corrections.role(path) {
            return Classification::new(role, Basis::Config);
        }
        if let Some(classification) = classify::by_name_alone(path) {
            return classification;
        }
        let settings_of = |folder: RepoPath<'_>, listing: &Folder| self.settings(folder, listing);
        let location = Location::of(path, &self.tree, settings_of);
        classify::by_location(path, &location, &self.tree)
    }

    /// Whether the root has any file from which pytest or coverage.py takes settings.
    pub fn has_settings(&self) -> bool {
        settings::has_settings(self.tree.root())
    }

    /// Whether pytest finds settings in this very folder.
    pub fn has_pytest_settings(&self, folder: RepoPath<'_>) -> bool {
        self.read_pytest_settings(folder, |pytest| pytest.is_from_a_file)
            .unwrap_or(false)
    }

    /// Whether the folder has the `pyproject.toml`, `setup.cfg` or `setup.py` of a project.
    pub fn is_project_top(&self, folder: RepoPath<'_>) -> bool {
        let listing = self.tree.folder(folder);
        listing.is_some_and(settings::is_project_top)
    }

    /// The `addopts` of pytest's settings in `folder`.
    pub fn pytest_addopts(&self, folder: RepoPath<'_>) -> Vec<String> {
        self.read_pytest_settings(folder, |pytest| pytest.addopts.clone())
            .unwrap_or_default()
    }

    /// The paths in which pytest, started in `folder`, looks for tests: its `testpaths`, or else
    /// that folder. They are paths from the root.
    pub fn whole_suite(&self, folder: RepoPath<'_>) -> Vec<String> {
        let mut paths = self
            .read_pytest_settings(folder, |pytest| pytest.default_arguments(&self.tree))
            .unwrap_or_default();
        if paths.is_empty() {
            paths.push(folder.to_string());
        }
        paths
    }

    fn read_pytest_settings<T>(
        &self,
        folder: RepoPath<'_>,
        read: impl FnOnce(&PytestSettings) -> T,
    ) -> Option<T> {
        let settings = self.settings(folder, self.tree.folder(folder)?);
        settings.pytest.as_ref().map(read)
    }

    fn settings(&self, folder: RepoPath<'_>, listing: &Folder) -> Arc<FolderSettings> {
        if folder.is_root() {
            let settings = self
                .root_settings
                .get_or_init(|| self.parse_once(folder, listing));
            return settings.clone();
        }
        self.parse_once(folder, listing)
    }

    fn parse_once(&self, folder: RepoPath<'_>, listing: &Folder) -> Arc<FolderSettings> {
        let content_ids = settings::FILES
            .iter()
            .map(|name| listing.content_id(name).cloned());
        let key = SettingsKey {
            folder: folder.as_str().to_owned(),
            content_ids: content_ids.collect(),
        };
        let mut parsed = lock(&self.parsed_settings);
        let settings = parsed
            .entry(key)
            .or_insert_with(|| Arc::new(FolderSettings::read(&self.tree, folder)));
        settings.clone()
    }
}
