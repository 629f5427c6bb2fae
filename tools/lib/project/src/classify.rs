//! The rules that give a file its role, in the order in which they apply.

use crate::location::{Location, SideFolder};
use crate::names;
use crate::path::RepoPath;
use crate::role::{Basis, Classification, Role};
use crate::tree::Tree;

/// The roles that a name settles wherever the file lies, so that no folder need be read for them.
pub(crate) fn by_name_alone(path: RepoPath<'_>) -> Option<Classification> {
    // Most files are Python, and no build input is known by such a name alone.
    if !path.as_str().ends_with(".py") && names::is_build_input(path) {
        return Some(Classification::new(Role::BuildInput, Basis::Name));
    }
    if names::is_ci(path) {
        return Some(Classification::new(Role::Ci, Basis::Name));
    }
    None
}

pub(crate) fn by_location(
    path: RepoPath<'_>,
    location: &Location<'_>,
    tree: &Tree<'_>,
) -> Classification {
    let is_at_top = path.parent() == location.project_top;
    if names::is_build_script(path.name()) && (is_at_top || !tree.is_package(path.parent())) {
        return Classification::new(Role::BuildInput, Basis::Name);
    }
    if let Some(classification) = among_tests(path, location, tree) {
        return classification;
    }
    if is_at_top && names::is_top_script(path.name()) {
        return Classification::new(Role::Other, Basis::Script);
    }
    if let Some(basis) = location.in_source {
        let is_example = location.side_folder == Some(SideFolder::Examples);
        if is_example && basis != Basis::DeclaredSource {
            return Classification::new(Role::Other, Basis::Script);
        }
        return Classification::new(Role::Source, basis);
    }
    outside_source_and_tests(path, location, tree)
}

/// Returns `None` for a file that is neither a test nor there for the sake of tests.
fn among_tests(
    path: RepoPath<'_>,
    location: &Location<'_>,
    tree: &Tree<'_>,
) -> Option<Classification> {
    if path.name() == "conftest.py" {
        return Some(Classification::new(Role::TestSupport, Basis::Name));
    }
    let is_collected = location.pytest().any(|pytest| pytest.collects(path));
    if is_collected && !is_module_without_tests(path, location, tree) {
        return Some(Classification::new(Role::Test, Basis::CollectedByPytest));
    }
    if names::is_foreign_test(path) {
        return Some(Classification::new(Role::Test, Basis::Name));
    }
    if location.in_test_folder {
        // Teams keep slow suites outside `testpaths`, and name them when they want them run.
        let is_test = location.pytest().any(|pytest| pytest.has_test_name(path))
            && !location.pytest().any(|pytest| pytest.skips(path));
        let role = if is_test {
            Role::Test
        } else {
            Role::TestSupport
        };
        return Some(Classification::new(role, Basis::InTestFolder));
    }
    // Django's own runner collects an app's `tests.py`, and by default pytest does not.
    if path.name() == "tests.py" {
        return Some(Classification::new(Role::TestSupport, Basis::Name));
    }
    None
}

/// pytest imports a product module such as `speed_test.py`, and finds nothing in it to run.
fn is_module_without_tests(path: RepoPath<'_>, location: &Location<'_>, tree: &Tree<'_>) -> bool {
    if location.in_source.is_none() || location.in_test_folder || path.extension() != "py" {
        return false;
    }
    match tree.text(path) {
        Ok(module) => !location
            .pytest()
            .any(|pytest| pytest.defines_tests(&module)),
        // A file that is gone, or too large to read, is left to its name.
        Err(_) => false,
    }
}

fn outside_source_and_tests(
    path: RepoPath<'_>,
    location: &Location<'_>,
    tree: &Tree<'_>,
) -> Classification {
    // `testpaths` can also name a folder in which loose modules lie beside their tests. Its Python
    // is there for the tests only if the product is known to be somewhere else.
    let in_testpaths = location.pytest().any(|pytest| pytest.points_at(path));
    if in_testpaths && (!path.is_python() || has_known_source(location, tree)) {
        return Classification::new(Role::TestSupport, Basis::InTestPaths);
    }
    if names::is_document_name(path) {
        if is_in_namespace_package(path, location, tree) && !names::is_readme(path) {
            return Classification::new(Role::Source, Basis::AmongModules);
        }
        return Classification::new(Role::Document, Basis::Name);
    }
    if location.side_folder.is_some() {
        return Classification::new(Role::Other, Basis::Script);
    }
    if path.is_python() {
        return Classification::new(Role::Source, Basis::Name);
    }
    if is_in_namespace_package(path, location, tree) {
        return Classification::new(Role::Source, Basis::AmongModules);
    }
    Classification::new(Role::Other, Basis::Unknown)
}

fn has_known_source(location: &Location<'_>, tree: &Tree<'_>) -> bool {
    let mut declared = location.settings.iter().flat_map(|folder| &folder.sources);
    tree.has(RepoPath::new(&location.project_top.join("src")))
        || declared.any(|source| tree.has(RepoPath::new(source)))
}

/// Whether a folder between the project's top and the file holds modules. Python imports such a
/// folder without any `__init__.py`, and its modules may read the files beside them.
fn is_in_namespace_package(path: RepoPath<'_>, location: &Location<'_>, tree: &Tree<'_>) -> bool {
    if location.side_folder.is_some() {
        return false;
    }
    let mut below_top = path
        .folders()
        .filter(|folder| !location.project_top.is_within(*folder));
    below_top.any(|folder| {
        tree.folder(folder)
            .is_some_and(|listing| listing.holds_modules())
    })
}
