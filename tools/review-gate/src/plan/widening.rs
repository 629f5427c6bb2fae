//! More tests for a selection whose run has left something behind that they can see, or has not left what they need.

use std::collections::HashSet;

use gw_impact::{Leftover, Selection, Target, Targets, Unusable};

use crate::plan::findings::MapFindings;
use crate::plan::model::Plan;
use crate::test_run::{Test, TestRun};
use crate::tests_to_run::TestsToRun;

/// After this many wider runs, the whole suite is cheaper than another try.
const MAX_WIDENINGS: usize = 2;
/// A run at the base costs about this much besides its tests.
const SECONDS_TO_START_BASE: f64 = 2.0;

pub struct Widening {
    /// These include the tests that have run, since it takes those to leave it behind again.
    pub tests: TestsToRun,
    pub why: String,
    /// Whether the selection alone may be the cause, and a run of it at the base is quicker than the added tests.
    pub is_worth_asking_base: bool,
}

impl Widening {
    /// `run` is a run of `tests` that has taken snapshots, and `at_base` is the same at the base.
    /// `of_files` are the readers of the files that `run` has written.
    pub fn after(
        run: &TestRun,
        at_base: Option<&TestRun>,
        tests: &TestsToRun,
        findings: &MapFindings,
        of_files: &[Selection],
        plan: &Plan,
    ) -> Result<Option<Self>, Unusable> {
        let Some(picked) = tests.picked() else {
            return Ok(None);
        };
        if let Some(why) = why_whole_suite(run, findings) {
            return Ok(Some(Self::to_whole_suite(tests, why)));
        }
        if !run.has_ended_in_order() || leftovers_of(run).is_none() {
            return Ok(None);
        }
        let at_base = at_base.filter(|base| has_run_alike(run, base));
        let of_memory = reached_through_memory(run, at_base, picked, findings)?;
        let all = of_memory.iter().chain(of_files);
        let Some(mut widening) = Self::to(all, tests, findings, plan) else {
            return Ok(None);
        };
        let seconds_so_far = seconds_of(tests, findings);
        let added_seconds = seconds_of(&widening.tests, findings) - seconds_so_far;
        widening.is_worth_asking_base = added_seconds
            > SECONDS_TO_START_BASE + seconds_so_far / 2.0
            && Self::to(of_files.iter(), tests, findings, plan).is_none();
        Ok(Some(widening))
    }

    /// Returns `None` if the selections add nothing to `tests`.
    fn to<'s>(
        selections: impl Iterator<Item = &'s Selection>,
        tests: &TestsToRun,
        findings: &MapFindings,
        plan: &Plan,
    ) -> Option<Self> {
        let gone = findings.gone();
        let picked = tests.picked()?;
        let mut wider = picked.clone();
        let mut why = None;
        for selection in selections {
            if let Some(why) = selection.whole_because() {
                return Some(Self::to_whole_suite(tests, why.to_string()));
            }
            for (test, reason) in selection.targets.iter() {
                let runs_here = !plan.is_of_another_shard(&test.file) && plan.is_asked_for(&test);
                if runs_here && !picked.holds(&test) && !gone.holds(&test) {
                    why.get_or_insert_with(|| reason.to_string());
                    wider.add(test, reason);
                }
            }
        }
        why.map(|why| Self {
            tests: tests.only(wider),
            why,
            is_worth_asking_base: false,
        })
    }

    /// What to run instead, if there have been this many widenings before.
    pub fn following(self, earlier: usize) -> Self {
        if earlier < MAX_WIDENINGS {
            return self;
        }
        Self::to_whole_suite(&self.tests, self.why)
    }

    pub fn to_whole_suite(tests: &TestsToRun, why: String) -> Self {
        Self {
            tests: tests.unpicked(),
            why,
            is_worth_asking_base: false,
        }
    }
}

fn why_whole_suite(run: &TestRun, findings: &MapFindings) -> Option<String> {
    // This comes first, because a newer pytest ends such a run with an error of its own.
    if run.observed.has_left_harmful_garbage {
        let why =
            "the tests left a file or another resource open, whose warning can fail any later test";
        return Some(why.into());
    }
    if !run.has_ended_in_order() {
        return None;
    }
    // A guard may have kept the one test that imports it from failing, and others may have none.
    let is_changed = |module: &&String| {
        let mut selections = findings.fitting.iter();
        selections.any(|(_, it)| it.to_load.contains(*module))
    };
    // A test file that skips itself does not load either.
    let is_test_file = |module: &String| findings.known.iter().any(|it| it.target.file == *module);
    let mut failed = run.failed_imports().filter(is_changed);
    if let Some(module) = failed.find(|it| !is_test_file(it)) {
        return Some(format!("{module} fails to import"));
    }
    if leftovers_of(run).is_none() && run.executed() > 0 {
        let error = run.observed.snapshot_error.as_deref();
        let error = error.unwrap_or("pytest took no snapshot");
        return Some(format!(
            "nothing shows what the tests have left behind ({error})"
        ));
    }
    None
}

fn leftovers_of(run: &TestRun) -> Option<&[Leftover]> {
    let leftovers = run.observed.leftovers.as_deref();
    leftovers.filter(|_| run.observed.snapshot_error.is_none())
}

/// A test that stops early at the base, as for want of a file, may leave there what the change leaves at the head.
fn has_run_alike(head: &TestRun, base: &TestRun) -> bool {
    let has_stopped = |test: &&Test| test.has_failed() || test.was_skipped();
    let stopped_at_head: HashSet<&str> = head
        .tests
        .iter()
        .filter(has_stopped)
        .map(|it| it.id.as_str())
        .collect();
    let mut stopped_at_base = base.tests.iter().filter(has_stopped);
    base.has_ended_in_order()
        && leftovers_of(base).is_some()
        && stopped_at_base.all(|it| stopped_at_head.contains(it.id.as_str()))
}

/// What the base's run leaves or lacks too is not the doing of the change.
fn reached_through_memory(
    run: &TestRun,
    at_base: Option<&TestRun>,
    picked: &Targets,
    findings: &MapFindings,
) -> Result<Vec<Selection>, Unusable> {
    let maps: Vec<_> = findings.fitting.iter().map(|(map, _)| map).collect();
    let mut selections = gw_impact::widen(
        &maps,
        picked,
        &findings.head_memory,
        leftovers_of(run).unwrap_or_default(),
        at_base.and_then(leftovers_of).unwrap_or_default(),
    )?;
    selections.extend(gw_impact::exposed_to_new_state(
        &maps,
        picked,
        &findings.head_memory,
        &run.observed.timelines,
        at_base.map_or(&[], |it| &it.observed.timelines),
    )?);

    let ran: HashSet<Target> = run.tests.iter().filter_map(Test::target).collect();
    let gone = findings.gone();
    let was_due = |test: &Target| ran.contains(test) || gone.holds(test);
    let has_set = |run: &TestRun, state: &str| run.observed.state.contains(state);
    let is_unset =
        |state: &str| !has_set(run, state) && at_base.is_none_or(|it| has_set(it, state));
    for map in maps {
        selections.push(map.dependents_of_unset_state(&was_due, &is_unset)?);
    }
    Ok(selections)
}

/// The time that the tests took when they were recorded.
fn seconds_of(tests: &TestsToRun, findings: &MapFindings) -> f64 {
    let known = findings.known.iter();
    let among = known.filter(|it| tests.picked().is_none_or(|picked| picked.holds(&it.target)));
    among.map(|it| it.seconds).sum()
}
