//! The evidence of one `run`: what was tested, what was found, and what was decided.

use gw_impact::Target;
use gw_project::RepoPath;
use serde_json::{Value, json};

use crate::decide::audit::Audit;
use crate::decide::verdict::{Blocking, Decision, Report, Verdict};
use crate::plan::Plan;
use crate::runner::{Runner, quote};
use crate::sides::Tested;
use crate::test_run::Test;
use crate::tests_to_run::as_path_argument;

/// With more targets than this, the command that repeats a failure runs the whole suite.
const MAX_SHOWN_TARGETS: usize = 100;

pub struct Evidence<'a> {
    pub report: Report,
    pub blocking: Blocking,
    pub decision: Decision,
    /// This is set under `--audit`.
    pub audit: Option<Audit>,
    pub is_forced: bool,
    pub plan: &'a Plan,
    pub base_commit: Option<&'a str>,
    pub tested: Tested,
    pub runner: &'a Runner,
    /// Where the user stands, as a path from the root.
    pub current_folder: String,
}

impl Evidence<'_> {
    /// The command that repeats a failure: of that test alone, if it was seen to fail so.
    pub fn rerun_command(&self, test: &Test) -> String {
        let folder = self.runner.folder.path();
        let command = self
            .runner
            .command
            .for_a_person(&self.arguments_to_repeat(test));
        match RepoPath::new(&self.current_folder).way_to(folder) {
            way if way == "." => command,
            way => format!("cd {} && {command}", quote(&as_path_argument(way))),
        }
    }

    fn arguments_to_repeat(&self, test: &Test) -> Vec<String> {
        let folder = self.runner.folder.path();
        let tests = self.plan.tests();
        // The test's own file shows where the command starts pytest, which may be in another folder.
        let start = test.file.strip_suffix(&test.file_argument);
        let start = start.filter(|_| !test.file_argument.is_empty());
        let spell = |target: Target| {
            let file = if target.file == test.file && !test.file_argument.is_empty() {
                test.file_argument.clone()
            } else {
                start
                    .map_or(folder, RepoPath::new)
                    .way_to(RepoPath::new(&target.file))
            };
            as_path_argument(Target { file, ..target }.to_string())
        };
        match (test.target(), tests.picked()) {
            // A failure may need the options of a pinned scope.
            _ if tests.arguments().may_run_part_of_a_file() => tests.arguments().spelled_in(folder),
            (Some(target), _) if self.report.fail_alone => vec![spell(target)],
            (_, Some(picked))
                if !self.report.ran_everything
                    && self.plan.targets().len() <= MAX_SHOWN_TARGETS =>
            {
                picked.iter().map(|(target, _)| spell(target)).collect()
            }
            _ => tests.arguments().spelled_in(folder),
        }
    }

    /// Spec Kitty's `pre_review_gate` keys, and ours after them.
    pub fn json(&self) -> Value {
        let Self { report, plan, .. } = self;
        let routes = plan.routes();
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
            "affected_shard_count": routes.shard_count(),
            "matched_shard_groups": routes.shard_groups,
            "matched_composite_dirs": routes.composite_dirs,
            "test_targets": plan.targets(),
            "block_enabled": self.blocking != Blocking::Never,
            "blocked": self.decision == Decision::Block,
            "force_bypassed": self.decision == Decision::Forced,
            "run_state": report.state,
            "base_commit": self.base_commit,
            "head_commit": self.tested.commit,
            "uncommitted": self.tested.uncommitted,
            "scope_source": plan.basis().source(),
            "tests_run": report.tests_run,
            "failures": self.details(new),
            "pre_existing": ids(&report.blame.pre_existing),
            "unverified": ids(&report.blame.unverified),
            "flaky": report.flaky,
            "quarantined": ids(&report.quarantined),
            "removed": report.removed.iter().map(|test| &test.id).collect::<Vec<_>>(),
            "uncovered": routes.uncovered,
            "forced": self.is_forced,
        });
        if let Some(shares) = plan.shares()
            && !report.ran_everything
        {
            document["tests_left_out"] = shares.left_out().tests.into();
            document["seconds_left_out"] = shares.left_out().rounded_seconds().into();
        }
        if let Some(why) = plan.basis().why_whole() {
            document["whole_because"] = why.to_string().into();
            document["remedy"] = why.remedy().into();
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
