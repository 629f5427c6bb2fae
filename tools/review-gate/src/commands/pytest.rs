//! `pytest`: stands in for pytest at the desk, which is what `pytest --gatewright` runs.
//!
//! The output and the exit code are pytest's own. This adds one line on what was left out.

use std::collections::HashSet;

use anyhow::Result;
use gw_cli::output::{self, count, printable};
use gw_cli::{Outcome, style};
use gw_impact::Target;

use crate::args::{CommandArgs, PytestArgs};
use crate::recording::{Before, Request, Update, unrecorded};
use crate::runner::{self, Terminal};
use crate::test_run::{Test, TestRun};
use crate::tests_to_run::TestsToRun;
use crate::workspace::{RunnerFlags, Workspace};

/// These are from `pytest.ExitCode`.
const TESTS_FAILED: i32 = 1;
const INTERRUPTED: i32 = 2;
const NO_TESTS_COLLECTED: i32 = 5;

pub fn run(args: &PytestArgs) -> Result<Outcome> {
    let command = CommandArgs {
        test_command: None,
        pytest_arguments: args.arguments.clone(),
    };
    let workspace = Workspace::as_typed(&command)?;
    let flags = RunnerFlags {
        python: args.python.clone(),
        ..RunnerFlags::default()
    };
    let mut runner = workspace.runner(&command, &flags)?;
    let is_debugging = runner.terminal.is_some();
    let request = Request::default();
    let before = Before::gather(&workspace, &runner, &request)?;
    runner.terminal = Some(Terminal::AsPytest {
        first: before.earlier_failures(),
    });
    let mut update = Update::plan(&workspace, &runner, &request, before)?;

    let Ran {
        tests,
        run,
        why_no_map,
    } = run_and_widen(&mut update)?;
    let mut unrecorded = None;
    if why_no_map.is_none() && !update.leaves_map() && !is_debugging {
        unrecorded = unrecorded::run_if_in_doubt(&update.head, &tests, &run, None)?;
    }
    let judged = unrecorded.as_ref().unwrap_or(&run);
    let outcome = Outcome::Relayed(exit_code(&update, &tests, judged));
    let mut line = what_was_left_out(&update, &tests);
    if unrecorded.is_some() {
        line += "; they ran again without the recorder, which may have caused a failure";
    }
    let quarantined = judged.failures_in_quarantine().len();
    if quarantined > 0 {
        line += &format!("; {} in quarantine", count(quarantined, "failure"));
    }
    match why_no_map {
        Some(why) => line += &format!("; the map is left as it was, because {why}"),
        None if update.leaves_map() => {}
        None => {
            let others = left_after_failure(&run);
            update.write_map(run, others)?;
        }
    }
    output::text(&format!(
        "{}: {}\n",
        style::strong("gatewright"),
        printable(&line)
    ))?;
    Ok(outcome)
}

struct Ran {
    tests: TestsToRun,
    run: TestRun,
    why_no_map: Option<String>,
}

fn run_and_widen(update: &mut Update<'_>) -> Result<Ran> {
    let mut tests = update.plan.tests().clone();
    let mut widenings = 0;
    loop {
        let run = update.run(&tests)?;
        let mut why_no_map = update.why_useless(&run, &tests);
        if why_no_map.is_none()
            && let Some(widening) = update.widening(&tests, &run)?
        {
            if run.failed_tests().next().is_none() && run.cut_short.is_none() {
                output::aside(&format!(
                    "gatewright: more tests run, because {}",
                    printable(&widening.why)
                ));
                update.supersede(&tests, run);
                tests = widening.following(widenings).tests;
                widenings += 1;
                continue;
            }
            // The user has a failure to mend first. With the old map, the next run widens in turn.
            why_no_map = Some(format!(
                "more tests must run once these pass: {}",
                widening.why
            ));
        }
        return Ok(Ran {
            tests,
            run,
            why_no_map,
        });
    }
}

/// A function that has failed runs next time in any case, whatever cases of it are left.
fn left_after_failure(run: &TestRun) -> Vec<Target> {
    let failed: HashSet<Target> = run.failed_tests().filter_map(Test::target).collect();
    let left = run.observed.left_after_failure.iter();
    left.filter(|test| !failed.contains(test))
        .cloned()
        .collect()
}

fn exit_code(update: &Update<'_>, tests: &TestsToRun, run: &TestRun) -> u8 {
    let has_failed_only_in_quarantine = run.cut_short.is_none()
        && run.failed_tests().next().is_none()
        && !run.failures_in_quarantine().is_empty();
    let code = match run.exit_code {
        _ if runner::was_interrupted() => INTERRUPTED,
        // Arguments that match no test are an error of pytest's own, and a selection of none is not.
        None if tests.is_empty() && !update.plan.leaves_tests_out() => NO_TESTS_COLLECTED,
        None if tests.is_empty() => 0,
        Some(NO_TESTS_COLLECTED) if update.plan.leaves_tests_out() => 0,
        Some(TESTS_FAILED) if has_failed_only_in_quarantine => 0,
        Some(code) => code,
        None => INTERRUPTED,
    };
    u8::try_from(code).unwrap_or(u8::MAX)
}

fn what_was_left_out(update: &Update<'_>, tests: &TestsToRun) -> String {
    let (Some(picked), Some(shares)) = (tests.picked(), update.plan.shares()) else {
        return match update.plan.basis().why_whole() {
            Some(why) => format!("no test was left out, because {}", why.without_advice()),
            None => "no test was left out".into(),
        };
    };
    let mut left_out = shares.left_out();
    let all = count(shares.planned.tests + left_out.tests, "test");
    let planned = update.plan.tests().picked().unwrap_or(picked);
    for test in &update.findings.known {
        let is_added = picked.holds(&test.target) && !planned.holds(&test.target);
        if is_added {
            left_out.tests = left_out.tests.saturating_sub(test.cases as usize);
            left_out.seconds -= test.seconds;
        }
    }
    let saved = format!("which saved {:.1} s", left_out.seconds.max(0.0));
    match (tests.is_empty(), left_out.tests) {
        (true, 0) => "the arguments match no test".into(),
        (true, _) => format!("nothing to run; no edit reaches any of {all}, {saved}"),
        (false, left_out) => format!("{left_out} of {all} left out, {saved}"),
    }
}
