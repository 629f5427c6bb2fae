//! Which files a runner collects, and which file a result came from.

use std::path::Path;

use anyhow::Result;
use gw_files::globs::{self, GlobSet};
use gw_junit::{Case, Status};
use gw_project::{Basis, Project, RepoPath, Role, is_javascript};

/// Says which files the runner takes as tests.
pub struct TestFiles<'a, 'r> {
    project: &'a Project<'r>,
    /// The config's `test_files`, which outrank the roles.
    configured: Option<GlobSet>,
    runs_pytest: bool,
}

impl<'a, 'r> TestFiles<'a, 'r> {
    pub fn new(
        project: &'a Project<'r>,
        configured: Option<&[String]>,
        runs_pytest: bool,
    ) -> Result<Self> {
        let mut globs = None;
        if let Some(patterns) = configured {
            let anywhere = |pattern: &String| format!("**/{}", pattern.trim_start_matches("**/"));
            globs = Some(globs::compile(
                &patterns.iter().map(anywhere).collect::<Vec<_>>(),
            )?);
        }
        Ok(Self {
            project,
            configured: globs,
            runs_pytest,
        })
    }

    pub fn is_match(&self, path: &str) -> bool {
        if let Some(globs) = &self.configured {
            return globs.is_match(path);
        }
        let path = RepoPath::new(path);
        let file = self.project.classify(path);
        // A runner refuses a test in another language than its own.
        let is_foreign = file.basis == Basis::Name && (self.runs_pytest || !is_javascript(path));
        file.role == Role::Test && !is_foreign
    }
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
