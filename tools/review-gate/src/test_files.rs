//! Which files a runner collects, and which file a result came from.

use std::path::Path;

use anyhow::Result;
use configparser::ini::Ini;
use gw_files::globs::{self, GlobSet};
use gw_junit::{Case, Status};

const PYTEST: [&str; 2] = ["test_*.py", "*_test.py"];
const OTHER_RUNNERS: [&str; 2] = [
    "*.test.{js,jsx,mjs,cjs,ts,tsx}",
    "*.spec.{js,jsx,mjs,cjs,ts,tsx}",
];

pub fn matcher(root: &Path, configured: Option<&[String]>, runs_pytest: bool) -> Result<GlobSet> {
    let mut patterns = configured
        .map(<[String]>::to_vec)
        .or_else(|| python_files(root))
        .unwrap_or_else(|| PYTEST.map(String::from).into());
    patterns.extend(
        OTHER_RUNNERS
            .map(String::from)
            .into_iter()
            .filter(|_| configured.is_none() && !runs_pytest),
    );
    globs::compile(
        &patterns
            .iter()
            .map(|pattern| format!("**/{}", pattern.trim_start_matches("**/")))
            .collect::<Vec<_>>(),
    )
}

/// pytest's own setting. A file that cannot be read is pytest's to complain of.
fn python_files(root: &Path) -> Option<Vec<String>> {
    let text = |name: &str| {
        gw_files::input::text(&root.join(name))
            .ok()
            .filter(|text| text.contains("python_files"))
    };
    let words = |text: &str| text.split_whitespace().map(String::from).collect();
    let from_ini = |name, section| {
        let mut ini = Ini::new();
        ini.set_multiline(true);
        ini.read(text(name)?).ok()?;
        Some(words(&ini.get(section, "python_files")?))
    };
    let from_toml = || {
        let file: toml::Table = text("pyproject.toml")?.parse().ok()?;
        let pytest = file.get("tool")?.get("pytest")?;
        let value = pytest
            .get("ini_options")
            .unwrap_or(pytest)
            .get("python_files")?;
        value.as_str().map(words).or_else(|| {
            value
                .as_array()?
                .iter()
                .map(|it| it.as_str().map(String::from))
                .collect()
        })
    };
    from_ini("pytest.ini", "pytest")
        .or_else(from_toml)
        .or_else(|| from_ini("tox.ini", "pytest"))
        .or_else(|| from_ini("setup.cfg", "tool:pytest"))
}

/// pytest spells the file into the id. Its `file` attribute is second best: for an inherited test, it is the parent's.
pub fn file_of(case: &Case, root: &Path) -> Option<String> {
    let dotted = case.id.split('[').next().unwrap_or_default();
    let modules = dotted
        .match_indices('.')
        .map(|(dot, _)| &dotted[..dot])
        .chain([dotted])
        .rev();
    let mut candidates = modules
        .map(|module| module.replace('.', "/") + ".py")
        .chain(case.file.clone());
    candidates.find(|file| Path::new(file).is_relative() && root.join(file).is_file())
}

/// pytest reports a file that it skips whole as one case, named after the module.
pub fn skipped_file(case: &Case, root: &Path) -> Option<String> {
    (case.status == Status::Skipped)
        .then(|| case.id.replace('.', "/") + ".py")
        .filter(|file| root.join(file).is_file())
}

/// Whether `target`, a file or a folder, holds the file `path`.
pub fn covers(target: &str, path: &str) -> bool {
    path.strip_prefix(target.trim_end_matches('/'))
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The same question for a test's id, which is all there is of a file that is gone.
pub fn holds_test(target: &str, case: &Case) -> bool {
    let dotted = target
        .trim_end_matches('/')
        .trim_end_matches(".py")
        .replace('/', ".");
    case.id
        .strip_prefix(&dotted)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        || case.file.as_ref().is_some_and(|file| covers(target, file))
}
