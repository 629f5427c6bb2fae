//! The head: the user's own checkout, or a fresh one of the commit that `--head` names.

use std::cell::{OnceCell, RefCell};
use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use gw_changes::{Head, Worktree};
use gw_cli::{output, style};
use gw_files::atomic;
use gw_impact::{Memory, Target, Targets};
use gw_project::{ImportRoots, RepoPath, Tree};
use walkdir::WalkDir;

use crate::coverage::Coverage;
use crate::maps::SnapshotOf;
use crate::runner::{Job, Purpose, Runner};
use crate::sides::paused::{PausedRun, Sequel};
use crate::sides::stale_bytecode;
use crate::test_run::{RunState, Test, TestRun, Usage};
use crate::tests_to_run::TestsToRun;
use crate::workspace::Workspace;
use crate::{ignored_files, plan};

const NOT_COLLECTED: &str = "pytest does not get as far as a snapshot of the collected suite";

pub struct HeadSide<'a> {
    workspace: &'a Workspace,
    runner: &'a Runner,
    /// The checkout is prepared on first use.
    checkout: OnceCell<Checkout>,
    /// Collecting takes long in a large suite, so it is done once.
    collected: OnceCell<Option<Vec<Target>>>,
    /// The test files that the last snapshot's collection has failed to load.
    not_loading: RefCell<Vec<String>>,
    /// The run that has given the snapshot, if it is to go on to the tests.
    paused: RefCell<Option<PausedRun>>,
    /// A file that is newer than this was written by the tests themselves.
    started: SystemTime,
    /// What all of this side's runs have used.
    pub usage: Option<Usage>,
    /// If this is set, the run of the plan measures coverage. A run that confirms a failure does not.
    pub coverage: Option<Coverage>,
}

struct Checkout {
    path: PathBuf,
    import_roots: ImportRoots,
    /// An ignored file or folder that a fresh checkout lacks for its size.
    too_large_to_copy: Option<String>,
    /// The fresh checkout, if the tests do not run in the user's own.
    worktree: Option<Worktree>,
}

impl<'a> HeadSide<'a> {
    pub fn new(workspace: &'a Workspace, runner: &'a Runner) -> Self {
        Self {
            workspace,
            runner,
            checkout: OnceCell::new(),
            collected: OnceCell::new(),
            not_loading: RefCell::default(),
            paused: RefCell::new(None),
            started: SystemTime::now(),
            usage: None,
            coverage: None,
        }
    }

    /// The error says why the tests cannot run.
    pub fn prepare(&self) -> Result<()> {
        self.checkout().map(drop)
    }

    fn checkout(&self) -> Result<&Checkout> {
        if let Some(checkout) = self.checkout.get() {
            return Ok(checkout);
        }
        let checkout = self.check_out()?;
        Ok(self.checkout.get_or_init(|| checkout))
    }

    fn check_out(&self) -> Result<Checkout> {
        let workspace = self.workspace;
        let repo = workspace.repo()?;
        let mut checkout = Checkout {
            path: gw_files::paths::real(&workspace.root)?,
            import_roots: ImportRoots::find(&workspace.project()?, workspace.files()?),
            too_large_to_copy: None,
            worktree: None,
        };
        let files = workspace.files()?.iter().map(String::as_str);
        stale_bytecode::remove(&checkout.path, files);
        // An untracked file can make a commit pass that would fail in any other clone.
        if let Head::Commit(id) = &workspace.head
            && (repo.commit("HEAD").as_ref() != Some(id) || !repo.changes_since(id)?.is_empty())
        {
            let worktree = Worktree::new(repo, id)?;
            self.runner.set_up(worktree.path())?;
            let too_large = ignored_files::copy_all(repo, worktree.path())?;
            // A setup command is the user's word that the checkout is complete.
            checkout.too_large_to_copy = too_large.filter(|_| self.runner.setup_command.is_none());
            checkout.path = worktree.path().to_owned();
            checkout.worktree = Some(worktree);
        }
        Ok(checkout)
    }

    pub fn too_large_to_copy(&self) -> Option<&str> {
        self.checkout.get()?.too_large_to_copy.as_deref()
    }

    pub fn run_for(
        &self,
        purpose: Purpose<'_>,
        label: &str,
        tests: &TestsToRun,
    ) -> Result<TestRun> {
        self.run_with(self.runner, purpose, label, tests)
    }

    fn run_with(
        &self,
        runner: &Runner,
        purpose: Purpose<'_>,
        label: &str,
        tests: &TestsToRun,
    ) -> Result<TestRun> {
        let checkout = self.checkout()?;
        runner.run(&Job {
            label,
            checkout: &checkout.path,
            import_roots: &checkout.import_roots,
            tests,
            purpose,
        })
    }

    /// Collects the whole suite, and fingerprints memory. The inner error says why that has failed.
    ///
    /// `sequel` is what the coming run is for, if the command has one.
    pub fn snapshot(
        &self,
        of: SnapshotOf,
        sequel: Option<&Sequel>,
    ) -> Result<Result<Vec<Memory>, String>> {
        let checkout = match self.checkout() {
            Ok(checkout) => checkout,
            Err(error) => return Ok(Err(format!("{error:#}"))),
        };
        let runner = match (of, sequel) {
            (SnapshotOf::ComingRun, Some(sequel)) => return Ok(self.pause(checkout, sequel)),
            (SnapshotOf::WiderCommand, _) => &self.runner.widened(),
            _ => self.runner,
        };
        let run = self.run_with(
            runner,
            Purpose::Snapshot,
            "collecting the tests",
            &TestsToRun::WholeSuite,
        )?;
        let unloaded = run.unloaded_files().filter(|it| it.is_whole_path());
        self.not_loading
            .replace(unloaded.map(|it| it.file.clone()).collect());
        if let Some(error) = run.observed.snapshot_error {
            return Ok(Err(format!("memory could not be fingerprinted ({error})")));
        }
        if run.observed.memory.is_empty() {
            return Ok(Err(NOT_COLLECTED.into()));
        }
        Ok(Ok(run.observed.memory))
    }

    pub fn files_that_do_not_load(&self) -> Vec<String> {
        self.not_loading.borrow().clone()
    }

    /// Takes the snapshot in a run that the next call of `resume_or_run` takes up.
    fn pause(&self, checkout: &Checkout, sequel: &Sequel) -> Result<Vec<Memory>, String> {
        let (path, roots) = (checkout.path.clone(), checkout.import_roots.clone());
        let (paused, memory) = PausedRun::start(self.runner, path, roots, sequel.clone());
        let memory = memory.ok_or(NOT_COLLECTED)?;
        self.paused.replace(Some(paused));
        Ok(memory)
    }

    /// If a run is paused, it must be one for this purpose.
    pub fn resume_or_run(
        &self,
        purpose: Purpose<'_>,
        label: &str,
        tests: &TestsToRun,
    ) -> Result<TestRun> {
        match self.paused.take().filter(|_| PausedRun::can_run(tests)) {
            Some(paused) => {
                if self.runner.terminal.is_none() {
                    output::aside(&style::faint(format!("{label}...")));
                }
                paused.resume(tests)
            }
            None => self.run_for(purpose, label, tests),
        }
    }

    pub fn run(&mut self, tests: &TestsToRun, takes_snapshots: bool) -> Result<TestRun> {
        let purpose = Purpose::Test {
            coverage: self.coverage.as_ref(),
            takes_snapshots,
        };
        let run = self.resume_or_run(purpose, "testing the head", tests)?;
        self.hand_reports_over(&run)?;
        if run.state == RunState::Completed && tests.picked().is_none() {
            let targets = tests.listing(&self.workspace.whole_suite.paths);
            self.workspace.store()?.keep_timings(&targets, &run);
        }
        self.note_usage(&run);
        Ok(run)
    }

    /// Copies the user's reports from a fresh checkout, which will be removed, into their own.
    fn hand_reports_over(&self, run: &TestRun) -> Result<()> {
        let (Some(usage), Some(worktree)) = (&run.usage, &self.checkout()?.worktree) else {
            return Ok(());
        };
        let reports = usage.reports.junit.iter().chain(&usage.reports.coverage);
        for entry in reports.flat_map(WalkDir::new).flatten() {
            if let Ok(inside) = entry.path().strip_prefix(worktree.path())
                && entry.file_type().is_file()
            {
                let target = self.workspace.root.join(inside);
                fs::read(entry.path())
                    .and_then(|report| atomic::write(&target, &report))
                    .with_context(|| {
                        format!("cannot write {}; name another file", target.display())
                    })?;
            }
        }
        Ok(())
    }

    /// A CI step may expect the JUnit report that the user asks pytest for, even if no test runs.
    pub fn write_empty_reports(&self) -> Result<()> {
        drop(self.paused.take());
        if self.runner.command.mentions_pytest() && self.runner.asks_for_junit {
            let no_test = TestsToRun::WholeSuite.only(Targets::default());
            let purpose = Purpose::Test {
                coverage: None,
                takes_snapshots: false,
            };
            self.hand_reports_over(&self.run_for(purpose, "", &no_test)?)?;
        }
        Ok(())
    }

    pub fn run_again(&mut self, tests: &TestsToRun) -> Result<TestRun> {
        let run = self.run_for(Purpose::Confirm, "testing the head again", tests)?;
        self.note_usage(&run);
        Ok(run)
    }

    fn note_usage(&mut self, run: &TestRun) {
        if let Some(usage) = &run.usage {
            self.usage.get_or_insert_default().absorb(usage.clone());
        }
    }

    pub fn has_used(&self, path: &str) -> bool {
        let usage = self.usage.as_ref();
        usage.is_some_and(|usage| usage.loaded.contains(path) || usage.opened.contains(path))
    }

    /// The files that the head's runs imported or read, that git ignores, and that were there before
    /// those runs. The base needs them too.
    pub fn ignored_files_used(&self) -> Result<Vec<String>> {
        let Some(usage) = &self.usage else {
            return Ok(Vec::new());
        };
        let known_to_git: HashSet<&String> = self.workspace.files()?.iter().collect();
        let mut used = Vec::new();
        for path in usage.loaded.union(&usage.opened) {
            if known_to_git.contains(path) || ignored_files::is_in_tools_folder(RepoPath::new(path))
            {
                continue;
            }
            let metadata = self.workspace.root.join(path).metadata();
            if metadata
                .and_then(|metadata| metadata.modified())
                .is_ok_and(|modified| modified < self.started)
            {
                used.push(path.clone());
            }
        }
        Ok(used)
    }

    fn collect_now(&self, tests: &TestsToRun) -> Result<Option<Vec<Target>>> {
        let run = self.run_for(Purpose::Collect, "collecting the tests", tests)?;
        if run.cut_short.is_some() && run.unloaded_files().next().is_some() {
            return Ok(None);
        }
        let why = run.cut_short.as_deref();
        ensure!(
            run.usage.is_some() && why.is_none(),
            "pytest must list the tests to choose among, and {}; run it by itself to see more",
            why.unwrap_or("the test command does not run pytest")
        );
        let whole_paths: Option<Vec<Target>> = run.tests.iter().map(Test::target).collect();
        Ok(whole_paths.map(|paths| [paths, run.observed.collected].concat()))
    }
}

impl plan::Checkout for HeadSide<'_> {
    fn has(&self, path: &str) -> bool {
        // Git's listing does not go into links, submodules and ignored folders.
        let is_in_commit = |repo| Tree::at(repo, &self.workspace.head).has(RepoPath::new(path));
        self.workspace.root.join(path).exists() || self.workspace.repo().is_ok_and(is_in_commit)
    }

    fn is_folder(&self, path: &str) -> bool {
        let checkout = self.checkout.get().map(|checkout| &checkout.path);
        checkout.unwrap_or(&self.workspace.root).join(path).is_dir()
    }

    fn collect(&self, tests: &TestsToRun) -> Result<Option<Vec<Target>>> {
        if let Some(collected) = self.collected.get() {
            return Ok(collected.clone());
        }
        let collected = self.collect_now(tests)?;
        Ok(self.collected.get_or_init(|| collected).clone())
    }
}
