//! How a project gets ready for its tests on a fresh machine, as far as its own files say.

mod python_version;
mod test_dependencies;
mod tox;

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use serde::Serialize;

use crate::path::RepoPath;
use crate::project::Project;
use crate::role::Role;
use crate::settings::file::{SettingsFile, SettingsFiles, in_pyproject};
use crate::settings::is_project_top;
use crate::tree::Tree;
pub use python_version::can_record;
pub use test_dependencies::TestDependencies;
pub use tox::{Matrix, MatrixEntry};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Installer {
    Pip,
    Uv,
    Poetry,
}

#[derive(Debug)]
pub struct Installation {
    pub installer: Installer,
    /// A version such as `3.12` or `3.11.9`. It is `None` if the project allows none that can record.
    pub python: Option<String>,
    /// The root comes first, whether or not it is a package.
    pub components: Vec<Component>,
    /// The outermost folders that hold tests.
    pub test_folders: Vec<String>,
    pub has_submodules: bool,
}

/// The root, or a folder below it that is a Python project of its own.
#[derive(Debug)]
pub struct Component {
    /// This is empty for the root.
    pub folder: String,
    /// Whether an installer can build it. An application often only lists requirements.
    pub is_package: bool,
    pub has_requirements_txt: bool,
    pub test_dependencies: Option<TestDependencies>,
}

impl Installation {
    /// `files` are all the files of the project.
    pub fn of(project: &Project<'_>, files: &[String]) -> Result<Self> {
        let tree = project.tree();
        let mut tops = BTreeSet::from([RepoPath::ROOT.as_str()]);
        let mut test_folders = BTreeSet::new();
        for path in files.iter().map(|file| RepoPath::new(file)) {
            if path.extension() != "py" {
                continue;
            }
            match project.role(path) {
                Role::Source => tops.extend(top_of(path, tree).map(RepoPath::as_str)),
                Role::Test => test_folders.extend([path.parent().as_str()]),
                _ => {}
            }
        }

        for top in tops.iter().map(|top| RepoPath::new(top)) {
            let file = SettingsFiles::new(tree, top).get("pyproject.toml");
            if let Some(SettingsFile::Malformed { problem, .. }) = file.as_deref() {
                bail!(
                    "mend {}, which does not parse: {problem}",
                    top.join("pyproject.toml")
                );
            }
        }

        let root = SettingsFiles::new(tree, RepoPath::ROOT);
        let pinned = tree.text(RepoPath::new(".python-version")).ok();
        let allowed: Vec<String> = tops
            .iter()
            .filter_map(|top| allowed_pythons(&SettingsFiles::new(tree, RepoPath::new(top))))
            .collect();
        let components = tops
            .iter()
            .map(|top| Component::at(RepoPath::new(top), tree));
        Ok(Self {
            installer: installer(tree, &root),
            python: python_version::choose(pinned.as_deref(), &allowed),
            components: components.collect(),
            test_folders: outermost(&test_folders),
            has_submodules: tree.has_file(RepoPath::new(".gitmodules")),
        })
    }

    /// The environments that tox's settings in `folder` list.
    pub fn tox_matrix(project: &Project<'_>, folder: RepoPath<'_>) -> Matrix {
        tox::matrix(&SettingsFiles::new(project.tree(), folder))
    }
}

impl Component {
    fn at(folder: RepoPath<'_>, tree: &Tree<'_>) -> Self {
        let files = SettingsFiles::new(tree, folder);
        let has = |name: &str| tree.has_file(RepoPath::new(&folder.join(name)));
        // Many a `pyproject.toml` holds only the settings of tools.
        let declares_package = ["project", "build-system", "tool.poetry"]
            .iter()
            .any(|key| in_pyproject(&files, key).is_some());
        Self {
            folder: folder.as_str().to_owned(),
            is_package: declares_package || has("setup.py"),
            has_requirements_txt: has("requirements.txt"),
            test_dependencies: test_dependencies::find(tree, &files),
        }
    }
}

/// The innermost project below the root that holds the file.
fn top_of<'p>(path: RepoPath<'p>, tree: &Tree<'_>) -> Option<RepoPath<'p>> {
    let mut innermost_first = path.folders().rev();
    innermost_first.find(|folder| tree.folder(*folder).is_some_and(is_project_top))
}

fn outermost(folders: &BTreeSet<&str>) -> Vec<String> {
    let is_outermost = |folder: RepoPath<'_>| {
        let mut above = folder.folders();
        !above.any(|outer| folders.contains(outer.as_str()))
    };
    let folders = folders.iter().map(|folder| RepoPath::new(folder));
    folders
        .filter(|folder| is_outermost(*folder))
        .map(|folder| folder.to_string())
        .collect()
}

/// A lock file shows which tool the team uses. Poetry's own tables are read by nothing else.
fn installer(tree: &Tree<'_>, root: &SettingsFiles<'_, '_>) -> Installer {
    if tree.has_file(RepoPath::new("uv.lock")) {
        return Installer::Uv;
    }
    let has_poetry_tables = ["tool.poetry.dependencies", "tool.poetry.group"]
        .iter()
        .any(|key| in_pyproject(root, key).is_some());
    if has_poetry_tables || tree.has_file(RepoPath::new("poetry.lock")) {
        return Installer::Poetry;
    }
    Installer::Pip
}

/// The project's constraint on Python, such as `>=3.10`.
fn allowed_pythons(files: &SettingsFiles<'_, '_>) -> Option<String> {
    for key in ["tool.poetry.dependencies.python", "project.requires-python"] {
        if let Some(toml::Value::String(constraint)) = in_pyproject(files, key) {
            return Some(constraint);
        }
    }
    match files.get("setup.cfg")?.as_ref() {
        SettingsFile::Ini(ini) => ini.option("options", "python_requires").map(String::from),
        _ => None,
    }
}
