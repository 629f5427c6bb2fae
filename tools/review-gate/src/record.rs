//! The record of one `run`: what was tested, what was found, and what was decided.

use serde_json::{Value, json};

use crate::decide::selected::Audit;
use crate::decide::verdict::{Blocking, Decision, Report, Verdict};
use crate::runner::TestCommand;
use crate::scope::Scope;
use crate::sides::Tested;
use crate::test_run::Test;

/// With more targets than this, the command that repeats a failure runs the whole suite.
const MAX_SHOWN_TARGETS: usize = 100;

pub struct Record<'a> {
    pub report: Report,
    pub blocking: Blocking,
    pub decision: Decision,
    /// This is set under `--audit`.
    pub audit: Option<Audit>,
    pub is_forced: bool,
    pub scope: &'a Scope,
    pub base_commit: Option<&'a str>,
    pub tested: Tested,
    pub command: &'a TestCommand,
    /// What a command must start with to run at the root. It is empty if the user is there.
    pub change_to_root: String,
}

impl Record<'_> {
    /// The command that repeats a failure: of that test alone, if it was seen to fail so.
    pub fn rerun_command(&self, test: &Test) -> String {
        let command = match test.target() {
            Some(target) if self.report.fail_alone => self.command.for_a_person(&[target]),
            _ if self.scope.selected.is_some() && self.report.ran_everything => {
                self.command.for_a_person(&[])
            }
            _ if self.scope.targets.len() > MAX_SHOWN_TARGETS => self.command.for_a_person(&[]),
            _ => self.command.for_a_person(&self.scope.targets),
        };
        format!("{}{command}", self.change_to_root)
    }

    /// Spec Kitty's `pre_review_gate` keys, and ours after them.
    pub fn json(&self) -> Value {
        let Self { report, scope, .. } = self;
        // As in Spec Kitty, with no baseline every failure is listed as new.
        let new = match report.verdict {
            Verdict::UnverifiedBaseline => &report.blame.unverified,
            _ => &report.blame.new,
        };
        let mut document = json!({
            "outcome": report.verdict.name(),
            "reason": report.reason,
            "new_failure_count": new.len(),
            "new_failure_nodeids": ids(new),
            "pre_existing_failure_count": report.blame.pre_existing.len(),
            "affected_shard_count": scope.shard_count(),
            "matched_shard_groups": scope.shard_groups,
            "matched_composite_dirs": scope.composite_dirs,
            "test_targets": scope.targets,
            "block_enabled": self.blocking != Blocking::Never,
            "blocked": self.decision == Decision::Block,
            "force_bypassed": self.decision == Decision::Forced,
            "run_state": report.state,
            "base_commit": self.base_commit,
            "head_commit": self.tested.commit,
            "uncommitted": self.tested.uncommitted,
            "scope_source": scope.source,
            "tests_run": report.tests_run,
            "failures": self.details(new),
            "pre_existing": ids(&report.blame.pre_existing),
            "unverified": ids(&report.blame.unverified),
            "flaky": report.flaky,
            "removed": report.removed.iter().map(|test| &test.id).collect::<Vec<_>>(),
            "uncovered": scope.uncovered,
            "forced": self.is_forced,
        });
        if let Some(selected) = &scope.selected
            && !report.ran_everything
        {
            document["tests_left_out"] = selected.tests_left_out.into();
            document["seconds_left_out"] = selected.seconds_left_out.into();
        }
        if let Some(audit) = &self.audit {
            document["audit"] = json!(audit);
        }
        document
    }

    fn details(&self, tests: &[Test]) -> Vec<Value> {
        let mut details = Vec::new();
        for test in tests {
            for failure in &test.failures {
                details.push(json!({
                    "id": test.id,
                    "file": non_empty(&test.file),
                    "line": failure.line,
                    "phase": failure.phase,
                    "subtest": non_empty(&failure.subtest),
                    "kind": non_empty(&failure.kind),
                    "message": failure.message,
                    "rerun": self.rerun_command(test),
                }));
            }
        }
        details
    }
}

fn ids(tests: &[Test]) -> Vec<&str> {
    tests.iter().map(|test| test.id.as_str()).collect()
}

fn non_empty(text: &str) -> Option<&str> {
    if text.is_empty() { None } else { Some(text) }
}
