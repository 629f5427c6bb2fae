//! The two sides of a comparison, each with its checkout. This does the runs that the gate asks for.

mod base;
mod head;
mod lost_names;
mod paused;
pub mod stale_bytecode;
mod tested;

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Result, anyhow};
pub use base::Base;
use base::FilesOfHead;
use bstr::ByteSlice;
use gw_changes::{ChangeSet, Objects};
use gw_cli::output;
use gw_impact::{Needs, State, Target};
use gw_project::{RepoPath, Role, changes_packages};
pub use head::HeadSide;
pub use paused::Sequel;
pub use tested::Tested;

use crate::decide::fairness::{self, Circumstances, DatedFile};
use crate::decide::runs::Runs;
use crate::maps::Consultation;
use crate::plan::{MapFindings, Plan, Widening};
use crate::runner::{Purpose, Runner};
use crate::spec_kitty;
use crate::test_run::TestRun;
use crate::tests_to_run::TestsToRun;
use crate::workspace::Workspace;

/// A larger build input is taken to pin other packages, without being read.
const MAX_BUILD_INPUT_BYTES: usize = 16 << 20;

pub struct Sides<'a> {
    pub workspace: &'a Workspace,
    pub runner: &'a Runner,
    pub plan: &'a Plan,
    pub findings: &'a MapFindings,
    /// The files that earlier steps of a CI job have edited or made, which are no part of the change.
    pub edited_by_ci: Vec<String>,
    pub head: HeadSide<'a>,
    /// The error says why there is no base.
    pub base: Result<Base<'a>>,
    /// Spec Kitty's `baseline-tests.json`, if there is one.
    pub spec_kitty_baseline: Option<PathBuf>,
}

impl Runs for Sides<'_> {
    fn head(&mut self, tests: &TestsToRun) -> Result<TestRun> {
        let leaves_tests_out = self.plan.is_selection() && tests.picked().is_some();
        self.head.run(tests, leaves_tests_out)
    }

    fn widening(&mut self, tests: &TestsToRun, run: &TestRun) -> Result<Option<Widening>> {
        let of_files = self
            .consultation()
            .readers_of_written_files(self.findings)?;
        let (findings, plan) = (self.findings, self.plan);
        let widening = |at_base| {
            Widening::after(run, at_base, tests, findings, &of_files, plan)
                .map_err(|why| anyhow!("a test map {why}; record it again"))
        };
        let first = widening(None)?;
        if !first.as_ref().is_some_and(|it| it.is_worth_asking_base) {
            return Ok(first);
        }
        // Few tests leave other things in a cache than all do. The base shows whether that is all there is to it.
        let mut picked = tests.picked().cloned().unwrap_or_default();
        picked.extend(&findings.gone());
        let at_base = self.run_base(&tests.only(picked), true)?;
        if self.why_unfair(&at_base).is_some() {
            return Ok(first);
        }
        widening(Some(&at_base))
    }

    fn head_again(&mut self, tests: &TestsToRun) -> Result<TestRun> {
        self.head.run_again(tests)
    }

    fn base(&mut self, tests: &TestsToRun) -> Result<TestRun> {
        self.run_base(tests, false)
    }

    fn base_collection(&mut self, tests: &TestsToRun) -> Result<TestRun> {
        match &mut self.base {
            Ok(base) => base.collect(tests),
            Err(why) => Ok(TestRun::none(why.to_string())),
        }
    }

    fn sessions_of_command(&mut self) -> Result<Option<usize>> {
        if self.runner.command.is_default() {
            return Ok(None);
        }
        // Each pytest of a probe ends at once with the status 0, so the command goes on to the next.
        let probe = self
            .head
            .run_for(Purpose::Probe, "", &TestsToRun::WholeSuite)?;
        Ok(Some(probe.sessions))
    }

    fn stored_base(&mut self, tests: &TestsToRun) -> Option<TestRun> {
        let base = self.base.as_ref().ok()?;
        base.stored(tests, self.head.usage.as_ref())
    }

    fn stored_base_holding(&mut self, tests: &TestsToRun) -> Option<TestRun> {
        let base = self.base.as_ref().ok()?;
        base.stored_holding(tests, self.head.usage.as_ref())
    }

    fn reached_before_the_base<'t>(&mut self, tests: &[&'t Target]) -> Result<Vec<&'t Target>> {
        let Ok(base) = &self.base else {
            return Ok(Vec::new());
        };
        self.consultation()
            .reached_before(base.commit, self.findings, tests)
    }

    fn may_run_at_base(&mut self, mut skipped: Vec<Target>) -> Result<Vec<Target>> {
        let known = self.findings.known.iter();
        let recorded = known
            .filter(|it| it.state == State::Skipped)
            .map(|it| &it.target);
        let mut skipped_before: HashSet<&Target> = recorded.collect();
        let candidates = Vec::from_iter(skipped.iter().filter(|it| skipped_before.contains(it)));
        if candidates.is_empty() || self.findings.fitting.is_empty() || self.base.is_err() {
            return Ok(skipped);
        }
        for test in self.reached_before_the_base(&candidates)? {
            skipped_before.remove(test);
        }
        skipped.retain(|it| !skipped_before.contains(it));
        Ok(skipped)
    }

    fn swallowed_import(&mut self) -> Option<String> {
        lost_names::first_still_imported(self.workspace, &self.head.usage.as_ref()?.loaded)
    }

    fn is_still_defined(&mut self, test: &Target) -> bool {
        lost_names::is_still_defined(self.workspace, test)
    }

    fn first_skip_that_pins_may_cause(
        &mut self,
        skipped: Vec<Target>,
        base: &TestRun,
    ) -> Option<(Target, String)> {
        let has_setup_command = self.runner.setup_command.is_some();
        if fairness::has_own_environment(self.head.usage.as_ref(), base, has_setup_command) {
            return None;
        }
        let known = self.findings.known.iter();
        let skipped_before =
            known.filter(|it| matches!(it.state, State::Skipped | State::PartlySkipped));
        let skipped_before: HashSet<&Target> = skipped_before.map(|it| &it.target).collect();
        let test = skipped
            .into_iter()
            .find(|it| !skipped_before.contains(it))?;
        Some((test, self.changed_pins()?))
    }

    fn reported_base_failures(&mut self) -> HashSet<String> {
        let Ok(base) = &self.base else {
            return HashSet::new();
        };
        let mut ids = base.failures_without_causes();
        if let Some(file) = &self.spec_kitty_baseline {
            match spec_kitty::baseline_failures(file, base.commit) {
                Ok(failed) => ids.extend(failed),
                Err(why) => {
                    output::warning(&format!("not using {}, since {why:#}", file.display()))
                }
            }
        }
        ids
    }

    fn why_unfair(&mut self, run: &TestRun) -> Option<String> {
        let base = self.base.as_ref().ok()?;
        let mut changed_inputs = Vec::new();
        for file in &self.workspace.changed {
            let may_be_built_from = !matches!(file.role, Role::Test | Role::Document);
            if may_be_built_from && !self.edited_by_ci.contains(&file.path) {
                changed_inputs.push(self.dated(&file.path));
            }
        }
        let borrowed: Vec<DatedFile> = base.borrowed.iter().map(|path| self.dated(path)).collect();
        let changed_pins = self.changed_pins();
        let changed = self.workspace.changed.iter().map(|file| &file.path);
        let opened = self.head.usage.iter().flat_map(|usage| &usage.opened);
        let circumstances = Circumstances {
            lfs_pointer: base.first_lfs_pointer(changed.chain(opened)),
            has_every_ignored_file: base.has_every_ignored_file,
            nothing_changed: self.workspace.changed.is_empty(),
            changed_pins: changed_pins.as_deref(),
            has_setup_command: self.runner.setup_command.is_some(),
            head: self.head.usage.as_ref(),
            changed_inputs: &changed_inputs,
            borrowed: &borrowed,
            too_large_to_copy: self.head.too_large_to_copy(),
        };
        fairness::why_unfair(&circumstances, run)
    }
}

impl Sides<'_> {
    fn run_base(&mut self, tests: &TestsToRun, takes_snapshots: bool) -> Result<TestRun> {
        let base = match &mut self.base {
            Ok(base) => base,
            Err(why) => return Ok(TestRun::none(why.to_string())),
        };
        let mut of_head = FilesOfHead {
            ignored: self.head.ignored_files_used()?,
            edited: self.edited_by_ci.clone(),
        };
        of_head.edited.retain(|path| self.head.has_used(path));
        base.run(tests, &of_head, takes_snapshots)
    }

    fn consultation(&self) -> Consultation<'_> {
        Consultation {
            workspace: self.workspace,
            own_files: Vec::new(),
            needs: Needs::estimate(),
            snapshots: None,
        }
    }

    fn dated(&self, path: &str) -> DatedFile {
        DatedFile {
            path: path.to_owned(),
            modified: self.modified(path),
        }
    }

    fn modified(&self, path: &str) -> Option<SystemTime> {
        self.workspace
            .root
            .join(path)
            .metadata()
            .ok()?
            .modified()
            .ok()
    }

    /// The first changed file that pins other packages than it did at the base.
    fn changed_pins(&self) -> Option<String> {
        let ChangeSet::Compared { repo, changes, .. } = &self.workspace.change else {
            return None;
        };
        let mut objects = Objects::new(repo);
        for (change, file) in changes.iter().zip(&self.workspace.changed) {
            if file.role != Role::BuildInput || self.edited_by_ci.contains(&file.path) {
                continue;
            }
            let [old, new] = [&change.base, &change.head].map(|version| match version {
                Some(entry) => objects.read(change.path.as_bstr(), entry, MAX_BUILD_INPUT_BYTES),
                None => Ok(Vec::new()),
            });
            let is_harmless = match (old, new) {
                (Ok(old), Ok(new)) => !changes_packages(
                    RepoPath::new(&file.path),
                    &old.to_str_lossy(),
                    &new.to_str_lossy(),
                ),
                _ => false,
            };
            if !is_harmless {
                return Some(file.path.clone());
            }
        }
        None
    }
}
