//! Accounts for every planned test: it ran, or the change removed it. Otherwise there is no verdict.
//!
//! A green head may be green for having lost tests. They can vanish, and `importorskip` or `skipif`
//! can turn a broken import into a skip. The base shows which of those ran before the change.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use gw_impact::{Reason, Target, Targets};
use gw_junit::Status;
use gw_project::RepoPath;

use crate::decide::runs::Runs;
use crate::decide::unaccounted::Unaccounted;
use crate::decide::{broken_imports, pairing};
use crate::plan::{Expectation, Plan, TestEdits};
use crate::test_run::{Skip, Test, TestRun};
use crate::tests_to_run::{Arguments, TestsToRun};

#[derive(Default)]
pub struct Account {
    pub removed: Vec<Removed>,
    pub unaccounted: Option<Unaccounted>,
    pub warnings: Vec<String>,
}

/// A test that the base runs and the head does not.
#[derive(Debug)]
pub struct Removed {
    pub id: String,
    /// Whether the head still has the test and skips it.
    pub is_skipped: bool,
}

/// `head` is a run of `tests`. `base` is one of the same at the base, if there has been one.
pub fn settle(
    runs: &mut impl Runs,
    plan: &Plan,
    tests: &TestsToRun,
    head: &TestRun,
    base: Option<TestRun>,
) -> Result<Account> {
    // A run that was cut short gives no verdict in any case.
    if head.cut_short.is_some() {
        return Ok(Account::default());
    }
    // A module that does not load at all is a failure, which has been blamed by now.
    let mut broken = None;
    if head.unloaded_files().next().is_none() {
        broken = broken_imports::first(runs, tests, head)?;
    }
    let mut account = compare_with_base(runs, plan, tests, head, base)?;
    account.unaccounted = broken.or(account.unaccounted);
    Ok(account)
}

fn compare_with_base(
    runs: &mut impl Runs,
    plan: &Plan,
    tests: &TestsToRun,
    head: &TestRun,
    base: Option<TestRun>,
) -> Result<Account> {
    let mut account = Account::default();
    let entries = Entries::of(head);
    let missing = entries.missing(plan);
    let skipped = head.tests.iter().filter(|test| test.was_skipped());
    let mut doubtful = runs.may_run_at_base(skipped.filter_map(Test::target).collect())?;
    doubtful.extend(missing.iter().copied().cloned());
    let question = in_question(plan, tests, head, doubtful);
    let has_question = question.is_some();
    let base = match (base, question) {
        (Some(base), _) => base,
        (None, None) => return Ok(account),
        (None, Some(question)) => match runs.stored_base_holding(&question) {
            Some(stored) => stored,
            None => runs.base(&question)?,
        },
    };
    if let Some(why) = base.cut_short.as_ref().filter(|_| has_question) {
        let warning =
            format!("cannot tell whether tests stopped running, because at the base {why}");
        account.warnings.push(warning);
    }

    let has_loaded = |module| {
        base.usage
            .as_ref()
            .is_some_and(|it| it.loaded.contains(module))
    };
    let has_broken_import = head.failed_imports().any(has_loaded);
    let mut newly_skipped = Vec::new();
    let mut vanished = Vec::new();
    let partners = pairing::partners(&base.tests, &head.tests, Some(plan.test_edits()));
    for (test, partner) in base.tests.iter().zip(partners) {
        if !test.was_executed() || partner.is_some_and(Test::was_executed) {
            continue;
        }
        let entry = partner.or_else(|| entries.skipped_around(test));
        account.removed.push(Removed {
            id: test.id.clone(),
            is_skipped: entry.is_some(),
        });
        if test.status.is_pass() {
            let needs_proof = |it: &&Test| has_broken_import || needs_proof(it, plan.test_edits());
            newly_skipped.extend(entry.filter(needs_proof));
            vanished.extend(test.target().filter(|it| !entries.has(it)));
        }
    }
    account.unaccounted = match first_lasting_skip(runs, tests, &newly_skipped)? {
        Some(skipped) => Some(skipped),
        None => first_lost_on_both_sides(runs, plan, &entries, missing, &base)?,
    }
    .or_else(|| first_no_longer_collected(runs, plan, vanished))
    .or_else(|| first_that_may_lack_a_package(runs, head, &base));
    Ok(account)
}

fn first_no_longer_collected(
    runs: &mut impl Runs,
    plan: &Plan,
    vanished: Vec<Target>,
) -> Option<Unaccounted> {
    // Where pytest's settings have changed, the plan has no selection, and those may leave it out.
    let mut planned = vanished
        .into_iter()
        .filter(|it| plan.expected().contains_key(it));
    let test = planned
        .find(|it| !may_be_meant(&it.file, plan.test_edits()) && runs.is_still_defined(it))?;
    Some(Unaccounted::NoLongerCollected(test))
}

/// A base that shares the head's packages skips such a test too, whatever its own pins say.
fn first_that_may_lack_a_package(
    runs: &mut impl Runs,
    head: &TestRun,
    base: &TestRun,
) -> Option<Unaccounted> {
    let skipped = head
        .tests
        .iter()
        .filter(|it| it.skip == Some(Skip::FailedImport));
    let tests = skipped.filter_map(Test::target).collect();
    let (test, pins) = runs.first_skip_that_pins_may_cause(tests, base)?;
    Some(Unaccounted::MayLackPackage { test, pins })
}

/// What the base must run to tell what became of the tests that the head did not execute.
fn in_question(
    plan: &Plan,
    tests: &TestsToRun,
    head: &TestRun,
    doubtful: Vec<Target>,
) -> Option<TestsToRun> {
    let files = &plan.test_edits().to_compare;
    let can_pick = head.usage.is_some() || tests.picked().is_some();
    let question = if can_pick {
        let doubtful = Targets::all_for(doubtful, &Reason::InQuestion);
        tests.only(doubtful).including(files)
    } else if files.is_empty() {
        return None;
    } else if tests.arguments().may_run_part_of_a_file() {
        // A pinned scope's options and node ids leave tests out, which must not look like a removal.
        tests.including(files)
    } else {
        TestsToRun::Arguments(Arguments::of_paths(files.clone()))
    };
    Some(question).filter(|question| !question.is_empty())
}

/// An edit of a test's own file, or of a `conftest.py` above it, can be meant to keep it from running.
fn may_be_meant(test_file: &str, edits: &TestEdits) -> bool {
    let file = RepoPath::new(test_file);
    let mut folders = [RepoPath::ROOT, file].into_iter().chain(file.folders());
    edits.edited.contains(test_file)
        || folders.any(|folder| edits.edited.contains(&folder.join("conftest.py")))
}

fn needs_proof(skipped: &Test, edits: &TestEdits) -> bool {
    match skipped.skip {
        // Nobody means an import to fail.
        Some(Skip::FailedImport) => true,
        Some(Skip::Other) => !may_be_meant(&skipped.file, edits),
        Some(Skip::ExpectedFailure) | None => false,
    }
}

/// A test may skip by chance, as when a server is slow to answer, so one skip is no proof.
fn first_lasting_skip(
    runs: &mut impl Runs,
    tests: &TestsToRun,
    skipped: &[&Test],
) -> Result<Option<Unaccounted>> {
    let question = tests.only_these(skipped.iter().copied());
    let Some(question) = question.filter(|question| !question.is_empty()) else {
        return Ok(None);
    };
    let again = runs.head_again(&question)?;
    let passed = again.tests.iter().filter(|test| test.status.is_pass());
    let passed: HashSet<(&str, &str)> = passed.map(|it| (&*it.file, &*it.name)).collect();
    let lasting = skipped
        .iter()
        .find(|it| !passed.contains(&(&*it.file, &*it.name)));
    Ok(lasting.map(|test| Unaccounted::NowSkipped {
        id: test.id.clone(),
        skip: test.skip.unwrap_or(Skip::Other),
    }))
}

/// A planned test that the base does not run either was not removed by this change. An earlier commit
/// may have done that, if one has reached it since the map was made.
fn first_lost_on_both_sides(
    runs: &mut impl Runs,
    plan: &Plan,
    head: &Entries<'_>,
    missing: Vec<&Target>,
    base: &TestRun,
) -> Result<Option<Unaccounted>> {
    let at_base = Entries::of(base);
    let mut lost = missing;
    for (test, expectation) in plan.expected() {
        if *expectation == Expectation::Passed && head.is_skipped_by_import(test) {
            lost.push(test);
        }
    }
    // pytest has no trace of a test whose file the change deletes or edits it out of.
    let is_edited_out =
        |test: &Target| !head.has(test) && plan.test_edits().edited.contains(&test.file);
    lost.retain(|test| !at_base.has_executed(test) && !is_edited_out(test));
    if lost.is_empty() {
        return Ok(None);
    }
    let explained: HashSet<&Target> = HashSet::from_iter(runs.reached_before_the_base(&lost)?);
    let first = lost.into_iter().find(|test| !explained.contains(test));
    Ok(first.map(|test| {
        if head.has(test) {
            let (id, skip) = (test.to_string(), Skip::FailedImport);
            return Unaccounted::NowSkipped { id, skip };
        }
        Unaccounted::NeverRan(test.clone())
    }))
}

/// The entries of one run, by their place.
struct Entries<'a> {
    /// The cases of each function, by its file and name. A whole file or folder has no name.
    by_function: HashMap<(&'a str, &'a str), Vec<&'a Test>>,
    skipped_by_id: HashMap<&'a str, &'a Test>,
}

impl<'a> Entries<'a> {
    fn of(run: &'a TestRun) -> Self {
        let mut by_function = HashMap::<_, Vec<_>>::new();
        let mut skipped_by_id = HashMap::new();
        for test in &run.tests {
            let place = (test.file.as_str(), test.function());
            by_function.entry(place).or_default().push(test);
            if test.status == Status::Skipped {
                skipped_by_id.insert(test.id.as_str(), test);
            }
        }
        Self {
            by_function,
            skipped_by_id,
        }
    }

    /// The test's own cases, or else the entry of its file or of a folder above it.
    fn entries_for(&self, test: &Target) -> Vec<&'a Test> {
        let file = RepoPath::new(&test.file);
        let around = [file].into_iter().chain(file.folders().rev());
        let mut places = [(file.as_str(), test.name.as_str())]
            .into_iter()
            .chain(around.map(|path| (path.as_str(), "")));
        let found = places.find_map(|place| self.by_function.get(&place).cloned());
        found.unwrap_or_default()
    }

    fn has(&self, test: &Target) -> bool {
        !self.entries_for(test).is_empty()
    }

    fn has_executed(&self, test: &Target) -> bool {
        self.entries_for(test).iter().any(|it| it.was_executed())
    }

    fn is_skipped_by_import(&self, test: &Target) -> bool {
        let entries = self.entries_for(test);
        entries.iter().any(|it| it.skip == Some(Skip::FailedImport))
    }

    /// The tests that the plan expects, and of which the run has no trace.
    fn missing<'p>(&self, plan: &'p Plan) -> Vec<&'p Target> {
        plan.expected()
            .keys()
            .filter(|test| !self.has(test))
            .collect()
    }

    /// The entry of a file or folder that is skipped whole, with this test of another run in it.
    fn skipped_around(&self, test: &Test) -> Option<&'a Test> {
        if let Some(target) = test.target() {
            let mut entries = self.entries_for(&target).into_iter();
            return entries.find(|it| it.is_whole_path() && it.status == Status::Skipped);
        }
        // In JUnit XML such an entry's id begins the ids of its tests.
        let mut modules = test.id.match_indices('.').map(|(dot, _)| &test.id[..dot]);
        modules.find_map(|module| self.skipped_by_id.get(module).copied())
    }
}
