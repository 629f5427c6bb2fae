//! Which folder's project the tests belong to, in a repository that keeps it below the root.

use std::collections::HashSet;

use crate::path::RepoPath;
use crate::project::Project;
use crate::role::Role;
use crate::settings;

impl Project<'_> {
    /// The innermost folder below the root that holds `folder` and is a project to pytest.
    ///
    /// That is a folder with pytest settings. If the root has none, so is the top of any package,
    /// since pytest then takes it for its rootdir.
    pub fn subproject_around<'p>(&self, folder: RepoPath<'p>) -> Option<RepoPath<'p>> {
        let innermost_first = || {
            let all = folder.folders().chain([folder]).rev();
            all.filter(|step| !step.is_root())
        };
        if let Some(found) = innermost_first().find(|step| self.has_pytest_settings(*step)) {
            return Some(found);
        }
        if self.has_pytest_settings(RepoPath::ROOT) {
            return None;
        }
        innermost_first().find(|step| self.is_project_top(*step))
    }

    /// The subproject that holds all of the Python tests, if one does. `files` lists the repository.
    pub fn only_subproject<'p>(&self, files: &'p [String]) -> Option<RepoPath<'p>> {
        let paths = || files.iter().map(|file| RepoPath::new(file));
        let marks_a_project = |path: RepoPath<'_>| {
            !path.parent().is_root()
                && (settings::FILES.contains(&path.name())
                    || settings::PROJECT_FILES.contains(&path.name()))
        };
        // Most repositories have no subproject, and this spares them a look at every file.
        if !paths().any(marks_a_project) {
            return None;
        }

        let mut only = None;
        let mut folders_seen = HashSet::new();
        for path in paths().filter(|path| path.extension() == "py") {
            if folders_seen.contains(&path.parent()) || self.role(path) != Role::Test {
                continue;
            }
            folders_seen.insert(path.parent());
            let subproject = self.subproject_around(path.parent())?;
            if *only.get_or_insert(subproject) != subproject {
                return None;
            }
        }
        only
    }
}
