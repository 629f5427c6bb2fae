//! What a run of the test command is for.

use std::path::Path;

use crate::coverage::Coverage;

#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// It is the run of the plan at the head.
    Test {
        coverage: Option<&'a Coverage>,
        /// Whether to see what the tests leave behind in memory, as a selection needs.
        takes_snapshots: bool,
    },
    /// It runs tests at the head again. It also notes each file that they open, which slows them a
    /// little, because the base may need those next.
    Confirm,
    TestBase {
        takes_snapshots: bool,
    },
    Record {
        /// The folders that the kernel is to watch, as paths from the root.
        folders: &'a [String],
        /// Where to leave a copy of the JUnit XML.
        junit_copy: Option<&'a Path>,
        /// Whether the map that it updates can do without a new snapshot.
        knows_start: bool,
    },
    /// It runs without the recorder, in place of a recording or after one, whose reports it replaces.
    Unrecorded {
        junit_copy: Option<&'a Path>,
        takes_snapshots: bool,
    },
    /// It lists the tests, and runs none.
    Collect,
    /// It collects the whole suite, fingerprints memory, and runs no test.
    Snapshot,
    /// It reports what is installed, and stops.
    Probe,
}

impl<'a> Purpose<'a> {
    pub fn is_testing(self) -> bool {
        matches!(
            self,
            Self::Test { .. } | Self::Confirm | Self::TestBase { .. } | Self::Unrecorded { .. }
        )
    }

    /// Whether this is the run that the user's own JUnit and coverage reports are to show.
    pub fn writes_reports(self) -> bool {
        matches!(
            self,
            Self::Test { .. } | Self::Record { .. } | Self::Unrecorded { .. }
        )
    }

    pub fn coverage(self) -> Option<&'a Coverage> {
        match self {
            Self::Test { coverage, .. } => coverage,
            _ => None,
        }
    }

    pub fn takes_snapshots(self) -> bool {
        match self {
            Self::Test {
                takes_snapshots, ..
            }
            | Self::TestBase { takes_snapshots }
            | Self::Unrecorded {
                takes_snapshots, ..
            } => takes_snapshots,
            Self::Record { .. } | Self::Snapshot => true,
            _ => false,
        }
    }

    /// Whether it is for a snapshot of the collected suite, even if no selection waits for one.
    pub fn reports_start(self) -> bool {
        matches!(
            self,
            Self::Snapshot
                | Self::Record {
                    knows_start: false,
                    ..
                }
        )
    }

    pub fn junit_copy(self) -> Option<&'a Path> {
        match self {
            Self::Record { junit_copy, .. } | Self::Unrecorded { junit_copy, .. } => junit_copy,
            _ => None,
        }
    }
}
