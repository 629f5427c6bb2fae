//! The order of runs: the head, the head again if anything failed, and only then the base.

use anyhow::Result;
use gw_cli::output::count;

use crate::decide::account::{self, Account};
use crate::decide::blame::{self, Blame, Question};
use crate::decide::runs::Runs;
use crate::decide::verdict::{Report, Verdict};
use crate::decide::{confirm, made_flaky, same_end};
use crate::plan::{Basis, Expectation, Plan};
use crate::test_run::{Test, TestRun};
use crate::tests_to_run::TestsToRun;

pub fn decide(runs: &mut impl Runs, plan: &Plan, retries: u8) -> Result<Report> {
    if plan.tests().is_empty() {
        return with_nothing_to_run(runs, plan);
    }
    let report = judge(runs, plan, plan.tests(), retries)?;
    // A test that passed among all the others may fail on both sides only because they are left out.
    // That failure would hide a new one, so then the whole suite decides.
    let is_partial = plan.leaves_tests_out() && !report.ran_everything;
    let mut old_failures = report.blame.pre_existing.iter();
    let Some(test) = old_failures.find(|test| is_partial && has_passed(plan, test)) else {
        return Ok(report);
    };
    let warning = format!(
        "the whole suite ran, because {} passed when it was recorded and now fails at the base too; \
         it may depend on other tests, or the map may be old",
        test.id
    );
    let mut report = judge(runs, plan, &plan.tests().unpicked(), retries)?;
    report.warnings.push(warning);
    Ok(report)
}

fn has_passed(plan: &Plan, test: &Test) -> bool {
    let expectation = test.target().and_then(|it| plan.expected().get(&it));
    expectation == Some(&Expectation::Passed)
}

/// `tests` are the plan's, or more.
fn judge(runs: &mut impl Runs, plan: &Plan, tests: &TestsToRun, retries: u8) -> Result<Report> {
    let first = same_end::run(runs, plan, tests)?;
    let tests = &first.tests;
    let mut head = confirm::failures_of(runs, tests, first.run, retries)?;
    let mut blame = Blame::default();
    let mut base = None;
    if !head.broken.is_empty() {
        let question = Question {
            head: &head,
            tests: &tests.including(&plan.test_edits().to_compare),
            edits: plan.test_edits(),
        };
        let answer = blame::ask_base(runs, &question)?;
        blame = answer.blame;
        base = Some(answer.base_run);
    }
    let was_widened = !first.warnings.is_empty();
    let mut warnings = first.warnings;
    for test in made_flaky::find(runs, tests, &head, plan.test_edits())? {
        warnings.push(format!(
            "{} fails now and then, and the base does not, so the change has made it flaky",
            test.id
        ));
        head.flaky.remove(&test.id);
        blame.new.push(test);
    }
    let account = account::settle(runs, plan, tests, &head.run, base)?;

    let ran_everything = tests.picked().is_none();
    let why_incomplete = if !ran_everything && may_hold_no_green_test(plan, &head.run) {
        head.run.why_broken_off()
    } else {
        head.run.why_incomplete()
    };
    let why_incomplete = why_incomplete.or_else(|| why_unaccounted(plan, &account));
    let why_incomplete = match why_incomplete {
        None if !blame.pre_existing.is_empty() => why_stopped_at_old_failure(runs, &head.run)?,
        why => why,
    };
    let (verdict, reason) = verdict(&blame, why_incomplete);
    Ok(Report {
        verdict,
        reason,
        blame,
        ran_everything,
        was_widened,
        fail_alone: head.fail_alone,
        flaky: head.flaky,
        quarantined: head.run.failures_in_quarantine(),
        removed: account.removed,
        tests_run: head.run.executed(),
        state: head.run.state,
        output: head.run.output,
        warnings: [warnings, account.warnings].concat(),
    })
}

/// In `pytest unit && pytest rest`, an old failure keeps the second from ever running.
fn why_stopped_at_old_failure(runs: &mut impl Runs, head: &TestRun) -> Result<Option<String>> {
    if head.usage.is_none() {
        return Ok(None);
    }
    let has_stopped = runs
        .sessions_of_command()?
        .is_some_and(|all| all > head.sessions);
    let why = "the test command stopped at an old failure, before its next run of pytest; \
               let it go on, as with `;` in place of `&&`";
    Ok(has_stopped.then(|| why.to_owned()))
}

/// A part of the suite may well hold only tests that are skipped, or that were broken all along.
fn may_hold_no_green_test(plan: &Plan, head: &TestRun) -> bool {
    let mut executed = head.tests.iter().filter(|test| test.was_executed());
    plan.leaves_tests_out() && !executed.any(|test| has_passed(plan, test))
}

fn why_unaccounted(plan: &Plan, account: &Account) -> Option<String> {
    let absent = plan.absent().map(ToString::to_string);
    absent.or_else(|| account.unaccounted.as_ref().map(ToString::to_string))
}

/// A new failure is certain whatever else is in doubt, so it comes first.
fn verdict(blame: &Blame, why_incomplete: Option<String>) -> (Verdict, Option<String>) {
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
    match why_incomplete {
        Some(why) => (Verdict::Incomplete, Some(why)),
        None => (Verdict::NoNewFailures, None),
    }
}

/// The report still names the tests that the change deletes.
fn with_nothing_to_run(runs: &mut impl Runs, plan: &Plan) -> Result<Report> {
    let mut account = Account::default();
    if plan.absent().is_none() {
        account = account::settle(runs, plan, plan.tests(), &TestRun::default(), None)?;
    }
    let report = match (why_unaccounted(plan, &account), plan.shares()) {
        (Some(why), _) => Report::without_run(Verdict::Incomplete, why),
        (None, Some(shares)) if plan.leaves_tests_out() => {
            let tests = count(shares.left_out().tests, "test");
            let reason = match plan.basis() {
                Basis::Maps => format!("the test map leaves none of its {tests} to run here"),
                _ => format!("other shards have all {tests}"),
            };
            Report::without_run(Verdict::NoNewFailures, reason)
        }
        (None, _) => Report::without_run(Verdict::NoCoverage, why_no_coverage(plan)),
    };
    Ok(Report {
        removed: account.removed,
        warnings: account.warnings,
        ..report
    })
}

fn why_no_coverage(plan: &Plan) -> String {
    match plan.routes().uncovered.first() {
        Some(file) => format!(
            "no test covers the change ({}: {}); set a scope, or run its tests yourself",
            file.path, file.message
        ),
        None if plan.nothing_changed() => "nothing changed".into(),
        None if plan.test_edits().deleted.is_empty() => "pytest found no test".into(),
        None => "the change only deletes tests".into(),
    }
}
