//! The arguments that a runner is given: files, folders, pytest's node ids and, in a pinned scope,
//! options.

use std::collections::HashSet;

use gw_impact::{Target, Targets};
use gw_project::RepoPath;

use crate::test_run::Test;

/// The file or folder that a target names, which for a node id is the part before `::`.
pub fn path_of(target: &str) -> RepoPath<'_> {
    RepoPath::new(target.split_once("::").map_or(target, |(file, _)| file))
}

pub fn has_options(targets: &[String]) -> bool {
    targets.iter().any(|target| target.starts_with('-'))
}

/// The files and folders that a list of targets runs whole.
pub struct WholePaths<'a>(HashSet<RepoPath<'a>>);

impl<'a> WholePaths<'a> {
    pub fn of(targets: &'a [String]) -> Self {
        let whole = targets.iter().filter(|target| !target.contains("::"));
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

/// Adds each of `more` that the targets do not run already.
pub fn extend(targets: &mut Vec<String>, more: &[String]) {
    let whole = WholePaths::of(targets);
    let missing: Vec<String> = more
        .iter()
        .filter(|path| !whole.holds(path))
        .cloned()
        .collect();
    targets.extend(missing);
}

/// Drops each target that lies inside another, which a runner would run twice.
pub fn outermost(targets: &[String]) -> Vec<String> {
    let whole = WholePaths::of(targets);
    let is_outermost = |target: &&String| whole.holder_of(path_of(target)) == Some(path_of(target));
    targets.iter().filter(is_outermost).cloned().collect()
}

/// Tells which tests a list of paths and node ids runs.
pub struct Holders<'a> {
    whole: WholePaths<'a>,
    node_ids: Targets,
}

impl<'a> Holders<'a> {
    pub fn of(targets: &'a [String]) -> Self {
        let mut node_ids = Targets::default();
        let no_reason = "".into();
        for target in targets.iter().filter(|target| target.contains("::")) {
            node_ids.add(Target::parse(target), &no_reason);
        }
        Self {
            whole: WholePaths::of(targets),
            node_ids,
        }
    }

    pub fn holds(&self, test: &Test) -> bool {
        self.whole.holder_of_test(test).is_some() || self.node_ids.holds(&test.in_map())
    }

    /// Whether any test of this file runs.
    pub fn touches(&self, file: &str) -> bool {
        self.whole.holds(file) || self.node_ids.files().any(|other| other == file)
    }
}
