//! The changed files, and which files the runner takes for tests.

use anyhow::Result;
use gw_changes::ChangeSet;
use gw_files::globs::{self, GlobSet};
use gw_project::{Basis, Classification, Project, RepoPath, Role, is_javascript};

pub struct ChangedFile {
    pub path: String,
    pub role: Role,
    /// Whether the runner takes it as a target.
    pub is_test: bool,
    pub is_added: bool,
    pub is_deleted: bool,
}

impl ChangedFile {
    pub fn all_of(change: &ChangeSet, project: &Project<'_>, test_files: &TestFiles) -> Vec<Self> {
        let describe = |path: String, is_added: bool, is_deleted: bool| {
            let file = project.classify(RepoPath::new(&path));
            Self {
                is_test: test_files.is_test(RepoPath::new(&path), file),
                path,
                role: file.role,
                is_added,
                is_deleted,
            }
        };
        let mut files = Vec::new();
        match change {
            ChangeSet::Compared { changes, .. } => {
                for change in changes {
                    let path = change.path.to_string();
                    files.push(describe(path, change.base.is_none(), change.head.is_none()));
                }
            }
            ChangeSet::Listed(paths) => {
                for path in paths.iter().map(ToString::to_string) {
                    let is_deleted = !project.tree().has(RepoPath::new(&path));
                    files.push(describe(path, false, is_deleted));
                }
            }
            ChangeSet::Unresolved(_) => {}
        }
        files
    }
}

pub struct TestFiles {
    /// The config's `test_files`, which outrank the roles.
    configured: Option<GlobSet>,
    runs_pytest: bool,
}

impl TestFiles {
    pub fn new(configured: Option<&[String]>, runs_pytest: bool) -> Result<Self> {
        let mut globs = None;
        if let Some(patterns) = configured {
            let anywhere = |pattern: &String| format!("**/{}", pattern.trim_start_matches("**/"));
            globs = Some(globs::compile(
                &patterns.iter().map(anywhere).collect::<Vec<_>>(),
            )?);
        }
        Ok(Self {
            configured: globs,
            runs_pytest,
        })
    }

    pub fn is_test(&self, path: RepoPath<'_>, file: Classification) -> bool {
        if let Some(globs) = &self.configured {
            return globs.is_match(path.as_str());
        }
        match (file.role, file.basis) {
            // pytest's settings keep this one out of the suite.
            (Role::Test, Basis::InTestFolder) => false,
            // A runner refuses a test in another language than its own.
            (Role::Test, Basis::Name) => !self.runs_pytest && is_javascript(path),
            (role, _) => role == Role::Test,
        }
    }
}
