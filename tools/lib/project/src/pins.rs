//! Whether an edit of a build input changes which packages are installed.

use crate::names;
use crate::path::RepoPath;
use crate::settings::file::toml_at;

/// Build inputs that only steer a build or a test run, and install nothing.
const PIN_NOTHING: &[&str] = &[
    "manifest.in",
    "pytest.ini",
    ".pytest.ini",
    "pytest.toml",
    ".pytest.toml",
    ".coveragerc",
    ".coveragerc.toml",
    "makefile",
    "justfile",
    "cmakelists.txt",
    "meson.build",
];

/// The keys of `pyproject.toml` that say what to install. Its other keys configure tools.
const PYPROJECT_KEYS: &[&str] = &[
    "project.dependencies",
    "project.optional-dependencies",
    "project.requires-python",
    "project.entry-points",
    "dependency-groups",
    "build-system",
    "tool.poetry.dependencies",
    "tool.poetry.dev-dependencies",
    "tool.poetry.group",
    "tool.hatch.envs",
    "tool.pdm",
    "tool.pixi",
    "tool.uv",
];

/// The two texts are the file's versions, and one that does not exist is empty. In doubt it says
/// that the packages change.
pub fn changes_packages(path: RepoPath<'_>, old: &str, new: &str) -> bool {
    let name = path.name().to_lowercase();
    let may_pin = names::is_build_input(path) || name == "setup.py";
    if !may_pin || PIN_NOTHING.contains(&name.as_str()) {
        return false;
    }
    if name == "pyproject.toml"
        && let Ok(old) = toml::from_str::<toml::Value>(old)
        && let Ok(new) = toml::from_str::<toml::Value>(new)
    {
        return PYPROJECT_KEYS
            .iter()
            .any(|key| toml_at(&old, key) != toml_at(&new, key));
    }
    significant_lines(old).ne(significant_lines(new))
}

fn significant_lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = gw_files::input::text_without_bom(text)
        .lines()
        .map(str::trim);
    lines.filter(|line| !line.is_empty() && !line.starts_with('#'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_edit_of_what_is_installed_counts() {
        let project = "[project]\ndependencies = ['a==1']\n";
        for (path, old, new, changes) in [
            ("requirements.txt", "a==1\n", "a==2\n", true),
            ("requirements.txt", "a==1\n", "# Why.\r\na==1\r\n", false),
            ("uv.lock", "", "version = 1\n", true),
            ("pyproject.toml", project, &project.replace('1', "2"), true),
            (
                "pyproject.toml",
                project,
                &format!("{project}[tool.ruff]\nfix = true"),
                false,
            ),
            ("pyproject.toml", project, "not TOML", true),
            ("pytest.ini", "", "[pytest]\n", false),
            ("noxfile.py", "", "import nox\n", false),
        ] {
            assert_eq!(
                changes_packages(RepoPath::new(path), old, new),
                changes,
                "{path}: {new}"
            );
        }
    }
}
