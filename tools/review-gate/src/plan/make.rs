//! Makes the plan: the choice of tests, the audit, and this machine's share, in that order.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use gw_impact::{Reason, State, Target, Targets, TimedTest};
use gw_project::RepoPath;

use crate::plan::basis::Basis;
use crate::plan::choose::{self, Choice};
use crate::plan::facts::{Checkout, Facts, Grounds};
use crate::plan::findings::MapFindings;
use crate::plan::model::{Absent, Audited, Expectation, Plan, TestEdits};
use crate::plan::shares::Shares;
use crate::tests_to_run::{Arguments, TestsToRun};
use crate::whole_paths;

/// No test has this name, so a runner fails on it whether or not its file loads there.
const NO_TEST: &str = "does_not_load";

pub fn make(facts: &Facts<'_>, checkout: &impl Checkout) -> Result<Plan> {
    let mut choice = choose::for_change(facts)?;
    let mut audited = None;
    if facts.is_audit {
        let whole = choose::for_audit(facts, &choice);
        audited = Some(Audited {
            why_whole: choice.basis.why_whole().cloned(),
            tests: choice.tests,
        });
        choice = whole;
    }
    let (runnable, missing) = runnable_part(facts, &choice, checkout);

    let machine = Machine { facts, checkout };
    let own = machine.share_of(runnable)?;
    let targets = match own.tests {
        TestsToRun::Picked { .. } => own.tests.listing(&[]),
        _ => choice.tests.listing(&facts.whole_suite.paths),
    };
    Ok(Plan {
        absent: missing.or_else(|| machine.first_not_checked_out(&own.tests)),
        test_edits: machine.test_edits(&choice.basis),
        tests: own.tests,
        shares: own.shares,
        basis: choice.basis,
        routes: choice.routes,
        split: facts.split.cloned(),
        asked_for: own.asked_for,
        nothing_changed: facts.changed.is_empty(),
        targets,
        expected: BTreeMap::from_iter(own.expected),
        audited,
    })
}

/// What the test command can be given of the choice, and the first target that does not exist.
fn runnable_part(
    facts: &Facts<'_>,
    choice: &Choice,
    checkout: &impl Checkout,
) -> (TestsToRun, Option<Absent>) {
    let arguments = choice.tests.arguments();
    let missing = missing_targets(arguments, &choice.basis, checkout);
    let absent = missing.first().map(|it| Absent::Target((*it).clone()));
    let tests = match &choice.tests {
        TestsToRun::Nothing if facts.changed.is_empty() => TestsToRun::Nothing,
        TestsToRun::Nothing | TestsToRun::Arguments(_) if !facts.takes_targets => {
            TestsToRun::WholeSuite
        }
        // With only the options of a pinned scope left, a runner would run everything.
        _ if absent.is_some() && choice.basis.is_pinned() => TestsToRun::Nothing,
        _ if absent.is_some() => {
            let existing = arguments.paths.iter().filter(|it| !missing.contains(it));
            TestsToRun::named_by(Arguments::of_paths(existing.cloned().collect()))
        }
        tests => tests.clone(),
    };
    (tests, absent)
}

fn missing_targets<'a>(
    arguments: &'a Arguments,
    basis: &Basis,
    checkout: &impl Checkout,
) -> Vec<&'a String> {
    let mut paths = Vec::new();
    let mut follows_option = false;
    for target in arguments.iter() {
        let looks_like_path =
            target.contains('/') && !target.starts_with(['-', '/', '@']) && !follows_option;
        // Elsewhere a bare word can be a package's name, as with pytest's `--pyargs`.
        if looks_like_path || *basis == Basis::Routing {
            paths.push(target);
        }
        follows_option = target.starts_with('-');
    }
    paths.retain(|target| !checkout.has(whole_paths::path_of(target).as_str()));
    paths
}

/// One machine of a CI matrix, or the only one.
struct Machine<'a, C> {
    facts: &'a Facts<'a>,
    checkout: &'a C,
}

struct OwnShare {
    tests: TestsToRun,
    shares: Option<Shares>,
    expected: Vec<(Target, Expectation)>,
    asked_for: Option<Targets>,
}

impl OwnShare {
    fn all_of(tests: TestsToRun) -> Self {
        Self {
            tests,
            shares: None,
            expected: Vec::new(),
            asked_for: None,
        }
    }
}

impl<C: Checkout> Machine<'_, C> {
    /// A folder that does not load hides files of every shard, so every shard answers for it.
    fn owns(&self, path: &str) -> bool {
        let split = self.facts.split;
        split.is_none_or(|split| split.owns(path) || self.checkout.is_folder(path))
    }

    /// The same for a file that is known to be one.
    fn owns_file(&self, file: &str) -> bool {
        self.facts.split.is_none_or(|split| split.owns(file))
    }

    fn findings(&self) -> Option<&MapFindings> {
        match self.facts.grounds {
            Grounds::Maps(findings) => Some(findings),
            _ => None,
        }
    }

    fn share_of(&self, tests: TestsToRun) -> Result<OwnShare> {
        if let (Some(selected), Some(findings)) = (tests.picked(), self.findings()) {
            if !findings.are_of_wider_command {
                return Ok(self.share_of_selection(selected.clone(), findings));
            }
            return Ok(match self.checkout.collect(&TestsToRun::WholeSuite)? {
                Some(asked_for) => self.share_of_part(selected, asked_for, findings),
                None => OwnShare::all_of(TestsToRun::WholeSuite),
            });
        }
        // A suite that does not load cannot be split. Each machine runs it, and shows the error.
        if self.facts.split.is_some()
            && !tests.is_empty()
            && let Some(collected) = self.checkout.collect(&tests)?
        {
            return Ok(self.share_of_collection(&tests, collected));
        }
        Ok(OwnShare::all_of(tests))
    }

    /// `asked_for` is what pytest collects with the user's arguments. Those can also bring in tests
    /// that the map lacks, or that the whole suite skips.
    fn share_of_part(
        &self,
        selected: &Targets,
        asked_for: Vec<Target>,
        findings: &MapFindings,
    ) -> OwnShare {
        let part = with_recorded_times(asked_for, &findings.known);
        let mut planned = Targets::default();
        let mut expected = Vec::new();
        for test in part.iter().filter(|test| self.owns(&test.target.file)) {
            let has_passed = test.state == State::Passed;
            match selected.reason_for(&test.target) {
                Some(reason) => planned.add(test.target.clone(), reason),
                None if has_passed => continue,
                None => planned.add(test.target.clone(), &Reason::NotRecorded),
            }
            if has_passed {
                expected.push((test.target.clone(), Expectation::Passed));
            }
        }
        let asked_for = part.iter().map(|test| test.target.clone());
        OwnShare {
            shares: Some(Shares::count(part.iter(), &planned, |file| {
                self.owns_file(file)
            })),
            tests: TestsToRun::WholeSuite.only(planned),
            expected,
            asked_for: Some(Targets::all_for(asked_for, &Reason::InQuestion)),
        }
    }

    fn share_of_selection(&self, mut selected: Targets, findings: &MapFindings) -> OwnShare {
        selected.retain_files(|path| self.owns(path));
        let gone = findings.gone();
        let mut expected = Vec::new();
        for test in &findings.known {
            let is_own_and_gone = gone.holds(&test.target) && self.owns_file(&test.target.file);
            if test.state == State::Passed && (selected.holds(&test.target) || is_own_and_gone) {
                expected.push((test.target.clone(), Expectation::Passed));
            }
        }
        let not_loading = self.stand_in_for_files_that_do_not_load(&mut selected, findings);
        let can_run =
            |it: &&TimedTest| !gone.holds(&it.target) && !not_loading.contains(&it.target.file);
        let existing = findings.known.iter().filter(can_run);
        let shares = Shares::count(existing, &selected, |file| self.owns_file(file));
        selected.shorten(&findings.known);
        OwnShare {
            tests: TestsToRun::WholeSuite.only(selected),
            shares: Some(shares),
            expected,
            asked_for: None,
        }
    }

    /// None of such a file's tests can run, so one target shows all that there is to see. Returns those files.
    fn stand_in_for_files_that_do_not_load(
        &self,
        selected: &mut Targets,
        findings: &MapFindings,
    ) -> BTreeSet<String> {
        let failing: BTreeSet<&String> = self.facts.not_loading.iter().collect();
        let mut files = BTreeSet::new();
        for test in &findings.known {
            if test.state == State::Passed
                && failing.contains(&test.target.file)
                && selected.holds(&test.target)
            {
                files.insert(test.target.file.clone());
            }
        }
        selected.retain_files(|file| !files.contains(file));
        for file in &files {
            selected.add(
                Target {
                    file: file.clone(),
                    name: NO_TEST.into(),
                },
                &Reason::DoesNotLoad,
            );
        }
        files
    }

    fn share_of_collection(&self, all: &TestsToRun, collected: Vec<Target>) -> OwnShare {
        let known = self.findings().map_or(&[][..], |findings| &findings.known);
        let collected = with_recorded_times(collected, known);
        let files = collected
            .iter()
            .map(|test| Target::whole(&test.target.file));
        let mut own = Targets::all_for(files, &Reason::InShard);
        own.retain_files(|path| self.owns(path));

        let functions = collected.iter().map(|test| &test.target);
        let own_functions = functions.filter(|it| !it.name.is_empty() && own.holds(it));
        OwnShare {
            expected: own_functions
                .map(|it| (it.clone(), Expectation::Collected))
                .collect(),
            shares: Some(Shares::count(collected.iter(), &own, |_| false)),
            tests: all.only(own),
            asked_for: None,
        }
    }

    /// The first recorded test file that should run here, and that is not on disk.
    fn first_not_checked_out(&self, tests: &TestsToRun) -> Option<Absent> {
        let findings = self.findings()?;
        if findings.fitting.is_empty() || findings.not_checked_out.is_empty() {
            return None;
        }
        // The files of an empty submodule look deleted to a map.
        let gone = findings.gone();
        let is_selection = !self.facts.is_audit && findings.selected().is_some();
        let should_run = |test: &Target| match tests.picked() {
            Some(picked) if is_selection => picked.holds(test) || gone.holds(test),
            _ => self.owns_file(&test.file),
        };
        let mut known = findings.known.iter().map(|test| &test.target);
        let test = known.find(|test| !findings.is_checked_out(&test.file) && should_run(test))?;
        Some(Absent::NotCheckedOut(test.file.clone()))
    }

    fn test_edits(&self, basis: &Basis) -> TestEdits {
        let mut edits = TestEdits::default();
        for file in self.facts.changed {
            if file.is_test || RepoPath::new(&file.path).name() == "conftest.py" {
                edits.edited.insert(file.path.clone());
            }
            if !file.is_test {
                continue;
            }
            if file.is_added {
                edits.added.insert(file.path.clone());
            } else if file.is_deleted {
                edits.deleted.insert(file.path.clone());
            }
            // A map may pick a part of a file, and itself knows which tests to expect there. A deleted
            // file may have moved to any shard.
            if file.is_deleted || (*basis != Basis::Maps && self.owns_file(&file.path)) {
                edits.to_compare.push(file.path.clone());
            }
        }
        edits
    }
}

/// Joins the cases of each collected function, and gives it its recorded time if it has one.
fn with_recorded_times(mut collected: Vec<Target>, known: &[TimedTest]) -> Vec<TimedTest> {
    collected.sort();
    let mut timed = Vec::new();
    for cases in collected.chunk_by(PartialEq::eq) {
        let position = known.binary_search_by(|test| test.target.cmp(&cases[0]));
        let recorded = position.ok().map(|index| &known[index]);
        timed.push(TimedTest {
            target: cases[0].clone(),
            cases: cases.len() as u32,
            seconds: recorded.map_or(0.0, |test| test.seconds),
            state: recorded.map_or(State::NotRecorded, |test| test.state),
        });
    }
    timed
}
