//! What the gate found, and whether that blocks the change.

use std::collections::BTreeSet;

use crate::decide::account::Removed;
use crate::decide::blame::Blame;
use crate::test_run::{RunState, Test};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    NoNewFailures,
    NewFailures,
    NoCoverage,
    UnverifiedBaseline,
    Incomplete,
    Skipped,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::NoNewFailures => "no_new_failures",
            Self::NewFailures => "new_failures",
            Self::NoCoverage => "no_coverage",
            Self::UnverifiedBaseline => "unverified_baseline",
            Self::Incomplete => "incomplete",
            Self::Skipped => "skipped",
        }
    }

    /// Whether the gate tried, and can say neither yes nor no.
    pub fn is_undecided(self) -> bool {
        matches!(
            self,
            Self::NoCoverage | Self::UnverifiedBaseline | Self::Incomplete
        )
    }
}

pub struct Report {
    pub verdict: Verdict,
    /// Every verdict but a clean pass has a reason.
    pub reason: Option<String>,
    pub blame: Blame,
    /// Whether the failures were seen to repeat without the other tests.
    pub fail_alone: bool,
    pub flaky: BTreeSet<String>,
    /// The tests in quarantine that have failed.
    pub quarantined: Vec<Test>,
    pub removed: Vec<Removed>,
    pub tests_run: usize,
    /// Whether the plan left no test to a map or to another shard.
    pub ran_everything: bool,
    /// Whether more tests ran than were planned, for what those had left behind.
    pub was_widened: bool,
    pub state: RunState,
    /// The end of what the runner printed at the head.
    pub output: String,
    pub warnings: Vec<String>,
}

impl Report {
    /// A verdict that was reached without running any test.
    pub fn without_run(verdict: Verdict, reason: impl Into<String>) -> Self {
        Self {
            verdict,
            reason: Some(reason.into()),
            blame: Blame::default(),
            fail_alone: false,
            flaky: BTreeSet::new(),
            quarantined: Vec::new(),
            removed: Vec::new(),
            tests_run: 0,
            ran_everything: false,
            was_widened: false,
            state: RunState::NotStarted,
            output: String::new(),
            warnings: Vec::new(),
        }
    }
}

/// Which verdicts block a change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Blocking {
    Never,
    OnNewFailures,
    /// New failures block, and so does having no verdict.
    Strict,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decision {
    Pass,
    Block,
    /// It would have blocked, and `--force` let it through.
    Forced,
}

impl Blocking {
    pub fn blocks(self, verdict: Verdict) -> bool {
        match self {
            Self::Never => false,
            Self::OnNewFailures => verdict == Verdict::NewFailures,
            Self::Strict => verdict == Verdict::NewFailures || verdict.is_undecided(),
        }
    }
}

impl Decision {
    pub fn of(would_block: bool, is_forced: bool) -> Self {
        match (would_block, is_forced) {
            (false, _) => Self::Pass,
            (true, false) => Self::Block,
            (true, true) => Self::Forced,
        }
    }
}
