//! Guesses a file's tests from names: `src/app/db/pool.py` has `tests/db/test_pool.py`.
//!
//! A name does not show which tests use a file, so this runs only when the user asks for it.

use std::collections::BTreeSet;

use gw_project::RepoPath;

/// Folders whose names say nothing about what is tested.
const NEUTRAL_FOLDERS: [&str; 8] = [
    "src",
    "tests",
    "test",
    "testing",
    "__tests__",
    "unit",
    "integration",
    "functional",
];

/// How closely a test's path resembles a source file's, closest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Resemblance {
    SameNameAndPlace,
    SameName,
    NamedAfterFolder,
}

pub fn tests_of(path: RepoPath<'_>, all_tests: &BTreeSet<String>) -> Vec<String> {
    if path.name() == "conftest.py" {
        let is_below =
            |test: &&String| test.ends_with(".py") && RepoPath::new(test).is_within(path.parent());
        return all_tests.iter().filter(is_below).cloned().collect();
    }
    let source = words(path.as_str());
    let mut candidates = Vec::new();
    for test in all_tests {
        // The search for text is much cheaper than splitting every test's path into words.
        let may_resemble = source.iter().rev().take(2).any(|word| test.contains(word));
        if may_resemble
            && RepoPath::new(test).extension() == path.extension()
            && let Some(resemblance) = resemblance(&source, &words(test))
        {
            candidates.push((resemblance, test));
        }
    }
    let closest = candidates.iter().map(|(resemblance, _)| *resemblance).min();
    candidates.retain(|(resemblance, _)| Some(*resemblance) == closest);
    candidates
        .into_iter()
        .map(|(_, test)| test.clone())
        .collect()
}

fn resemblance(source: &[&str], test: &[&str]) -> Option<Resemblance> {
    let (name, folders) = source.split_last()?;
    if let Some(position) = test.iter().position(|word| word == name)
        && test[..position].iter().all(|word| source.contains(word))
    {
        return Some(Resemblance::SameNameAndPlace);
    }
    if test.last() == Some(name) {
        return Some(Resemblance::SameName);
    }
    // The first folder is the whole package, which every test is for.
    if let [_package, .., folder] = folders
        && test.iter().rev().take(2).any(|word| word == folder)
    {
        return Some(Resemblance::NamedAfterFolder);
    }
    None
}

/// The parts of a path that say what it is about.
fn words(path: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for part in path.split('/') {
        let stem = part.split('.').next().unwrap_or(part);
        if !NEUTRAL_FOLDERS.contains(&stem) && stem != "__init__" {
            words.push(
                stem.trim_start_matches("test_")
                    .trim_end_matches("_test")
                    .trim_matches('_'),
            );
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_closest_namesakes_are_chosen() {
        let all = [
            "tests/db/test_pool.py",
            "tests/web/test_pool.py",
            "tests/db/test_misc.py",
            "tests/test_cli/test_a.py",
            "app/core_test.py",
        ];
        let all = all.map(String::from).into();
        for (source, want) in [
            ("src/app/db/pool.py", "tests/db/test_pool.py"),
            (
                "src/app/net/pool.py",
                "tests/db/test_pool.py tests/web/test_pool.py",
            ),
            (
                "src/app/db/other.py",
                "tests/db/test_misc.py tests/db/test_pool.py",
            ),
            ("src/app/cli/__init__.py", "tests/test_cli/test_a.py"),
            ("app/_core.py", "app/core_test.py"),
            (
                "tests/db/conftest.py",
                "tests/db/test_misc.py tests/db/test_pool.py",
            ),
            ("src/app/lonely.py", ""),
            ("docs/pool.md", ""),
        ] {
            assert_eq!(
                tests_of(RepoPath::new(source), &all).join(" "),
                want,
                "{source}"
            );
        }
    }
}
