//! The order of runs: the head, the head again if anything failed, and only then the base.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use gw_cli::output::count;
use gw_junit::Status;

use crate::decide::blame::{self, Blame, OneSidedFiles, Question};
use crate::decide::confirm::{self, HeadResult};
use crate::decide::runs::Runs;
use crate::decide::verdict::{Report, Verdict};
use crate::targets;
use crate::test_run::{Test, TestRun};

/// What the gate is to find out.
#[derive(Default)]
pub struct Plan {
    /// This is empty for a command that picks its own tests.
    pub targets: Vec<String>,
    /// A target that was left out because it does not exist.
    pub missing_target: Option<String>,
    /// The test files that the change edits, adds or deletes.
    pub changed_tests: Vec<String>,
    pub deletes_tests: bool,
    pub one_sided: OneSidedFiles,
    /// This is set if the targets were picked test by test.
    pub from_map: Option<FromMap>,
}

pub struct FromMap {
    /// The tests that passed when they were recorded, among those that run or are now gone.
    pub passed: BTreeSet<String>,
    /// Whether a map, or another shard, answers for tests that do not run here.
    pub leaves_tests_out: bool,
}

impl FromMap {
    pub fn has_passed(&self, test: &Test) -> bool {
        test.target()
            .is_some_and(|target| self.passed.contains(&target))
    }

    /// The tests that passed when they were recorded, and that the head did not execute.
    fn missing_from(&self, head: &TestRun) -> Vec<String> {
        let executed = head.tests.iter().filter(|test| test.was_executed());
        let executed: HashSet<String> = executed.filter_map(Test::target).collect();
        self.passed
            .iter()
            .filter(|target| !executed.contains(*target))
            .cloned()
            .collect()
    }

    /// A selection may well hold only tests that are skipped, or that were broken all along.
    fn why_incomplete(&self, head: &TestRun) -> Option<String> {
        let any_was_green = head
            .tests
            .iter()
            .any(|test| test.was_executed() && self.has_passed(test));
        if self.leaves_tests_out && !any_was_green {
            return head.why_broken_off();
        }
        head.why_incomplete()
    }
}

pub fn decide(runs: &mut impl Runs, plan: &Plan) -> Result<Report> {
    let head = confirm::run_head(runs, &plan.targets)?;
    let mut blame = Blame::default();
    let mut base = None;
    if !head.broken.is_empty() {
        let mut targets = plan.targets.clone();
        if !targets.is_empty() {
            targets::extend(&mut targets, &plan.changed_tests);
        }
        let question = Question {
            head: &head,
            targets: &targets,
            one_sided: &plan.one_sided,
            deletes_tests: plan.deletes_tests,
        };
        let answer = blame::ask_base(runs, &question)?;
        blame = answer.blame;
        base = Some(answer.base_run);
    } else if head.run.cut_short.is_none() {
        base = base_of_doubtful_files(runs, plan, &head.run)?;
    }

    let (verdict, reason) = verdict(&blame, &head.run, plan);
    let HeadResult {
        run,
        flaky,
        fail_alone,
        ..
    } = head;
    let mut report = Report {
        reason,
        blame,
        fail_alone,
        flaky,
        tests_run: run.executed(),
        ran_everything: plan.from_map.is_none(),
        state: run.state,
        ..Report::without_run(verdict, "")
    };
    if let Some(base) = base {
        add_removed_tests(&mut report, &base, &run, plan);
    }
    report.output = run.output;
    Ok(report)
}

/// The report for a change that leaves nothing to run, which still names the tests that it deletes.
pub fn with_nothing_to_run(
    runs: &mut impl Runs,
    plan: &Plan,
    mut report: Report,
) -> Result<Report> {
    let head = TestRun::default();
    if let Some(base) = base_of_doubtful_files(runs, plan, &head)? {
        add_removed_tests(&mut report, &base, &head, plan);
    }
    Ok(report)
}

/// A green head may be green for having lost tests. That can happen in a changed test file, and in
/// one that was skipped whole, since `importorskip` turns a broken import into a skip.
fn base_of_doubtful_files(
    runs: &mut impl Runs,
    plan: &Plan,
    head: &TestRun,
) -> Result<Option<TestRun>> {
    // A map knows which tests to expect, so the base is asked only about those that are missing.
    if let Some(from_map) = &plan.from_map {
        let mut missing = from_map.missing_from(head);
        targets::extend(&mut missing, &plan.changed_tests);
        return Ok(if missing.is_empty() {
            None
        } else {
            Some(runs.base(&missing)?)
        });
    }
    let mut files = plan.changed_tests.clone();
    for test in &head.tests {
        if test.status == Status::Skipped && test.name.is_empty() && !test.file.is_empty() {
            files.push(test.file.clone());
        }
    }
    if files.is_empty() {
        return Ok(None);
    }
    files.sort();
    files.dedup();
    // A pinned scope's options and node ids leave tests out, which must not look like a removal.
    let is_partial = |target: &String| target.starts_with('-') || target.contains("::");
    if plan.targets.iter().any(is_partial) {
        let mut targets = plan.targets.clone();
        targets::extend(&mut targets, &files);
        files = targets;
    }
    match runs.stored_base_holding(&files) {
        Some(stored) => Ok(Some(stored)),
        None => Ok(Some(runs.base(&files)?)),
    }
}

fn add_removed_tests(report: &mut Report, base: &TestRun, head: &TestRun, plan: &Plan) {
    if let Some(why) = &base.cut_short
        && !plan.changed_tests.is_empty()
    {
        report.warnings.push(format!(
            "cannot tell whether tests were removed, because at the base {why}"
        ));
    }
    if head.cut_short.is_none() {
        report.removed = blame::removed_tests(base, head, &plan.one_sided);
    }
}

/// A new failure is certain whatever else is in doubt, so it comes first.
fn verdict(blame: &Blame, head: &TestRun, plan: &Plan) -> (Verdict, Option<String>) {
    if !blame.new.is_empty() {
        let reason = format!(
            "{} that the base does not have",
            count(blame.new.len(), "failure")
        );
        return (Verdict::NewFailures, Some(reason));
    }
    if let Some(why) = &blame.why_unverified {
        return (Verdict::UnverifiedBaseline, Some(why.clone()));
    }
    let why_incomplete = match &plan.from_map {
        Some(from_map) => from_map.why_incomplete(head),
        None => head.why_incomplete(),
    };
    if let Some(why) = why_incomplete {
        return (Verdict::Incomplete, Some(why));
    }
    if let Some(target) = &plan.missing_target {
        return (Verdict::Incomplete, Some(missing_target_reason(target)));
    }
    (Verdict::NoNewFailures, None)
}

pub fn missing_target_reason(target: &str) -> String {
    format!("the target {target} does not exist; correct the routing or the scope")
}
