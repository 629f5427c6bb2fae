//! The settings that one folder holds for pytest, coverage.py and its packaging.

pub(crate) mod coverage;
pub(crate) mod coverage_patterns;
pub(crate) mod file;
pub(crate) mod ini;
mod packaging;
pub(crate) mod pytest;
pub(crate) mod section;
pub(crate) mod variables;

use std::collections::HashSet;

use crate::path::RepoPath;
use crate::tree::{Folder, Tree};
use coverage::CoverageSettings;
use file::SettingsFiles;
use pytest::PytestSettings;

/// Every file that any of the settings come from.
pub(crate) const FILES: &[&str] = &[
    "pyproject.toml",
    "setup.cfg",
    "tox.ini",
    "pytest.toml",
    ".pytest.toml",
    "pytest.ini",
    ".pytest.ini",
    ".coveragerc",
    ".coveragerc.toml",
];

/// Files that make their folder the top of a Python project.
pub(crate) const PROJECT_FILES: &[&str] = &["pyproject.toml", "setup.cfg", "setup.py"];

pub(crate) struct FolderSettings {
    /// The root always has pytest's settings, if only the defaults.
    pub pytest: Option<PytestSettings>,
    /// The folders and modules that the settings name as source, from the repository's root. Some
    /// may not exist, because a package's name does not say where it lies.
    pub sources: HashSet<String>,
}

impl FolderSettings {
    /// A malformed file is for its own tool to complain of. Here it says nothing, which leaves the
    /// roles to packages and names.
    pub fn read(tree: &Tree<'_>, folder: RepoPath<'_>) -> Self {
        let files = SettingsFiles::new(tree, folder);
        let mut pytest = PytestSettings::find(&files);
        if pytest.is_none() && folder.is_root() {
            pytest = Some(PytestSettings::defaults());
        }

        let mut declared = packaging::declared_sources(&files);
        // Roles must be the same on every machine, so no variable is set for them.
        if let Ok(Some(coverage)) = CoverageSettings::among(&files, &|_| None) {
            for source in coverage.sources.iter().flatten() {
                declared.push(source.clone());
                declared.extend(packaging::places_of_module(source));
            }
        }
        let mut sources: HashSet<String> = declared.iter().map(|path| folder.join(path)).collect();
        // Naming the whole project as source tells nothing about any one file.
        sources.remove(folder.as_str());
        Self { pytest, sources }
    }
}

pub(crate) fn has_settings(folder: &Folder) -> bool {
    FILES.iter().any(|name| folder.has_file(name))
}

/// A `setup.py` inside a package is only a module.
pub(crate) fn is_project_top(folder: &Folder) -> bool {
    !folder.is_package() && PROJECT_FILES.iter().any(|name| folder.has_file(name))
}
