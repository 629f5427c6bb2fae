//! The base: its stored results, and runs in a fresh checkout of its commit.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};
use gw_changes::{Head, Worktree};
use gw_cli::output;
use gw_project::{ImportRoots, Project};

use crate::ignored_files;
use crate::runner::{Job, Purpose};
use crate::store::{Baseline, BaselineKey};
use crate::targets::{self, WholePaths};
use crate::test_run::{TestRun, Usage};
use crate::workspace::Equipment;

pub struct Base<'a> {
    equipment: &'a Equipment,
    pub key: BaselineKey<'a>,
    project: Project<'a>,
    /// The checkout is made on first use, and only once even if that fails.
    checkout: OnceCell<Result<Checkout>>,
    /// The ignored files that were copied into the checkout because the head used them.
    pub borrowed: BTreeSet<String>,
}

struct Checkout {
    worktree: Worktree,
    import_roots: ImportRoots,
}

impl<'a> Base<'a> {
    pub fn new(equipment: &'a Equipment, commit: &'a str) -> Result<Self> {
        let runner = &equipment.runner;
        Ok(Self {
            equipment,
            key: BaselineKey {
                commit,
                script: &equipment.identity,
                setup_command: runner.setup_command.as_deref().unwrap_or_default(),
            },
            project: Project::at(&equipment.repo, &Head::Commit(commit.to_owned()))?,
            checkout: OnceCell::new(),
            borrowed: BTreeSet::new(),
        })
    }

    /// Leaves out the targets that only the head has, which a runner would refuse. Returns `None`
    /// if that leaves nothing to run.
    pub fn own_targets(&self, targets: &[String]) -> Option<Vec<String>> {
        // A command that takes no targets gives the same results whatever they are.
        let runner = &self.equipment.runner;
        if !runner.command.takes_targets && !runner.selects_in_pytest() {
            return Some(Vec::new());
        }
        let mut own = targets.to_vec();
        own.retain(|target| !self.is_only_at_head(target));
        let has_lost_every_path =
            own.len() < targets.len() && own.iter().all(|word| word.starts_with('-'));
        if own.is_empty() || has_lost_every_path {
            return None;
        }
        Some(own)
    }

    /// A word that is a path on neither side is an option or its value, and stays.
    fn is_only_at_head(&self, target: &str) -> bool {
        let path = targets::path_of(target);
        let looks_like_test_file = !target.starts_with('-') && path.is_python();
        let is_path =
            looks_like_test_file || self.equipment.repo.root().join(path.as_str()).exists();
        is_path && !self.project.tree().has(path)
    }

    /// `head` is what the head ran with. A run with other packages installed is of no use.
    fn usable_baselines(&self, head: Option<&Usage>) -> impl Iterator<Item = Baseline> {
        let baselines = self.equipment.store.baselines(self.key);
        baselines.filter(move |baseline| match (head, &baseline.run.usage) {
            (Some(head), Some(base)) => {
                head.prefix != base.prefix || head.environment == base.environment
            }
            _ => true,
        })
    }

    pub fn stored(&self, targets: &[String], head: Option<&Usage>) -> Option<TestRun> {
        let own = self.own_targets(targets)?;
        Some(
            self.usable_baselines(head)
                .find(|baseline| baseline.targets == own)?
                .run,
        )
    }

    /// The tests of these files, from a stored run of the same targets or of more.
    pub fn stored_holding(&self, files: &[String], head: Option<&Usage>) -> Option<TestRun> {
        let own = self.own_targets(files)?;
        let wanted = WholePaths::of(&own);
        for Baseline { targets, mut run } in self.usable_baselines(head) {
            if targets == own {
                return Some(run);
            }
            let stored = WholePaths::of(&targets);
            if targets::has_options(&targets) || !own.iter().all(|file| stored.holds(file)) {
                continue;
            }
            run.tests
                .retain(|test| wanted.holder_of_test(test).is_some());
            // If none is left, the runner's ids do not show their files.
            if !run.tests.is_empty() {
                return Some(run);
            }
        }
        None
    }

    /// Runs the targets now, and stores the result. `wanted_files` are ignored files to borrow.
    pub fn run(&mut self, targets: &[String], wanted_files: &[String]) -> Result<TestRun> {
        let Some(targets) = self.own_targets(targets) else {
            return Ok(TestRun::default());
        };
        let checkout = match self.checkout.get_or_init(|| self.check_out()) {
            Ok(checkout) => checkout,
            Err(error) => return Ok(TestRun::none(format!("{error:#}"))),
        };
        let folder = checkout.worktree.path();
        for path in wanted_files {
            let is_copied =
                ignored_files::copy(Path::new(path), self.equipment.repo.root(), folder)
                    .with_context(|| format!("cannot copy the ignored {path}; check TMPDIR"))?;
            if is_copied {
                self.borrowed.insert(path.clone());
            }
        }
        let runner = &self.equipment.runner;
        let mut run = runner.run(&Job {
            label: "testing the base",
            checkout: folder,
            import_roots: &checkout.import_roots,
            targets: &targets,
            purpose: Purpose::Test,
        })?;
        if let Some(why) = &mut run.cut_short
            && run.tests.is_empty()
            && runner.setup_command.is_none()
        {
            *why += "; if a fresh checkout needs installing, pass --setup-command";
        }
        Ok(self.keep(Baseline { targets, run }))
    }

    /// Runs the targets ahead of any run of the head, which could show what the base needs.
    pub fn run_with_all_ignored_files(&mut self, targets: &[String]) -> Result<TestRun> {
        if let Ok(checkout) = self.checkout.get_or_init(|| self.check_out()) {
            ignored_files::copy_all(&self.equipment.repo, checkout.worktree.path())?;
        }
        self.run(targets, &[])
    }

    fn check_out(&self) -> Result<Checkout> {
        let repo = &self.equipment.repo;
        let worktree = Worktree::new(repo, self.key.commit)?;
        self.equipment.runner.set_up(worktree.path())?;
        let import_roots = ImportRoots::find(&self.project, &self.project.tree().all_files(repo)?);
        Ok(Checkout {
            worktree,
            import_roots,
        })
    }

    /// A run that did not get everywhere may do so once the environment is mended, so it is not kept.
    fn keep(&self, baseline: Baseline) -> TestRun {
        let run = &baseline.run;
        let is_whole = run.cut_short.is_none()
            && run.unloaded_files().next().is_none()
            && run.why_foreign().is_none();
        let store = &self.equipment.store;
        if is_whole && let Err(error) = store.keep_baseline(self.key, &baseline) {
            output::warning(&format!(
                "cannot store the base's results in {}: {error}",
                store.folder.display()
            ));
        }
        baseline.run
    }
}
