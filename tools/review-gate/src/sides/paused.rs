//! A run that has collected the suite and taken its snapshot, and that waits to be told its tests.
//!
//! Choosing them needs that snapshot, so this spares a second collection.

use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use anyhow::Result;
use gw_impact::{Memory, Reason, Target, Targets};
use gw_project::ImportRoots;

use crate::coverage::Coverage;
use crate::runner::{Handover, Job, Purpose, Runner};
use crate::test_run::TestRun;
use crate::tests_to_run::TestsToRun;

/// What a paused run goes on to do. It owns what a [`Purpose`] borrows, since it outlives its caller.
#[derive(Clone)]
pub enum Sequel {
    Test(Option<Coverage>),
    Record {
        folders: Vec<String>,
        junit_copy: Option<PathBuf>,
    },
}

impl Sequel {
    pub fn purpose(&self) -> Purpose<'_> {
        match self {
            Self::Test(coverage) => Purpose::Test {
                coverage: coverage.as_ref(),
                takes_snapshots: true,
            },
            Self::Record {
                folders,
                junit_copy,
            } => Purpose::Record {
                folders,
                junit_copy: junit_copy.as_deref(),
                knows_start: false,
            },
        }
    }
}

pub struct PausedRun {
    selection: Sender<Targets>,
    thread: Option<JoinHandle<Result<TestRun>>>,
}

impl PausedRun {
    /// The snapshot is `None` if the run has ended without one.
    pub fn start(
        runner: &Runner,
        checkout: PathBuf,
        import_roots: ImportRoots,
        sequel: Sequel,
    ) -> (Self, Option<Vec<Memory>>) {
        let (memory, memory_received) = mpsc::channel();
        let (selection_sent, selection) = mpsc::channel();
        let runner = runner.clone();
        let thread = thread::spawn(move || {
            let job = Job {
                label: "collecting the tests",
                checkout: &checkout,
                import_roots: &import_roots,
                tests: &TestsToRun::WholeSuite,
                purpose: sequel.purpose(),
            };
            runner.run_with_pause(&job, Handover { memory, selection })
        });
        let paused = Self {
            selection: selection_sent,
            thread: Some(thread),
        };
        (
            paused,
            memory_received.recv().ok().filter(|it| !it.is_empty()),
        )
    }

    /// Whether it has collected just what a run of these tests would.
    pub fn can_run(tests: &TestsToRun) -> bool {
        matches!(tests.unpicked(), TestsToRun::WholeSuite)
    }

    pub fn resume(mut self, tests: &TestsToRun) -> Result<TestRun> {
        let everything = || Targets::all_for([Target::whole(".")], &Reason::InQuestion);
        let mut run = self.finish(tests.picked().cloned().unwrap_or_else(everything))?;
        tests.drop_other_skips(&mut run);
        Ok(run)
    }

    fn finish(&mut self, tests: Targets) -> Result<TestRun> {
        // A run that has died reads no selection, and its result says why.
        let _ = self.selection.send(tests);
        match self.thread.take().map(JoinHandle::join) {
            Some(Ok(run)) => run,
            Some(Err(panic)) => std::panic::resume_unwind(panic),
            None => Ok(TestRun::default()),
        }
    }
}

impl Drop for PausedRun {
    /// With no test to run, pytest ends in its usual way, so that the project can clear up.
    fn drop(&mut self) {
        let _ = self.finish(Targets::default());
    }
}
