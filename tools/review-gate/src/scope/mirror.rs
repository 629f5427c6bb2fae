//! Tests by name, for a project with no routing: `src/app/db/pool.py` has `tests/db/test_pool.py`.

use std::collections::BTreeSet;

use super::Contribution;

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

pub(super) fn contribution(path: &str, all_tests: &BTreeSet<String>) -> Contribution {
    let gap = Some(("no_mirror", "no test is named after it".into()));
    Contribution {
        targets: if all_tests.contains(path) {
            Vec::new()
        } else {
            tests_of(path, all_tests)
        },
        gap,
        ..Contribution::default()
    }
}

fn tests_of(path: &str, all_tests: &BTreeSet<String>) -> Vec<String> {
    if let Some(folder) = path
        .strip_suffix("conftest.py")
        .filter(|it| it.is_empty() || it.ends_with('/'))
    {
        return all_tests
            .iter()
            .filter(|test| test.starts_with(folder) && test.ends_with(".py"))
            .cloned()
            .collect();
    }
    let extension = &path[path.rfind('.').unwrap_or_default()..];
    let source = words(path);
    let Some((name, folders)) = source.split_last() else {
        return Vec::new();
    };
    let tests: Vec<_> = all_tests
        .iter()
        .filter(|test| {
            test.ends_with(extension) && source.iter().rev().take(2).any(|word| test.contains(word))
        })
        .map(|test| (test, words(test)))
        .collect();
    let mirrors = |test: &[&str]| test.iter().all(|word| source.contains(word));
    let pick = |keep: &dyn Fn(&[&str]) -> bool| {
        Some(
            tests
                .iter()
                .filter(|(_, words)| keep(words))
                .map(|(test, _)| (*test).clone())
                .collect::<Vec<_>>(),
        )
        .filter(|it| !it.is_empty())
    };
    // Its own name in the same place; then anywhere; then whatever tests its folder.
    let in_place = |test: &[&str]| {
        test.iter()
            .position(|word| word == name)
            .is_some_and(|at| mirrors(&test[..at]))
    };
    let of_folder = |test: &[&str]| {
        folders.len() > 1
            && test
                .iter()
                .rev()
                .take(2)
                .any(|word| Some(word) == folders.last())
    };
    pick(&in_place)
        .or_else(|| pick(&|test| test.last() == Some(name)))
        .or_else(|| pick(&of_folder))
        .unwrap_or_default()
}

/// The parts of a path that say what it is about.
fn words(path: &str) -> Vec<&str> {
    let parts = path
        .split('/')
        .map(|part| part.split('.').next().unwrap_or(part));
    let telling = parts.filter(|part| !NEUTRAL_FOLDERS.contains(part) && *part != "__init__");
    telling
        .map(|part| {
            part.trim_start_matches("test_")
                .trim_end_matches("_test")
                .trim_matches('_')
        })
        .collect()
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
            assert_eq!(tests_of(source, &all).join(" "), want, "{source}");
        }
    }
}
