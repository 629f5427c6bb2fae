//! `record`: runs the plan under the recorder, and writes the test map.

mod summary;

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use anyhow::{Context, Result, bail};
use gw_cli::{Common, Outcome, output};
use gw_files::atomic;
use gw_impact::{Reason, State, Target, Targets, TimedTest};

use crate::always_run::AlwaysRun;
use crate::args::RecordArgs;
use crate::decide::audit::Audit;
use crate::decide::confirm;
use crate::maps;
use crate::plan::Checkout;
use crate::recording::{Before, Request, Update, unrecorded};
use crate::render::failures;
use crate::runner::Purpose;
use crate::sides::HeadSide;
use crate::test_run::{Test, TestRun};
use crate::tests_to_run::{Membership, TestsToRun};
use crate::workspace::{RunnerFlags, Workspace};
use summary::Summary;

/// This is what `--junitxml` holds when the map was up to date and no test ran.
const EMPTY_JUNIT: &str = "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n\
                           <testsuites><testsuite name=\"pytest\" tests=\"0\"/></testsuites>\n";

pub fn run(args: &RecordArgs, common: &Common) -> Result<Outcome> {
    let workspace = Workspace::of_checkout(&args.command)?;
    // The usual map's place is the program's own, so whatever is there may be replaced.
    if let Some(named) = args.maps.paths.first() {
        maps::check_replaceable(named)?;
    }
    let flags = RunnerFlags {
        timeout: args.timeout,
        ..RunnerFlags::default()
    };
    let runner = workspace.runner(&args.command, &flags)?;
    let request = Request {
        named_maps: &args.maps.paths,
        shard: args.maps.shard,
        is_refresh: args.refresh,
        is_audit: args.audit,
        junit_copy: args.junitxml.clone(),
    };
    let before = Before::gather(&workspace, &runner, &request)?;
    let mut update = Update::plan(&workspace, &runner, &request, before)?;

    let junit_copy = args.junitxml.as_deref();
    let (tests, run) = run_and_widen(&mut update, junit_copy)?;
    let judgement = judge(
        &update.head,
        &tests,
        &run,
        junit_copy,
        workspace.settings.retries,
    )?;
    failures::show(&judgement.tracebacks, common)?;
    let mut summary = Summary {
        map: update.map_path(),
        tests_recorded: run.tests.iter().filter(|it| !it.is_whole_path()).count(),
        tests_in_map: count_cases(update.findings.known.iter().cloned()),
        leaves_map: update.leaves_map(),
        audit: update
            .plan
            .audited()
            .map(|it| Audit::of(it, &judgement.failed)),
        why_whole: update.plan.basis().why_whole().cloned(),
        always_run: AlwaysRun::default(),
        failed: judgement.failed,
        flaky: judgement.flaky,
        quarantined: run.failures_in_quarantine(),
        now_skipped: skipped_by_broken_import(&run, &update.findings.known),
    };
    if !update.leaves_map() {
        let mut others = Vec::new();
        if args.maps.shard.is_some() {
            others = left_to_others(&update.head, &tests)?;
        }
        let map = update.write_map(run, others)?;
        summary.tests_in_map = count_cases(map.timed_tests());
        summary.always_run = AlwaysRun::of(&map, &workspace.settings.always_run)?;
    }
    summary.print(common)?;
    let has_missed = summary
        .audit
        .as_ref()
        .is_some_and(|it| !it.left_out.is_empty());
    let is_blocked = has_missed
        || (args.block && !(summary.failed.is_empty() && summary.now_skipped.is_empty()));
    Ok(Outcome::pass_if(!is_blocked))
}

/// Returns the last run, and the tests that it had.
fn run_and_widen(
    update: &mut Update<'_>,
    junit_copy: Option<&Path>,
) -> Result<(TestsToRun, TestRun)> {
    let mut tests = update.plan.tests().clone();
    if let Some(file) = junit_copy.filter(|_| tests.is_empty()) {
        atomic::write(file, EMPTY_JUNIT.as_bytes())
            .with_context(|| format!("cannot write {}; pass another --junitxml", file.display()))?;
    }
    let mut widenings = 0;
    loop {
        let run = update.run(&tests)?;
        if let Some(why) = update.why_useless(&run, &tests) {
            let mut diagnosis = failures::tracebacks(run.failed_tests(), &run.output);
            if diagnosis.is_empty() {
                diagnosis = failures::last_lines(&run.output);
            }
            output::aside(&diagnosis);
            bail!("the map is left as it was, because {why}; mend that, and record again");
        }
        let Some(widening) = update.widening(&tests, &run)? else {
            return Ok((tests, run));
        };
        output::aside(&format!(
            "more tests are recorded, because {}",
            widening.why
        ));
        update.supersede(&tests, run);
        tests = widening.following(widenings).tests;
        widenings += 1;
    }
}

struct Judgement {
    failed: Vec<Test>,
    /// The ids of the tests that failed, and then passed. The recorder may have been the cause.
    flaky: BTreeSet<String>,
    tracebacks: String,
}

/// The try without the recorder is the first of the `retries`, and is made even if there are none.
fn judge(
    head: &HeadSide<'_>,
    tests: &TestsToRun,
    recorded: &TestRun,
    junit_copy: Option<&Path>,
    retries: u8,
) -> Result<Judgement> {
    let unrecorded = unrecorded::run_if_in_doubt(head, tests, recorded, junit_copy)?;
    let judged = unrecorded.as_ref().unwrap_or(recorded);
    let mut failed: Vec<Test> = judged.failed_tests().cloned().collect();
    let failed_first: HashSet<&String> = recorded.failed_tests().map(|test| &test.id).collect();
    let have_failed_twice = failed.iter().all(|test| failed_first.contains(&test.id));
    let tries_left = retries.saturating_sub(u8::from(have_failed_twice));
    let alone = tests
        .only_these(failed.iter())
        .filter(|_| unrecorded.is_none());
    let again = || {
        head.run_for(
            Purpose::Confirm,
            "trying again",
            alone.as_ref().unwrap_or(tests),
        )
    };
    let mut flaky = confirm::passing_within(tries_left, &failed, again)?;
    failed.retain(|test| !flaky.contains(&test.id));
    let passed = judged.tests.iter().filter(|test| test.status.is_pass());
    flaky.extend(
        passed
            .map(|it| &it.id)
            .filter(|id| failed_first.contains(id))
            .cloned(),
    );
    Ok(Judgement {
        tracebacks: failures::tracebacks(failed.iter(), &judged.output),
        failed,
        flaky,
    })
}

fn count_cases(tests: impl Iterator<Item = TimedTest>) -> usize {
    tests.map(|test| test.cases as usize).sum()
}

/// The tests that passed in an earlier map, and are skipped now that a module of the project does not
/// load. The new map takes the skip for granted, so this is the only time that it can be noticed.
fn skipped_by_broken_import(run: &TestRun, known: &[TimedTest]) -> Vec<String> {
    if run.failed_imports().next().is_none() {
        return Vec::new();
    }
    let skipped = run.tests.iter().filter(|test| test.was_skipped());
    let skipped = Targets::all_for(skipped.filter_map(Test::target), &Reason::InQuestion);
    let has_turned = |test: &&TimedTest| test.state == State::Passed && skipped.holds(&test.target);
    known
        .iter()
        .filter(has_turned)
        .map(|test| test.target.to_string())
        .collect()
}

/// The tests of the other shards.
fn left_to_others(head: &HeadSide<'_>, tests: &TestsToRun) -> Result<Vec<Target>> {
    let mut collected = head.collect(&TestsToRun::WholeSuite)?.context(
        "the map is left as it was, because the suite does not load; run pytest to see why",
    )?;
    let planned = Membership::of(tests);
    collected.retain(|test| !planned.has_target(test));
    Ok(collected)
}
