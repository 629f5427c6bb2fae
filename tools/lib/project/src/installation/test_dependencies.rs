//! Finds where a project lists the packages that its tests need: the list that names pytest.

use crate::path::RepoPath;
use crate::settings::file::{SettingsFile, SettingsFiles, in_pyproject, toml_at, toml_strings};
use crate::tree::Tree;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum TestDependencies {
    /// A name under `[dependency-groups]`.
    Group(String),
    /// A name under `[tool.poetry.group]`.
    PoetryGroup(String),
    /// A name under `[project.optional-dependencies]`, or setuptools' `extras_require`.
    Extra(String),
    /// A requirements file, by its path from the root.
    File(String),
    /// The requirements themselves, from a list that only tox, Hatch or PDM can install.
    Requirements(Vec<String>),
}

/// A list that names pytest.
struct Candidate {
    /// What the project calls the list.
    name: String,
    list: TestDependencies,
}

pub(super) fn find(tree: &Tree<'_>, files: &SettingsFiles<'_, '_>) -> Option<TestDependencies> {
    let mut candidates = from_pyproject(files);
    candidates.extend(from_setup_cfg(files));
    candidates.extend(from_requirements_files(tree, files.folder));
    candidates.extend(from_tox(files));
    // Of equals, the first is kept.
    let best = candidates.into_iter().min_by_key(|candidate| {
        let is_copied = matches!(candidate.list, TestDependencies::Requirements(_));
        (is_copied, rank(&candidate.name))
    });
    Some(best?.list)
}

/// A list for tests is better than one for all development, and that than one for some other job.
fn rank(name: &str) -> u8 {
    match name.to_lowercase().as_str() {
        "test" | "tests" | "testing" => 0,
        name if name.contains("test") => 1,
        "dev" | "default" => 2,
        name if name.contains("dev") => 3,
        _ => 4,
    }
}

/// A plugin such as `pytest-asyncio` counts too, since it brings pytest along.
fn names_pytest(requirements: &[String]) -> bool {
    let is_pytest = |line: &String| line.trim().to_lowercase().starts_with("pytest");
    requirements.iter().any(is_pytest)
}

fn from_pyproject(files: &SettingsFiles<'_, '_>) -> Vec<Candidate> {
    let lists_under = |key: &str| match in_pyproject(files, key) {
        Some(toml::Value::Table(lists)) => lists,
        _ => toml::Table::new(),
    };
    let mut candidates = Vec::new();
    let mut offer = |name: String, requirements: Vec<String>, list: TestDependencies| {
        if names_pytest(&requirements) {
            candidates.push(Candidate { name, list });
        }
    };
    for (name, list) in lists_under("dependency-groups") {
        let group = TestDependencies::Group(name.clone());
        offer(name, toml_strings(Some(&list)), group);
    }
    for (name, list) in lists_under("project.optional-dependencies") {
        let extra = TestDependencies::Extra(name.clone());
        offer(name, toml_strings(Some(&list)), extra);
    }
    for (name, group) in lists_under("tool.poetry.group") {
        let listed = group.get("dependencies").and_then(toml::Value::as_table);
        let packages = listed.into_iter().flat_map(|it| it.keys().cloned());
        let group = TestDependencies::PoetryGroup(name.clone());
        offer(name, packages.collect(), group);
    }
    let packages = lists_under("tool.poetry.dev-dependencies");
    let group = TestDependencies::PoetryGroup("dev".into());
    offer("dev".into(), packages.keys().cloned().collect(), group);

    let mut copied = Vec::from_iter(lists_under("tool.pdm.dev-dependencies"));
    for (name, environment) in lists_under("tool.hatch.envs") {
        let list = toml_at(&environment, "dependencies").cloned();
        copied.extend(list.map(|list| (name, list)));
    }
    copied.extend(in_pyproject(files, "tool.uv.dev-dependencies").map(|it| ("dev".into(), it)));
    for (name, list) in copied {
        let requirements = toml_strings(Some(&list));
        offer(name, requirements.clone(), plain(requirements));
    }
    candidates
}

/// Leaves out what only the list's own tool understands: options, variables and tox's `py39: x`.
fn plain(mut requirements: Vec<String>) -> TestDependencies {
    requirements.retain(|it| !it.is_empty() && !it.starts_with('-') && !it.contains(['{', ':']));
    TestDependencies::Requirements(requirements)
}

fn lines(text: &str) -> Vec<String> {
    let without_comment = |line: &str| line.split('#').next().unwrap_or(line).trim().to_owned();
    text.lines().map(without_comment).collect()
}

fn from_setup_cfg(files: &SettingsFiles<'_, '_>) -> Vec<Candidate> {
    let file = files.get("setup.cfg");
    let Some(SettingsFile::Ini(ini)) = file.as_deref() else {
        return Vec::new();
    };
    let extras = ini.section("options.extras_require").into_iter().flatten();
    extras
        .filter(|(_, list)| names_pytest(&lines(list)))
        .map(|(name, _)| Candidate {
            name: name.clone(),
            list: TestDependencies::Extra(name.clone()),
        })
        .collect()
}

fn from_tox(files: &SettingsFiles<'_, '_>) -> Option<Candidate> {
    let file = files.get("tox.ini")?;
    let SettingsFile::Ini(ini) = file.as_ref() else {
        return None;
    };
    // This is the one place outside `setup.py` that names the extras which that declares.
    if let Some(extras) = ini.option("testenv", "extras") {
        let names = lines(&extras.replace(',', "\n"));
        let name = names.into_iter().find(|name| rank(name) <= 2);
        if let Some(name) = name.filter(|name| !name.contains(':')) {
            let list = TestDependencies::Extra(name.clone());
            return Some(Candidate { name, list });
        }
    }
    let requirements = lines(ini.option("testenv", "deps")?);
    names_pytest(&requirements).then(|| Candidate {
        name: "test".into(),
        list: plain(requirements),
    })
}

fn from_requirements_files(tree: &Tree<'_>, top: RepoPath<'_>) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for below in [".", "requirements", "tests", "test"] {
        let folder = top.join(below);
        let Some(listing) = tree.folder(RepoPath::new(&folder)) else {
            continue;
        };
        let mut names = Vec::from_iter(listing.file_names());
        names.sort_unstable();
        for name in names {
            let from_top = RepoPath::new(below).join(name);
            let path = top.join(&from_top);
            if from_top.contains("requirements")
                && name.ends_with(".txt")
                && let Ok(text) = tree.text(RepoPath::new(&path))
                && names_pytest(&lines(&text))
            {
                candidates.push(Candidate {
                    name: from_top,
                    list: TestDependencies::File(path),
                });
            }
        }
    }
    candidates
}
