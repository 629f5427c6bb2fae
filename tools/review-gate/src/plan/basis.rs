//! Why a plan has the tests that it has.

use std::fmt;

use gw_impact::ReachesAll;

use crate::plan::findings::Complaint;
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
