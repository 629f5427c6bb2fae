//! A run's verdict, the policy applied to it, and the record that both become.

use serde::Serialize;
use serde_json::{Value, json};

use crate::blame::{Blame, Removed};
use crate::runner::RunState;
use crate::scope::Scope;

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

    /// The gate tried, and can say neither yes nor no.
    pub fn is_undecided(self) -> bool {
        matches!(
            self,
            Self::NoCoverage | Self::UnverifiedBaseline | Self::Incomplete
        )
    }
}

pub struct Findings {
    pub verdict: Verdict,
    pub reason: Option<String>,
    pub blame: Blame,
    pub flaky: Vec<String>,
    pub removed: Vec<Removed>,
    pub tests_run: usize,
    pub state: RunState,
    /// The end of what the runner printed at the head.
    pub output: String,
}

impl Findings {
    pub fn of(verdict: Verdict, reason: impl Into<String>) -> Self {
        let (blame, flaky, removed, tests_run, output) = Default::default();
        Self {
            verdict,
            reason: Some(reason.into()),
            blame,
            flaky,
            removed,
            tests_run,
            state: RunState::NotStarted,
            output,
        }
    }

    pub fn no_coverage(scope: &Scope) -> Self {
        let reason = match scope
            .uncovered
            .iter()
            .max_by_key(|it| it.reason == "empty_cone")
        {
            Some(file) => format!(
                "no test covers the change ({}: {}); set a scope, or run its tests yourself",
                file.path, file.message
            ),
            None if scope.changed_tests.is_empty() => "nothing changed".into(),
            None => "the change only deletes tests".into(),
        };
        Self::of(Verdict::NoCoverage, reason)
    }
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Decision {
    pub block_enabled: bool,
    pub blocked: bool,
    pub force_bypassed: bool,
}

impl Decision {
    pub fn of(verdict: Verdict, block: bool, strict: bool, force: bool) -> Self {
        let block_enabled = block || strict;
        let would_block = (block_enabled && verdict == Verdict::NewFailures)
            || (strict && verdict.is_undecided());
        Self {
            block_enabled,
            blocked: would_block && !force,
            force_bypassed: would_block && force,
        }
    }
}

pub struct Record<'a> {
    pub findings: Findings,
    pub decision: Decision,
    pub scope: &'a Scope,
    pub base_commit: Option<&'a str>,
    pub head_commit: Option<String>,
}

impl Record<'_> {
    /// Spec Kitty's `pre_review_gate` keys, and ours after them.
    pub fn json(&self) -> Value {
        let Self {
            findings,
            decision,
            scope,
            ..
        } = self;
        let ids =
            |cases: &[gw_junit::Case]| cases.iter().map(|case| case.id.clone()).collect::<Vec<_>>();
        // As in Spec Kitty, with no baseline every failure is listed as new.
        let new = ids(if findings.verdict == Verdict::UnverifiedBaseline {
            &findings.blame.unverified
        } else {
            &findings.blame.new
        });
        json!({
            "outcome": findings.verdict.name(),
            "reason": findings.reason,
            "new_failure_count": new.len(),
            "new_failure_nodeids": new,
            "pre_existing_failure_count": findings.blame.pre_existing.len(),
            "affected_shard_count": scope.shard_count(),
            "matched_shard_groups": scope.shard_groups,
            "matched_composite_dirs": scope.composite_dirs,
            "test_targets": scope.targets,
            "block_enabled": decision.block_enabled,
            "blocked": decision.blocked,
            "force_bypassed": decision.force_bypassed,
            "run_state": findings.state,
            "base_commit": self.base_commit,
            "head_commit": self.head_commit,
            "scope_source": scope.source,
            "tests_run": findings.tests_run,
            "pre_existing": ids(&findings.blame.pre_existing),
            "unverified": ids(&findings.blame.unverified),
            "flaky": findings.flaky,
            "removed": findings.removed.iter().map(|it| &it.id).collect::<Vec<_>>(),
            "uncovered": scope.uncovered,
        })
    }
}
