//! The folders from which a repository's own packages and modules may be imported.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::path::RepoPath;
use crate::project::Project;
use crate::role::{Basis, Role};
use crate::settings;

#[derive(Debug, Default, Clone)]
pub struct ImportRoots {
    /// Each may hold top-level packages or modules. Some do not, because a folder such as `lib`
    /// cannot be told from a namespace package.
    pub folders: BTreeSet<String>,
    /// The top-level names that are certainly the project's, because its settings declare them or
    /// they lie in a `src` folder.
    pub own_names: BTreeSet<String>,
}

impl ImportRoots {
    /// `files` lists the repository. Only a few files of each package are asked for their role.
    pub fn find(project: &Project<'_>, files: &[String]) -> Self {
        let mut packages = HashSet::new();
        let mut project_tops = HashSet::from([RepoPath::ROOT]);
        for file in files.iter().map(|file| RepoPath::new(file)) {
            if file.name() == "__init__.py" {
                packages.insert(file.parent());
            } else if settings::PROJECT_FILES.contains(&file.name()) {
                project_tops.insert(file.parent());
            }
        }

        // One module stands for each package or module that may be a top-level one.
        let mut samples = BTreeMap::new();
        for file in files.iter().map(|file| RepoPath::new(file)) {
            if file.extension() != "py" {
                continue;
            }
            let outermost_package = file.folders().find(|folder| packages.contains(folder));
            let innermost_first = file.folders().chain([file]).rev();
            let mut outside_packages = innermost_first
                .filter(|step| outermost_package.is_none_or(|package| package.is_within(*step)));
            let below_usual_root = outside_packages.find(|step| {
                step.parent().name() == "src" || project_tops.contains(&step.parent())
            });
            for top_level in [below_usual_root, outermost_package].into_iter().flatten() {
                let sample = Sample {
                    file,
                    is_below_usual_root: Some(top_level) == below_usual_root,
                };
                let known = samples.entry(top_level).or_insert(sample);
                // A package's first file may be a test that lies inside it.
                if file.name() == "__init__.py" && file.parent() == top_level {
                    known.file = file;
                }
            }
        }

        let mut roots = Self::default();
        for (top_level, sample) in samples {
            let found = project.classify(sample.file);
            if found.role != Role::Source {
                continue;
            }
            roots.folders.insert(top_level.parent().as_str().to_owned());
            let is_certain = matches!(found.basis, Basis::DeclaredSource | Basis::InSourceFolder);
            if is_certain && sample.is_below_usual_root {
                roots.own_names.insert(top_level.stem().to_owned());
            }
        }
        roots
    }
}

struct Sample<'a> {
    file: RepoPath<'a>,
    /// Whether its top-level package lies right in a `src` folder or at the top of a project.
    is_below_usual_root: bool,
}
