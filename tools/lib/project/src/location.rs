//! What the folders above a file say about it.

use std::sync::Arc;

use crate::names;
use crate::path::RepoPath;
use crate::role::Basis;
use crate::settings::pytest::PytestSettings;
use crate::settings::{self, FolderSettings};
use crate::tree::{Folder, Tree};

/// The kinds of folder that hold no product code, by custom, at the top of a project.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SideFolder {
    Scripts,
    Examples,
}

/// The facts that a walk from the root down to a file gathers.
pub(crate) struct Location<'a> {
    /// The settings of the root and of each folder on the way that has some, outermost first.
    pub settings: Vec<Arc<FolderSettings>>,
    /// The folder of the innermost project that holds the file.
    pub project_top: RepoPath<'a>,
    pub in_test_folder: bool,
    /// Why the file counts as lying among the source, if it does.
    pub in_source: Option<Basis>,
    pub side_folder: Option<SideFolder>,
}

impl<'a> Location<'a> {
    pub fn of(
        path: RepoPath<'a>,
        tree: &Tree<'_>,
        settings_of: impl Fn(RepoPath<'_>, &Folder) -> Arc<FolderSettings>,
    ) -> Self {
        let mut location = Self {
            settings: vec![settings_of(RepoPath::ROOT, tree.root())],
            project_top: RepoPath::ROOT,
            in_test_folder: false,
            in_source: None,
            side_folder: None,
        };
        if tree.root().is_package() {
            location.in_source = Some(Basis::InPackage);
        }
        // The folders of a deleted file may be gone, and then only their names are left.
        let mut listing = Some(tree.root());
        for folder in path.folders() {
            listing = listing.and_then(|parent| tree.subfolder(parent, folder));
            location.enter(folder, listing);
            let Some(listing) = listing else {
                continue;
            };
            if settings::has_settings(listing) && !location.is_fixture(path) {
                location.settings.push(settings_of(folder, listing));
            }
            if settings::is_project_top(listing) {
                location.project_top = folder;
            }
        }
        if location.is_declared_source(path) {
            location.in_source = Some(Basis::DeclaredSource);
        }
        location
    }

    /// pytest's settings that apply to the file, from whichever folder pytest is run.
    pub fn pytest(&self) -> impl Iterator<Item = &PytestSettings> {
        self.settings
            .iter()
            .filter_map(|folder| folder.pytest.as_ref())
    }

    fn enter(&mut self, folder: RepoPath<'_>, listing: Option<&Folder>) {
        self.in_test_folder = self.in_test_folder || self.is_test_folder(folder, listing);

        let is_declared = self.is_declared_source(folder);
        if is_declared {
            self.in_source = Some(Basis::DeclaredSource);
        } else if self.in_source.is_none() && listing.is_some_and(Folder::is_package) {
            self.in_source = Some(Basis::InPackage);
        } else if self.in_source.is_none() && folder.name() == "src" {
            self.in_source = Some(Basis::InSourceFolder);
        }

        if !is_declared && self.side_folder.is_none() && folder.parent() == self.project_top {
            if names::is_example_folder(folder.name()) {
                self.side_folder = Some(SideFolder::Examples);
            } else if names::is_script_folder(folder.name()) {
                self.side_folder = Some(SideFolder::Scripts);
            }
        }
    }

    fn is_declared_source(&self, path: RepoPath<'_>) -> bool {
        // What an example declares is the example's source, and not the product's.
        let outer_folders = match self.side_folder {
            Some(SideFolder::Examples) => &self.settings[..1],
            _ => &self.settings[..],
        };
        outer_folders
            .iter()
            .any(|folder| folder.sources.contains(path.as_str()))
    }

    fn is_test_folder(&self, folder: RepoPath<'_>, listing: Option<&Folder>) -> bool {
        let name = folder.name();
        let is_at_top = folder.parent() == self.project_top;
        if names::is_test_folder(name) || (name == "test" && is_at_top) {
            return true;
        }
        let may_be_tests = name == "test" || (is_at_top && names::is_top_test_folder(name));
        if !may_be_tests {
            return false;
        }
        // A package such as `django/test` is product code, unless it turns out to hold tests.
        match listing {
            Some(package) if package.is_package() => self.holds_tests(folder, package),
            _ => true,
        }
    }

    fn holds_tests(&self, folder: RepoPath<'_>, listing: &Folder) -> bool {
        if listing.has_file("conftest.py") || self.pytest().any(|pytest| pytest.is_testpath(folder))
        {
            return true;
        }
        listing.file_names().any(|name| {
            let file = folder.join(name);
            self.pytest()
                .any(|pytest| pytest.has_test_name(RepoPath::new(&file)))
        })
    }

    /// A sample project that tests work on has settings of its own, which nobody runs pytest with.
    fn is_fixture(&self, path: RepoPath<'_>) -> bool {
        self.in_test_folder && self.pytest().any(|pytest| pytest.skips(path))
    }
}
