//! Tells which tests a list of files and folders runs.

use std::collections::HashSet;

use gw_project::RepoPath;

use crate::test_run::Test;

/// The file or folder that a target names, which for a node id is the part before `::`.
pub fn path_of(target: &str) -> RepoPath<'_> {
    RepoPath::new(target.split_once("::").map_or(target, |(file, _)| file))
}

/// The files and folders that a list of targets runs whole.
pub struct WholePaths<'a>(HashSet<RepoPath<'a>>);

impl<'a> WholePaths<'a> {
    pub fn of(targets: impl IntoIterator<Item = &'a String>) -> Self {
        let whole = targets.into_iter().filter(|target| !target.contains("::"));
        Self(whole.map(|target| RepoPath::new(target)).collect())
    }

    /// The target that is `path`, or the outermost one that holds it.
    pub fn holder_of<'p>(&self, path: RepoPath<'p>) -> Option<RepoPath<'p>> {
        let mut outermost_first = [RepoPath::ROOT]
            .into_iter()
            .chain(path.folders())
            .chain([path]);
        outermost_first.find(|step| self.0.contains(step))
    }

    pub fn holds(&self, path: &str) -> bool {
        self.holder_of(path_of(path)).is_some()
    }

    /// The target that holds a test. Where the runner names no file, pytest's way of spelling one
    /// into the id is tried: `tests.test_cart.test_total` may be in `tests/test_cart.py`.
    pub fn holder_of_test(&self, test: &Test) -> Option<String> {
        if !test.file.is_empty() {
            return Some(self.holder_of(RepoPath::new(&test.file))?.to_string());
        }
        let mut module = String::new();
        for part in test.id.split('[').next().unwrap_or_default().split('.') {
            module = RepoPath::new(&module).join(part);
            if let Some(holder) = self.holder_of(RepoPath::new(&format!("{module}.py"))) {
                return Some(holder.to_string());
            }
        }
        None
    }
}

/// Drops each target that lies inside another, which a runner would run twice.
pub fn outermost(targets: &[String]) -> Vec<String> {
    let whole = WholePaths::of(targets);
    let is_outermost = |target: &&String| whole.holder_of(path_of(target)) == Some(path_of(target));
    targets.iter().filter(is_outermost).cloned().collect()
}
