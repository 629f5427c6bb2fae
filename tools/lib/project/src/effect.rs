//! How a build input can affect a run of the tests, for those that need not affect all of it.

use std::collections::BTreeSet;
use std::fmt::Debug;

use crate::names;
use crate::path::RepoPath;
use crate::settings::file::{SettingsFile, toml_at};
use crate::settings::ini::Ini;

/// These lock or choose Python's packages, or Python itself, and nothing else.
const PACKAGE_LISTS: &[&str] = &[
    ".python-version",
    "pdm.lock",
    "pipfile",
    "pipfile.lock",
    "poetry.lock",
    "runtime.txt",
    "uv.lock",
    "uv.toml",
];

/// These steer other tools than pytest and Python's installers. They act only if something runs that tool.
const OF_OTHER_TOOLS: &[&str] = &[
    ".coveragerc",
    ".coveragerc.toml",
    "gemfile",
    "gemfile.lock",
    "justfile",
    "makefile",
    "noxfile.py",
    "package-lock.json",
    "package.json",
    "pnpm-lock.yaml",
    "tox.toml",
    "toxfile.py",
    "yarn.lock",
];

/// In a table of `pyproject.toml`, these keys only list packages.
const LISTS_OF_PACKAGES: &[&str] = &[
    "dependencies",
    "dev-dependencies",
    "envs",
    "group",
    "optional-dependencies",
];

/// These keys go into the project's metadata, and change nothing else about its install. Which Python
/// it requires shows in the interpreter. The version is not here, since an installer or a build acts on it.
const DESCRIBING_KEYS: &[&str] = &[
    "author",
    "author_email",
    "authors",
    "classifiers",
    "description",
    "documentation",
    "homepage",
    "keywords",
    "license",
    "license-files",
    "license_files",
    "long_description",
    "long_description_content_type",
    "maintainer",
    "maintainer_email",
    "maintainers",
    "project_urls",
    "readme",
    "repository",
    "requires-python",
    "url",
    "urls",
];
const DESCRIBING_TABLES: &[&str] = &["metadata", "project", "tool.poetry"];

/// Docker finds these by name, and Cloud Build does not say when it is running. Each starts a file's name.
const MACHINE_FILES: &[&str] = &[
    "cloudbuild.",
    "compose.",
    "containerfile",
    "docker-compose",
    "dockerfile",
];

/// For each other CI than GitHub's, how the name of its definition or of that one's folder starts, and
/// a variable that it sets in every job.
const OTHER_CIS: &[(&str, &str)] = &[
    (".buildkite", "BUILDKITE"),
    (".circleci", "CIRCLECI"),
    (".drone.", "DRONE"),
    (".gitlab", "GITLAB_CI"),
    (".travis.", "TRAVIS"),
    (".woodpecker", "CI_SYSTEM_NAME"),
    ("azure-pipelines", "TF_BUILD"),
    ("bitbucket-pipelines", "BITBUCKET_BUILD_NUMBER"),
    ("buildspec.", "CODEBUILD_BUILD_ID"),
    ("jenkinsfile", "BUILD_TAG"),
];

/// Whether all that the file does shows in which interpreter and packages are installed.
pub fn is_package_list(path: RepoPath<'_>) -> bool {
    let name = path.name().to_lowercase();
    let is_for_pip = path.has_extension(&["txt", "in", "pip"])
        && names::is_build_input(path)
        && !matches!(name.as_str(), "cmakelists.txt" | "manifest.in");
    is_for_pip || PACKAGE_LISTS.contains(&name.as_str()) || name.starts_with("pylock.")
}

/// Whether the file steers neither pytest nor the project's install, but a tool such as make or npm.
pub fn is_of_other_tool(path: RepoPath<'_>) -> bool {
    OF_OTHER_TOOLS.contains(&path.name().to_lowercase().as_str())
}

/// Whether the file may set the machine up although no CI definition names it.
pub fn is_machine_file(path: RepoPath<'_>) -> bool {
    let name = path.name().to_lowercase();
    !name.ends_with(".py")
        && (name == ".env" || MACHINE_FILES.iter().any(|start| name.starts_with(start)))
}

/// If the file defines jobs of another CI than GitHub's, this gives a variable that is set in those.
pub fn variable_of_other_ci(path: RepoPath<'_>) -> Option<&'static str> {
    let top = path.as_str().split('/').next().unwrap_or_default();
    let names = [top.to_lowercase(), path.name().to_lowercase()];
    let (_, variable) = OTHER_CIS
        .iter()
        .find(|(start, _)| names.iter().any(|name| name.starts_with(start)))?;
    (!path.has_extension(&["py"])).then_some(variable)
}

/// Whether many tools keep their settings in this file, pytest among them.
pub fn is_shared_settings(path: RepoPath<'_>) -> bool {
    matches!(path.name(), "pyproject.toml" | "setup.cfg" | "tox.ini")
}

/// The parts of a shared settings file that can matter to the tests, each spelled out in sorted lines.
/// Two versions of a file that have the same here differ only for other tools.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct SettingsForTests {
    /// What steers pytest, or says how the project itself is installed.
    pub steering: BTreeSet<String>,
    /// What only describes the project, such as its authors.
    pub description: BTreeSet<String>,
}

impl SettingsForTests {
    pub fn of(path: RepoPath<'_>, text: &str) -> Self {
        let without_mark = gw_files::input::text_without_bom(text);
        match SettingsFile::parse(path.name(), Ok(without_mark.to_owned())) {
            SettingsFile::Toml(document) => of_pyproject(&document),
            SettingsFile::Ini(ini) => of_setup_cfg(&ini),
            SettingsFile::Malformed { text, .. } => Self {
                steering: [text].into(),
                ..Self::default()
            },
        }
    }

    fn add(&mut self, table: &str, key: &str, value: &dyn Debug) {
        let line = format!("{table}.{key} = {value:?}");
        if DESCRIBING_TABLES.contains(&table) && DESCRIBING_KEYS.contains(&key) {
            self.description.insert(line);
        } else {
            self.steering.insert(line);
        }
    }
}

fn of_pyproject(document: &toml::Value) -> SettingsForTests {
    let backend = toml_at(document, "build-system.build-backend").and_then(toml::Value::as_str);
    let backend = backend.unwrap_or("setuptools");
    let mut tables = vec!["build-system".to_owned(), "project".to_owned()];
    let tools = toml_at(document, "tool").and_then(toml::Value::as_table);
    for tool in tools.into_iter().flat_map(|tools| tools.keys()) {
        // A backend's table has the start of its name, as `hatch` has for `hatchling.build`.
        if backend.starts_with(tool.as_str()) || tool.starts_with("pytest") {
            tables.push(format!("tool.{tool}"));
        }
    }
    let mut settings = SettingsForTests::default();
    for name in tables {
        let table = toml_at(document, &name).and_then(toml::Value::as_table);
        settings.steering.extend(table.map(|_| name.clone()));
        for (key, value) in table.into_iter().flatten() {
            if !LISTS_OF_PACKAGES.contains(&key.as_str()) {
                settings.add(&name, key, value);
            }
        }
    }
    settings
}

fn of_setup_cfg(ini: &Ini) -> SettingsForTests {
    let mut settings = SettingsForTests::default();
    for (name, section) in ini.sections() {
        if name.contains("pytest") || name == "metadata" || name.starts_with("options") {
            settings.steering.insert(name.clone());
            for (key, value) in section.iter() {
                settings.add(name, key, value);
            }
        }
    }
    settings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_settings_of_pytest_and_of_the_install_count() {
        let pyproject =
            "[build-system]\nbuild-backend = 'hatchling.build'\n[project]\nname = 'shop'\n";
        for (path, old, added, counts) in [
            (
                "pyproject.toml",
                pyproject,
                "[tool.ruff]\nfix = true",
                false,
            ),
            (
                "pyproject.toml",
                pyproject,
                "dependencies = ['a']\r\n# Why.",
                false,
            ),
            (
                "pyproject.toml",
                pyproject,
                "[tool.hatch.build]\na = 1",
                true,
            ),
            (
                "pyproject.toml",
                pyproject,
                "[project.scripts]\na = 'b:c'",
                true,
            ),
            (
                "pyproject.toml",
                pyproject,
                "[tool.pytest.ini_options]",
                true,
            ),
            ("pyproject.toml", pyproject, "description = 'A shop'", false),
            ("pyproject.toml", pyproject, "version = '2.0'", true),
            ("pyproject.toml", pyproject, "not TOML", true),
            (
                "setup.cfg",
                "[metadata]\nname = shop\n",
                "[flake8]\na = 1",
                false,
            ),
            ("setup.cfg", "[tool:pytest]\n", "xfail_strict = true", true),
        ] {
            let [old, new] = [old.to_owned(), format!("\u{feff}{old}{added}")]
                .map(|text| SettingsForTests::of(RepoPath::new(path), &text).steering);
            assert_eq!(old != new, counts, "{added}");
        }
    }

    #[test]
    fn a_list_that_can_install_more_than_python_packages_is_no_package_list() {
        for (path, is_list) in [
            ("requirements/docs.txt", true),
            ("backend/uv.lock", true),
            ("environment.yml", false),
            ("Cargo.lock", false),
            ("CMakeLists.txt", false),
        ] {
            assert_eq!(is_package_list(RepoPath::new(path)), is_list, "{path}");
        }
    }
}
