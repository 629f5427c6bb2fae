//! What it means that no report lists a file: either nobody measures it, or nothing ran it.

use std::collections::HashSet;

use crate::coverage_config::CoverageConfig;
use crate::evidence::Evidence;
use crate::locate::{Checkout, Located};
use crate::verdict::Cause;

const TEST_FOLDERS: &[&str] = &[
    "tests",
    "test",
    "__tests__",
    "__mocks__",
    "testdata",
    "unit_tests",
    "integration_tests",
];
const TOP_TEST_FOLDERS: &[&str] = &["testing", "e2e", "features", "spec"];
const SCRIPT_FOLDERS: &[&str] = &[
    "scripts",
    "script",
    "bin",
    "tools",
    "ci",
    "doc",
    "docs",
    "examples",
    "example",
    "samples",
    "bench",
    "benchmarks",
];
const SCRIPT_NAMES: &[&str] = &[
    "setup.py",
    "noxfile.py",
    "toxfile.py",
    "manage.py",
    "fabfile.py",
    "hatch_build.py",
];

/// A folder in which files of one kind are measured.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Tree<'a> {
    /// Ends in `/`, unless it is the root.
    folder: &'a str,
    extension: &'a str,
    basis: Basis,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Basis {
    /// A report names it as a source.
    Declared,
    /// A report lists a file in it.
    Inferred,
    /// A report lists a package in it, so other packages there count.
    Packages,
}

pub fn trees<'a>(located: &Located<'a>, checkout: &Checkout<'a>) -> HashSet<Tree<'a>> {
    let places: HashSet<_> = located
        .files
        .iter()
        .flatten()
        .map(|file| (parent(file), extension(file)))
        .collect();
    let mut trees = HashSet::new();
    for (folder, extension) in places {
        let mut add = |folder, basis| {
            trees.insert(Tree {
                folder,
                extension,
                basis,
            })
        };
        if let Some(source) = located
            .sources
            .iter()
            .filter(|it| !it.is_empty() && folder.starts_with(*it))
            .max()
        {
            add(source, Basis::Declared);
        } else if let Some(source) =
            folders(folder).find(|it| matches!(it.rsplit('/').nth(1), Some("src" | "lib")))
        {
            add(source, Basis::Inferred);
        } else if let Some(package) = folders(folder).find(|it| is_package(it, checkout)) {
            add(package, Basis::Inferred);
            if unmeasured_by_custom(&format!("{package}_")).is_none() {
                add(parent(package.trim_end_matches('/')), Basis::Packages);
            }
        } else {
            add(folders(folder).next().unwrap_or_default(), Basis::Inferred);
        }
    }
    trees
}

/// Why `path` need not be in a report. `None` if it must.
pub fn excuse(
    path: &str,
    evidence: &Evidence<'_>,
    config: &CoverageConfig,
    checkout: &Checkout<'_>,
) -> Option<Cause> {
    let is_python = extension(path) == "py";
    if !is_python
        && evidence
            .trees
            .iter()
            .all(|tree| tree.extension != extension(path))
    {
        return Some(Cause::NotSource);
    }
    if is_python && config.omits(path) {
        return Some(Cause::Omitted);
    }
    let holding: Vec<_> = evidence
        .trees
        .iter()
        .filter(|it| it.extension == extension(path) && path.starts_with(it.folder))
        .collect();
    let in_named_source = config.names_as_source(path).filter(|_| is_python);
    match unmeasured_by_custom(path) {
        // Someone measures this very folder, so to them it is no mere script.
        Some(Cause::Script) if holding.iter().any(|tree| !tree.folder.is_empty()) => {}
        Some(cause) => return Some(cause),
        None => {}
    }
    let holds = |tree: &&Tree<'_>| match tree.basis {
        Basis::Declared => true,
        _ if in_named_source == Some(false) => false,
        Basis::Inferred => true,
        Basis::Packages => folders(path)
            .find(|it| it.len() > tree.folder.len())
            .is_some_and(|it| is_package(it, checkout)),
    };
    if holding.iter().any(holds)
        || in_named_source == Some(true)
        || (is_python && !evidence.strangers.is_empty())
    {
        return None;
    }
    Some(Cause::OutsideMeasuredTree)
}

fn unmeasured_by_custom(path: &str) -> Option<Cause> {
    let (folder, name) = path.split_at(parent(path).len());
    let top = folder.split('/').next().unwrap_or_default();
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let is_test = folder.split('/').any(|part| TEST_FOLDERS.contains(&part))
        || TOP_TEST_FOLDERS.contains(&top)
        || matches!(stem, "conftest" | "tests")
        || stem.starts_with("test_")
        || ["_test", ".test", ".spec"]
            .iter()
            .any(|end| stem.ends_with(end));
    if is_test {
        Some(Cause::Test)
    } else if SCRIPT_FOLDERS.contains(&top) || top.starts_with('.') || SCRIPT_NAMES.contains(&path)
    {
        Some(Cause::Script)
    } else {
        // Declarations hold nothing to run, so reports leave them out.
        (name.ends_with(".d.ts") || matches!(extension(name), "h" | "hpp"))
            .then_some(Cause::NotSource)
    }
}

fn is_package(folder: &str, checkout: &Checkout<'_>) -> bool {
    checkout.has(&format!("{folder}__init__.py"))
}

/// `a/` and `a/b/` for `a/b/c`.
fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(slash, _)| &path[..=slash])
}

fn parent(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |slash| slash + 1)]
}

fn extension(path: &str) -> &str {
    path[parent(path).len()..]
        .rsplit_once('.')
        .map_or("", |(_, extension)| extension)
}
