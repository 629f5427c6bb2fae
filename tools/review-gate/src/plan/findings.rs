//! What the test maps say of the head.

use std::collections::BTreeSet;
use std::fmt;

use gw_impact::{Memory, Selection, SetupDifference, State, Targets, TestMap, TimedTest, Unusable};
use gw_project::RepoPath;

#[derive(Default)]
pub struct MapFindings {
    /// The maps that fit this machine, each with its selection.
    pub fitting: Vec<(TestMap, Selection)>,
    /// Whether those are of the whole suite, and the arguments after `--` ask for a part of it.
    pub are_of_wider_command: bool,
    /// Says what is wrong with each of the others.
    pub complaints: Vec<Complaint>,
    /// The tests of the maps that fit, sorted. If none does, the other maps still give their times.
    pub known: Vec<TimedTest>,
    /// What a sparse checkout leaves out, and the submodules that are empty.
    pub not_checked_out: BTreeSet<String>,
    /// The paths that differ from any of the maps.
    pub changed_paths: BTreeSet<String>,
    /// The head's snapshots. It is empty unless a map has needed them.
    pub head_memory: Vec<Memory>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Complaint {
    /// The map's path, as it is shown.
    pub path: String,
    pub problem: MapProblem,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum MapProblem {
    Missing,
    NotAFile,
    Unreadable(String),
    Unusable(Unusable),
    Outdated,
    OtherSetup(SetupDifference),
    /// This says why the test command did not tell what is installed.
    UnknownEnvironment(String),
}

impl fmt::Display for Complaint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the test map {} ", self.path)?;
        match &self.problem {
            MapProblem::Missing => f.write_str("does not exist"),
            MapProblem::NotAFile => f.write_str("is not a file"),
            MapProblem::Unreadable(error) => write!(f, "cannot be read ({error})"),
            MapProblem::Unusable(why) => why.fmt(f),
            MapProblem::Outdated => {
                f.write_str("is of format 1, which lacks some of what tests depend on")
            }
            MapProblem::OtherSetup(difference) => difference.fmt(f),
            MapProblem::UnknownEnvironment(why) => {
                write!(f, "cannot be compared with the environment, because {why}")
            }
        }
    }
}

impl Complaint {
    pub fn with_advice(&self) -> String {
        format!("{self}; `review-gate record` makes a new one")
    }
}

impl MapFindings {
    /// Every test that any of the maps knows, sorted, with its time from a map that has recorded it.
    pub fn tests_of<'a>(maps: impl Iterator<Item = &'a TestMap>) -> Vec<TimedTest> {
        let mut tests: Vec<TimedTest> = maps.flat_map(TestMap::timed_tests).collect();
        let is_unrecorded = |test: &TimedTest| test.state == State::NotRecorded;
        tests.sort_by(|one, other| {
            let by_target = one.target.cmp(&other.target);
            by_target.then(is_unrecorded(one).cmp(&is_unrecorded(other)))
        });
        tests.dedup_by(|next, first| next.target == first.target);
        tests
    }

    pub fn were_asked_for(&self) -> bool {
        !self.fitting.is_empty() || !self.complaints.is_empty()
    }

    /// The tests that no map proves safe to skip. Returns `None` if no map proves that of any.
    ///
    /// Each selection proves that what it leaves out is safe, so only what all of them hold must run.
    pub fn selected(&self) -> Option<Targets> {
        let of_each = self.partial_selections().map(|it| it.targets.clone());
        let mut targets = of_each.reduce(|targets, next| targets.intersection(&next))?;
        for selection in self.partial_selections() {
            targets.extend(&selection.load_checks);
        }
        Some(targets)
    }

    /// The recorded tests that no longer exist.
    pub fn gone(&self) -> Targets {
        let mut gone = Targets::default();
        for (_, selection) in &self.fitting {
            gone.extend(&selection.gone);
        }
        gone
    }

    fn partial_selections(&self) -> impl Iterator<Item = &Selection> {
        let selections = self.fitting.iter().map(|(_, selection)| selection);
        selections.filter(|selection| selection.whole_because().is_none())
    }

    pub fn is_checked_out(&self, file: &str) -> bool {
        let file = RepoPath::new(file);
        let mut steps = file.folders().chain([file]);
        !steps.any(|step| self.not_checked_out.contains(step.as_str()))
    }
}
