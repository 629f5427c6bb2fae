//! Why a plan has the tests that it has.

use std::fmt;

use gw_impact::ReachesAll;

use crate::plan::findings::{Complaint, MapProblem};
use crate::scope_source::Source;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Basis {
    WorkPackage,
    Config,
    Maps,
    Routing,
    Whole(WhyWhole),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum WhyWhole {
    Asked,
    Audit,
    Refresh,
    /// There is no map, no routing and no pinned scope.
    NoGrounds,
    UnusableMap(Complaint),
    ReachesAll(ReachesAll),
    /// The routing cannot be applied, for this reason.
    UnresolvedBase(String),
    /// The routing says nothing of what a change of this file does.
    BuildInput(String),
    Unrouted(String),
}

impl Basis {
    pub fn source(&self) -> Source {
        match self {
            Self::WorkPackage => Source::Frontmatter,
            Self::Config => Source::Config,
            Self::Maps => Source::Recorded,
            Self::Routing => Source::Derived,
            Self::Whole(_) => Source::Whole,
        }
    }

    pub fn why_whole(&self) -> Option<&WhyWhole> {
        match self {
            Self::Whole(why) => Some(why),
            _ => None,
        }
    }

    /// Whether the user wrote the targets.
    pub fn is_pinned(&self) -> bool {
        matches!(self, Self::WorkPackage | Self::Config)
    }
}

impl WhyWhole {
    /// A map's faults need no advice from a command that has just replaced it.
    pub fn without_advice(&self) -> String {
        match self {
            Self::UnusableMap(complaint) if complaint.problem == MapProblem::Missing => {
                "there was no map yet".into()
            }
            Self::UnusableMap(complaint) => complaint.to_string(),
            other => other.to_string(),
        }
    }

    /// What a team can do so that this happens less often.
    pub fn remedy(&self) -> &'static str {
        match self {
            Self::Asked | Self::Audit | Self::Refresh => {
                "None is needed, since that was asked for."
            }
            Self::NoGrounds | Self::UnusableMap(_) => {
                "Record on the default branch with the same command and Python, and restore that map."
            }
            Self::UnresolvedBase(_) => "Fetch the base commit, or pass --base.",
            Self::BuildInput(_) | Self::Unrouted(_) => {
                "Run `review-gate record`, since a test map tells what such a file reaches."
            }
            Self::ReachesAll(why) => remedy_for_change(why),
        }
    }
}

fn remedy_for_change(why: &ReachesAll) -> &'static str {
    match why {
        ReachesAll::BuildInput(_) | ReachesAll::Package(_) => {
            "Gather such changes into fewer commits, as a bot's grouped updates do."
        }
        ReachesAll::Machine(_) => "Move the jobs that run no tests into a CI file of their own.",
        ReachesAll::Conftest(_) => "Put new fixtures into a conftest.py that exists already.",
        ReachesAll::LinkedFolder(_) => "Update submodules and links in fewer commits.",
        ReachesAll::Unread(_) => "If no test needs the file, name it in the config's `inert`.",
        ReachesAll::Session(_) => {
            "Move that work out of hooks, into a fixture that only its tests ask for."
        }
        ReachesAll::SharedState(_) | ReachesAll::Action(_) => {
            "Do that in a function or a fixture, and not as the module loads."
        }
        ReachesAll::NoSnapshot(_) => "Make `pytest --collect-only` work where the gate runs.",
        ReachesAll::OutdatedMap => "Run `review-gate record`.",
    }
}

/// The text follows the word "because".
impl fmt::Display for WhyWhole {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Asked => f.write_str("that was asked for"),
            Self::Audit => f.write_str("this is an audit"),
            Self::Refresh => f.write_str("--refresh was given"),
            Self::NoGrounds => f.write_str("there is no test map; `review-gate record` makes one"),
            Self::UnusableMap(complaint) => f.write_str(&complaint.with_advice()),
            Self::ReachesAll(why) => why.fmt(f),
            Self::UnresolvedBase(why) => f.write_str(why),
            Self::BuildInput(path) => write!(f, "{path} is a lock or build file"),
            Self::Unrouted(path) => write!(f, "the routing gives {path} no tests"),
        }
    }
}
