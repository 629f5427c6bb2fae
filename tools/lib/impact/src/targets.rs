//! A set of tests to run, each with its reason.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::reason::Reason;

/// A file or folder, or a class or function in a file. A function stands for all its parameters.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
pub struct Target {
    pub file: String,
    /// This is the rest of pytest's node id. It is empty for a whole file.
    pub name: String,
}

/// How the cases of one test function ended when they were recorded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum State {
    Passed,
    Skipped,
    /// Some of its cases passed, and the others were skipped.
    PartlySkipped,
    Failed,
    /// It belongs to another shard, or was skipped while a module of the project did not import.
    NotRecorded,
}

impl State {
    /// The state of a function that has cases of both. It is usually the later of the two.
    pub(crate) fn with(self, other: Self) -> Self {
        match (self.min(other), self.max(other)) {
            (Self::Passed, Self::Skipped) => Self::PartlySkipped,
            (_, later) => later,
        }
    }
}

/// A test that a map knows.
#[derive(Debug, Clone)]
pub struct TimedTest {
    pub target: Target,
    pub cases: u32,
    pub seconds: f64,
    pub state: State,
}

/// The reasons by name, for each file.
#[derive(Debug, Clone, Default)]
pub struct Targets(BTreeMap<String, BTreeMap<String, Reason>>);

impl Target {
    pub fn whole(file: &str) -> Self {
        Self {
            file: file.to_owned(),
            name: String::new(),
        }
    }

    /// Reads a node id, and drops its parameters.
    pub fn parse(node_id: &str) -> Self {
        let (file, name) = node_id.split_once("::").unwrap_or((node_id, ""));
        let function = name.split('[').next().unwrap_or_default();
        Self {
            file: file.to_owned(),
            name: function.to_owned(),
        }
    }

    /// Whether running this target runs `other`.
    pub fn holds(&self, other: &Self) -> bool {
        self.file == other.file && holders(&other.name).any(|name| name == self.name)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name.as_str() {
            "" => f.write_str(&self.file),
            name => write!(f, "{}::{name}", self.file),
        }
    }
}

/// The names that run a test, outermost first: its file's, its classes' and its own.
fn holders(name: &str) -> impl Iterator<Item = &str> {
    let classes = name.match_indices("::").map(|(end, _)| &name[..end]);
    [""].into_iter().chain(classes).chain([name])
}

impl Targets {
    pub fn all_for(targets: impl IntoIterator<Item = Target>, reason: &Reason) -> Self {
        let mut all = Self::default();
        for target in targets {
            all.add(target, reason);
        }
        all
    }

    /// A target that is there already keeps its first reason.
    pub fn add(&mut self, target: Target, reason: &Reason) {
        let names = self.0.entry(target.file).or_default();
        names.entry(target.name).or_insert_with(|| reason.clone());
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn retain_files(&mut self, mut is_kept: impl FnMut(&str) -> bool) {
        self.0.retain(|file, _| is_kept(file));
    }

    pub(crate) fn remove_all(&mut self, other: &Self) {
        for (file, names) in &mut self.0 {
            names.retain(|name, _| {
                !other.holds(&Target {
                    file: file.clone(),
                    name: name.clone(),
                })
            });
        }
        self.0.retain(|_, names| !names.is_empty());
    }

    /// The reason of the target that runs `target`, if any does.
    pub fn reason_for(&self, target: &Target) -> Option<&Reason> {
        let names = self.0.get(&target.file)?;
        holders(&target.name).find_map(|name| names.get(name))
    }

    pub fn holds(&self, target: &Target) -> bool {
        self.reason_for(target).is_some()
    }

    /// Lists the targets in order, without those that another one runs.
    pub fn iter(&self) -> impl Iterator<Item = (Target, &Reason)> {
        self.0.iter().flat_map(|(file, names)| {
            let is_outermost =
                |name: &str| holders(name).find(|holder| names.contains_key(*holder)) == Some(name);
            let outermost = names.iter().filter(move |(name, _)| is_outermost(name));
            outermost.map(|(name, reason)| {
                (
                    Target {
                        file: file.clone(),
                        name: name.clone(),
                    },
                    reason,
                )
            })
        })
    }

    pub fn extend(&mut self, other: &Self) {
        for (target, reason) in other.iter() {
            self.add(target, reason);
        }
    }

    /// The tests that both run. Each of two maps proves that the tests it leaves out are safe.
    pub fn intersection(&self, other: &Self) -> Self {
        let mut both = Self::default();
        for (one, other) in [(self, other), (other, self)] {
            for (target, reason) in one.iter().filter(|(target, _)| other.holds(target)) {
                // A shard's own reason says more than that another shard did not record the test.
                let other_reason = other
                    .reason_for(&target)
                    .filter(|_| *reason == Reason::NotRecorded);
                both.add(target, other_reason.unwrap_or(reason));
            }
        }
        both
    }

    /// Names a file in place of its tests, where all of them run. `known` is sorted by file.
    pub fn shorten(&mut self, known: &[TimedTest]) {
        for tests in known.chunk_by(|one, next| one.target.file == next.target.file) {
            if tests.iter().all(|test| self.holds(&test.target))
                && let Some(reason) = self.reason_for(&tests[0].target).cloned()
            {
                self.add(Target::whole(&tests[0].target.file), &reason);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn targets(node_ids: &str) -> Targets {
        Targets::all_for(node_ids.split(' ').map(Target::parse), &Reason::InShard)
    }

    fn listed(targets: &Targets) -> Vec<String> {
        targets
            .iter()
            .map(|(target, _)| target.to_string())
            .collect()
    }

    #[test]
    fn a_class_holds_its_tests_and_no_namesake() {
        let class = targets("a.py::TestA a.py::TestA::test_1[x::y]");
        assert_eq!(listed(&class), ["a.py::TestA"]);
        assert!(class.holds(&Target::parse("a.py::TestA::test_2")));
        assert!(!class.holds(&Target::parse("a.py::TestAB::test_2")));
    }

    #[test]
    fn two_maps_run_what_neither_leaves_out() {
        let both =
            targets("a.py b.py::test_1 c.py").intersection(&targets("a.py::test_2 b.py d.py"));
        assert_eq!(listed(&both), ["a.py::test_2", "b.py::test_1"]);
    }
}
