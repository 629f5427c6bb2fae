//! More tests for a selection whose run has left something behind that they can see.

use gw_impact::{Selection, Unusable};

use crate::plan::findings::MapFindings;
use crate::plan::model::Plan;
use crate::test_run::TestRun;
use crate::tests_to_run::TestsToRun;

/// After this many wider runs, the whole suite is cheaper than another try.
const MAX_WIDENINGS: usize = 2;

pub struct Widening {
    /// These include the tests that have run, since it takes those to leave it behind again.
    pub tests: TestsToRun,
    pub why: String,
}

impl Widening {
    /// `run` is a run of `tests` that has taken snapshots. `of_files` are the readers of the files
    /// that it has written.
    pub fn after(
        run: &TestRun,
        tests: &TestsToRun,
        findings: &MapFindings,
        of_files: &[Selection],
        plan: &Plan,
    ) -> Result<Option<Self>, Unusable> {
        // This comes first, because a newer pytest ends such a run with an error of its own.
        if tests.picked().is_some() && run.observed.has_left_harmful_garbage {
            let why = "the tests left a file or another resource open, whose warning can fail any later test";
            return Ok(Some(Self::to_whole_suite(tests, why.into())));
        }
        let Some(picked) = tests.picked().filter(|_| run.has_ended_in_order()) else {
            return Ok(None);
        };
        let maps: Vec<_> = findings.fitting.iter().map(|(map, _)| map).collect();
        // A guard may have kept the one test that imports it from failing, and others may have none.
        let is_changed = |module: &&String| {
            findings
                .fitting
                .iter()
                .any(|(_, it)| it.to_load.contains(*module))
        };
        // A test file that skips itself does not load either.
        let is_test_file =
            |module: &String| findings.known.iter().any(|it| it.target.file == *module);
        if let Some(module) = run
            .failed_imports()
            .filter(is_changed)
            .find(|it| !is_test_file(it))
        {
            return Ok(Some(Self::to_whole_suite(
                tests,
                format!("{module} fails to import"),
            )));
        }
        let observed = &run.observed;
        let leftovers = match (&observed.leftovers, &observed.snapshot_error) {
            (Some(leftovers), None) => leftovers,
            _ if run.executed() == 0 => return Ok(None),
            (_, error) => {
                let error = error.as_deref().unwrap_or("pytest took no snapshot");
                let why = format!("nothing shows what the tests have left behind ({error})");
                return Ok(Some(Self::to_whole_suite(tests, why)));
            }
        };
        let gone = findings.gone();
        let mut wider = picked.clone();
        let mut why = None;
        let of_memory = gw_impact::widen(&maps, picked, &findings.head_memory, leftovers)?;
        for selection in of_memory.iter().chain(of_files) {
            if let Some(why) = selection.whole_because() {
                return Ok(Some(Self::to_whole_suite(tests, why.to_string())));
            }
            for (test, reason) in selection.targets.iter() {
                let runs_here = !plan.is_of_another_shard(&test.file) && plan.is_asked_for(&test);
                if runs_here && !picked.holds(&test) && !gone.holds(&test) {
                    why.get_or_insert_with(|| reason.to_string());
                    wider.add(test, reason);
                }
            }
        }
        Ok(why.map(|why| Self {
            tests: tests.only(wider),
            why,
        }))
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
        }
    }
}
