//! The base: its stored results, and runs in a fresh checkout of its commit.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use gw_changes::{Head, Repo, Worktree, is_lfs_pointer};
use gw_cli::output;
use gw_project::{ImportRoots, Project, RepoPath};

use crate::ignored_files;
use crate::runner::{Job, Purpose, Runner};
use crate::store::{Baseline, BaselineKey, Store};
use crate::test_run::{TestRun, Usage};
use crate::tests_to_run::{Arguments, Membership, TestsToRun};
use crate::whole_paths::{self, WholePaths};
use crate::workspace::Workspace;

pub struct Base<'a> {
    pub commit: &'a str,
    workspace: &'a Workspace,
    runner: &'a Runner,
    repo: &'a Repo,
    store: &'a Store,
    project: Project<'a>,
    /// The checkout is made on first use, and only once even if that fails.
    checkout: OnceCell<Result<Checkout>>,
    /// The files that were copied into the checkout because the head used them.
    pub borrowed: BTreeSet<String>,
    pub has_every_ignored_file: bool,
}

/// What the base's checkout gets from the head's before a run.
#[derive(Default)]
pub struct FilesOfHead {
    /// Git ignores these. Each is copied if the base lacks it.
    pub ignored: Vec<String>,
    /// A CI step has edited these.
    pub edited: Vec<String>,
}

struct Checkout {
    worktree: Worktree,
    import_roots: ImportRoots,
}

impl<'a> Base<'a> {
    /// The error says why there is no base.
    pub fn new(workspace: &'a Workspace, runner: &'a Runner) -> Result<Self> {
        let commit = &workspace.range()?.base;
        let repo = workspace.repo()?;
        Ok(Self {
            commit,
            workspace,
            runner,
            repo,
            store: workspace.store()?,
            project: Project::at(repo, &Head::Commit(commit.clone()))?,
            checkout: OnceCell::new(),
            borrowed: BTreeSet::new(),
            has_every_ignored_file: false,
        })
    }

    fn key(&self, tests: &TestsToRun) -> BaselineKey {
        BaselineKey {
            commit: self.commit.to_owned(),
            script: self.runner.identity(tests),
            setup_command: self.runner.setup_command.clone().unwrap_or_default(),
        }
    }

    pub fn forget_stored(&self, tests: &TestsToRun) {
        // Single tests are picked from the same arguments, and are stored under another key.
        for tests in [tests.unpicked(), tests.only(Default::default())] {
            self.store
                .forget_baselines(&self.key(&self.own_part(&tests)));
        }
    }

    pub fn failures_without_causes(&self) -> HashSet<String> {
        let key = self.key(&TestsToRun::WholeSuite);
        self.store.failures_without_causes(&key)
    }

    /// Leaves out what only the head has, which a runner would refuse.
    pub fn own_part(&self, tests: &TestsToRun) -> TestsToRun {
        if !self.project.tree().has(self.runner.folder.path()) {
            return TestsToRun::Nothing;
        }
        match tests {
            // A command that takes no targets gives the same results whatever they are.
            TestsToRun::Arguments(_) if !self.runner.command.takes_targets => {
                TestsToRun::WholeSuite
            }
            TestsToRun::Arguments(arguments) => self.own_arguments(arguments),
            TestsToRun::Picked { tests: picked, .. } => {
                let added = self.workspace.changed.iter().filter(|file| file.is_added);
                let added: HashSet<&str> = added.map(|file| file.path.as_str()).collect();
                let mut picked = picked.clone();
                picked.retain_files(|file| !added.contains(file));
                match self.own_part(&tests.unpicked()) {
                    TestsToRun::Nothing => TestsToRun::Nothing,
                    within => within.only(picked),
                }
            }
            TestsToRun::WholeSuite | TestsToRun::Nothing => tests.clone(),
        }
    }

    fn own_arguments(&self, arguments: &Arguments) -> TestsToRun {
        let mut own = arguments.clone();
        let folder = self.runner.folder.path();
        own.words.retain(|word| !self.is_only_at_head(word, folder));
        own.paths
            .retain(|path| !self.is_only_at_head(path, RepoPath::ROOT));
        let has_lost_every_path = own != *arguments
            && own.paths.is_empty()
            && own.words.iter().all(|it| it.starts_with('-'));
        if has_lost_every_path {
            return TestsToRun::Nothing;
        }
        TestsToRun::named_by(own)
    }

    /// A word that is a path on neither side is an option or its value, and stays.
    fn is_only_at_head(&self, word: &str, folder: RepoPath<'_>) -> bool {
        let path = folder.join(whole_paths::path_of(word).as_str());
        let path = RepoPath::new(&path);
        let looks_like_test_file = !word.starts_with('-') && path.is_python();
        let is_path = looks_like_test_file || self.repo.root().join(path.as_str()).exists();
        let tree = self.project.tree();
        // Git lists a link or a submodule as a file, and nothing below it.
        let is_linked = path.folders().any(|above| tree.has_file(above));
        is_path && !tree.has(path) && !is_linked
    }

    /// The targets by which a run is stored.
    fn targets_of(&self, tests: &TestsToRun) -> Vec<String> {
        match tests {
            TestsToRun::WholeSuite if !self.runner.command.takes_targets => Vec::new(),
            _ => tests.listing(&self.workspace.whole_suite.paths),
        }
    }

    /// `head` is what the head ran with. A run with other packages installed is of no use.
    fn usable_baselines(&self, tests: &TestsToRun, head: Option<&Usage>) -> Vec<Baseline> {
        let is_usable = |baseline: &Baseline| match (head, &baseline.run.usage) {
            (Some(head), Some(base)) => {
                head.prefix != base.prefix || head.environment == base.environment
            }
            _ => true,
        };
        self.store
            .baselines(&self.key(tests))
            .filter(is_usable)
            .collect()
    }

    pub fn stored(&self, tests: &TestsToRun, head: Option<&Usage>) -> Option<TestRun> {
        let own = Some(self.own_part(tests)).filter(|own| !own.is_empty())?;
        let targets = self.targets_of(&own);
        let mut baselines = self.usable_baselines(&own, head).into_iter();
        Some(baselines.find(|it| it.targets == targets)?.run)
    }

    /// What these tests did in a stored run of the same targets, or of more.
    pub fn stored_holding(&self, tests: &TestsToRun, head: Option<&Usage>) -> Option<TestRun> {
        let own = Some(self.own_part(tests)).filter(|own| !own.is_empty())?;
        let wanted_targets = self.targets_of(&own);
        let wanted = Membership::of(&own);
        for Baseline { targets, mut run } in self.usable_baselines(&own, head) {
            if targets == wanted_targets {
                return Some(run);
            }
            let stored = WholePaths::of(&targets);
            let has_options = targets.iter().any(|target| target.starts_with('-'));
            if has_options || !wanted_targets.iter().all(|target| stored.holds(target)) {
                continue;
            }
            run.tests.retain(|test| wanted.has_test(test));
            // If none is left, the runner's ids do not show their files.
            if !run.tests.is_empty() {
                return Some(run);
            }
        }
        None
    }

    /// Runs the tests now, and stores the result.
    pub fn run(
        &mut self,
        tests: &TestsToRun,
        of_head: &FilesOfHead,
        takes_snapshots: bool,
    ) -> Result<TestRun> {
        let tests = self.own_part(tests);
        if tests.is_empty() {
            return Ok(TestRun::default());
        }
        let checkout = match self.checkout.get_or_init(|| self.check_out()) {
            Ok(checkout) => checkout,
            Err(error) => return Ok(TestRun::none(format!("{error:#}"))),
        };
        let folder = checkout.worktree.path();
        let FilesOfHead { ignored, edited } = of_head;
        for path in edited {
            // The file need not be there.
            let _ = fs::remove_file(folder.join(path));
        }
        for path in ignored.iter().chain(edited) {
            let is_copied = ignored_files::copy(Path::new(path), self.repo.root(), folder)
                .with_context(|| format!("cannot copy {path} for the base; check TMPDIR"))?;
            if is_copied {
                self.borrowed.insert(path.clone());
            }
        }
        let label = if takes_snapshots {
            "seeing what these tests leave behind at the base"
        } else {
            "testing the base"
        };
        let mut run = self.runner.run(&Job {
            label,
            checkout: folder,
            import_roots: &checkout.import_roots,
            tests: &tests,
            purpose: Purpose::TestBase { takes_snapshots },
        })?;
        if let Some(why) = &mut run.cut_short
            && run.tests.is_empty()
            && self.runner.setup_command.is_none()
        {
            *why += "; if a fresh checkout needs installing, pass --setup-command";
        }
        Ok(self.keep(&tests, run))
    }

    /// Runs the tests ahead of any run of the head, which could show what the base needs.
    pub fn run_with_all_ignored_files(&mut self, tests: &TestsToRun) -> Result<TestRun> {
        self.copy_every_ignored_file()?;
        self.run(tests, &FilesOfHead::default(), false)
    }

    /// An import that fails at the head does not show which files it would have needed.
    pub fn collect(&mut self, tests: &TestsToRun) -> Result<TestRun> {
        let tests = self.own_part(tests);
        if tests.is_empty() {
            return Ok(TestRun::default());
        }
        self.copy_every_ignored_file()?;
        match self.checkout.get_or_init(|| self.check_out()) {
            Ok(checkout) => self.runner.run(&Job {
                label: "collecting the base's tests",
                checkout: checkout.worktree.path(),
                import_roots: &checkout.import_roots,
                tests: &tests,
                purpose: Purpose::Collect,
            }),
            Err(error) => Ok(TestRun::none(format!("{error:#}"))),
        }
    }

    fn copy_every_ignored_file(&mut self) -> Result<()> {
        if let Ok(checkout) = self.checkout.get_or_init(|| self.check_out()) {
            ignored_files::copy_all(self.repo, checkout.worktree.path())?;
            self.has_every_ignored_file = true;
        }
        Ok(())
    }

    /// The first of `paths` that the head has in full, and the base's checkout as a pointer.
    pub fn first_lfs_pointer<'p>(
        &self,
        mut paths: impl Iterator<Item = &'p String>,
    ) -> Option<&'p str> {
        let base = self.checkout.get()?.as_ref().ok()?.worktree.path();
        let head = self.repo.root();
        let lacks =
            |path: &&String| is_lfs_pointer(&base.join(path)) && !is_lfs_pointer(&head.join(path));
        paths.find(lacks).map(String::as_str)
    }

    fn check_out(&self) -> Result<Checkout> {
        let worktree = Worktree::new(self.repo, self.commit)?;
        self.runner.set_up(worktree.path())?;
        let files = self.project.tree().all_files(self.repo)?;
        Ok(Checkout {
            worktree,
            import_roots: ImportRoots::find(&self.project, &files),
        })
    }

    /// A run that did not get everywhere may do so once the environment is mended, so it is not kept.
    fn keep(&self, tests: &TestsToRun, run: TestRun) -> TestRun {
        let baseline = Baseline {
            targets: self.targets_of(tests),
            run,
        };
        if baseline.run.why_broken_off().is_none()
            && let Err(error) = self.store.keep_baseline(&self.key(tests), &baseline)
        {
            output::warning(&format!(
                "cannot store the base's results in {}: {error}",
                self.store.folder.display()
            ));
        }
        baseline.run
    }
}
