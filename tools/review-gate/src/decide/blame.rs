//! Asks the base about the head's failures, and sorts them into new, old and unverified ones.

use anyhow::Result;
use gw_project::RepoPath;

use crate::decide::cause::{self, Cause};
use crate::decide::confirm::{Broken, HeadResult};
use crate::decide::pairing;
use crate::decide::runs::Runs;
use crate::plan::TestEdits;
use crate::test_run::{RunState, Test, TestRun};
use crate::tests_to_run::TestsToRun;

/// Each test holds only those of its failures that put it in its list.
#[derive(Debug, Default)]
pub struct Blame {
    pub new: Vec<Test>,
    pub pre_existing: Vec<Test>,
    /// The base can neither excuse nor accuse these.
    pub unverified: Vec<Test>,
    pub why_unverified: Option<String>,
}

/// What the base was asked, and about what.
pub struct Question<'a> {
    pub head: &'a HeadResult,
    /// The head's tests, and the test files that the change deletes. The base runs them all,
    /// because a test can fail for no other reason than that fewer tests ran before it.
    pub tests: &'a TestsToRun,
    pub edits: &'a TestEdits,
}

/// What one run of the base says about one broken test.
enum Testimony<'a> {
    /// The test fails there for all the same causes.
    SameFailure(&'a Test),
    /// The test fails there too, but not for these causes.
    OtherFailure(Vec<&'a Cause>),
    /// The test passes there, is skipped, or does not exist.
    NoFailure,
    /// The run did not get as far as the test, for this reason.
    Silent(String),
}

/// The blame, and the base's last run of all the tests.
pub struct Answer {
    pub blame: Blame,
    pub base_run: TestRun,
}

/// Runs the base as seldom as is sound.
///
/// One run in which a test passes is enough to blame the change. To excuse a failure takes more,
/// since the base's may be a fluke: the base must show it twice, and the second time just now.
pub fn ask_base(runs: &mut impl Runs, question: &Question<'_>) -> Result<Answer> {
    let stored = usable_stored_run(runs, question);
    let first_is_fresh = stored.is_none();
    let first = match stored {
        Some(stored) => stored,
        None => first_run_of_base(runs, question)?,
    };
    let testimonies = question.testimonies(&first);
    let excusing: Vec<&Test> = testimonies.iter().filter_map(Testimony::excuse).collect();

    // There is no need to run the base again if it excuses nothing, if its failures would prove
    // nothing anyway, or if an outside report, such as Spec Kitty's, and this fresh run are two
    // sightings already.
    let why_unfair = runs.why_unfair(&first);
    if excusing.is_empty()
        || why_unfair.is_some()
        || (first_is_fresh && was_reported_before(runs, &excusing))
    {
        return Ok(Answer {
            blame: question.blame(testimonies, why_unfair),
            base_run: first,
        });
    }

    // The quick way to a second sighting is to run only the tests that failed.
    if let Some(failed_tests) = question.tests.only_these(excusing.iter().copied()) {
        let again = runs.base(&failed_tests)?;
        if repeats_every_excuse(&testimonies, &question.testimonies(&again)) {
            return Ok(Answer {
                blame: question.blame(testimonies, runs.why_unfair(&again)),
                base_run: first,
            });
        }
    }

    // A failure may need the tests before it, so the last word goes to a run of all the tests.
    let second = runs.base(question.tests)?;
    let mut confirmed = Vec::new();
    for (earlier, later) in testimonies.into_iter().zip(question.testimonies(&second)) {
        match earlier {
            Testimony::SameFailure(_) => confirmed.push(later),
            _ => confirmed.push(earlier),
        }
    }
    Ok(Answer {
        blame: question.blame(confirmed, runs.why_unfair(&second)),
        base_run: second,
    })
}

/// If the time runs out before the base gets to a broken test, that test runs alone. A pass then
/// blames the change. A failure excuses nothing, since it may come from running alone.
fn first_run_of_base(runs: &mut impl Runs, question: &Question<'_>) -> Result<TestRun> {
    let mut run = runs.base(question.tests)?;
    if run.state != RunState::TimedOut {
        return Ok(run);
    }
    let head = question.head;
    let mut not_reached = Vec::new();
    for (broken, testimony) in head.broken.iter().zip(question.testimonies(&run)) {
        if matches!(testimony, Testimony::Silent(_)) {
            not_reached.push(&head.run.tests[broken.index]);
        }
    }
    let Some(tests) = question.tests.only_these(not_reached.into_iter()) else {
        return Ok(run);
    };
    if tests.is_empty() {
        return Ok(run);
    }
    let alone = runs.base(&tests)?;
    // If none fails alone, then any that is still missing does not exist at the base.
    if alone.why_broken_off().is_none() && alone.failed_tests().next().is_none() {
        run.cut_short = None;
    }
    run.tests
        .extend(alone.tests.into_iter().filter(|test| !test.has_failed()));
    Ok(run)
}

/// A stored run of the base is set aside if a broken test failed there for another cause, or was
/// not reached. That run may have lacked a generated file which the head has since shown it needs.
fn usable_stored_run(runs: &mut impl Runs, question: &Question<'_>) -> Option<TestRun> {
    let stored = runs.stored_base(question.tests)?;
    let testimonies = question.testimonies(&stored);
    if testimonies.iter().any(Testimony::is_doubtful) {
        return None;
    }
    Some(stored)
}

fn was_reported_before(runs: &mut impl Runs, tests: &[&Test]) -> bool {
    let reported = runs.reported_base_failures();
    tests.iter().all(|test| reported.contains(&test.id))
}

fn repeats_every_excuse(first: &[Testimony<'_>], again: &[Testimony<'_>]) -> bool {
    let mut pairs = first.iter().zip(again);
    pairs.all(|(first, again)| first.excuse().is_none() || again.excuse().is_some())
}

impl<'a> Testimony<'a> {
    /// The base's own test, if its failure would excuse the head's.
    fn excuse(&self) -> Option<&'a Test> {
        match self {
            Self::SameFailure(test) => Some(test),
            _ => None,
        }
    }

    fn is_doubtful(&self) -> bool {
        matches!(self, Self::OtherFailure(_) | Self::Silent(_))
    }
}

impl<'a> Question<'a> {
    /// Gives one testimony for each broken test, in their order.
    fn testimonies<'r>(&self, base: &'r TestRun) -> Vec<Testimony<'r>>
    where
        'a: 'r,
    {
        let partners = pairing::partners(&self.head.run.tests, &base.tests, Some(self.edits));
        let unloaded: Vec<&Test> = base.unloaded_files().collect();
        let mut testimonies = Vec::new();
        for Broken { index, causes } in &self.head.broken {
            testimonies.push(match partners[*index] {
                Some(partner) if partner.has_failed() => {
                    let new_causes = cause::not_among(causes, &partner.failures);
                    if new_causes.is_empty() {
                        Testimony::SameFailure(partner)
                    } else {
                        Testimony::OtherFailure(new_causes)
                    }
                }
                Some(_) => Testimony::NoFailure,
                None => self.about_absent_test(&self.head.run.tests[*index], base, &unloaded),
            });
        }
        testimonies
    }

    /// A test that the base's run lacks is new, unless that run may simply not have reached it.
    fn about_absent_test<'r>(
        &self,
        test: &Test,
        base: &TestRun,
        unloaded: &[&Test],
    ) -> Testimony<'r> {
        let is_in_new_file = self.edits.added.contains(&test.file);
        // A new file can hold an old test only if the change also deletes the file that it came from.
        let may_have_moved = is_in_new_file && !self.edits.deleted.is_empty();
        if is_in_new_file && !may_have_moved {
            return Testimony::NoFailure;
        }
        for file in unloaded {
            if may_have_moved || may_hold(file, test) {
                let why = format!("{} does not load there; try --setup-command", file.id);
                return Testimony::Silent(why);
            }
        }
        match &base.cut_short {
            Some(why) => Testimony::Silent(why.clone()),
            None => Testimony::NoFailure,
        }
    }

    /// `why_unfair` is set if the base may fail for reasons that are not its own, such as the head's
    /// packages. If the base passes a test, the head's failure is still new. If not, it is unverified.
    fn blame(&self, testimonies: Vec<Testimony<'_>>, why_unfair: Option<String>) -> Blame {
        let mut blame = Blame::default();
        for (broken, testimony) in self.head.broken.iter().zip(testimonies) {
            let mut test = self.head.run.tests[broken.index].clone();
            test.failures = broken
                .causes
                .iter()
                .map(|cause| cause.failure.clone())
                .collect();
            match (testimony, &why_unfair) {
                (Testimony::NoFailure, _) => blame.new.push(test),
                (Testimony::Silent(why), _) => {
                    blame.unverified.push(test);
                    blame.why_unverified =
                        Some(format!("the base gave no result to compare with: {why}"));
                }
                (_, Some(why)) => {
                    blame.unverified.push(test);
                    blame.why_unverified =
                        Some(format!("the base fails too, which proves nothing: {why}"));
                }
                (Testimony::SameFailure(_), None) => blame.pre_existing.push(test),
                (Testimony::OtherFailure(new_causes), None) => {
                    test.failures = new_causes
                        .iter()
                        .map(|cause| cause.failure.clone())
                        .collect();
                    blame.new.push(test);
                }
            }
        }
        blame
    }
}

/// Whether `test` may be among those of `unloaded`, the entry of a file or folder that did not load.
fn may_hold(unloaded: &Test, test: &Test) -> bool {
    if !unloaded.file.is_empty() && !test.file.is_empty() {
        return RepoPath::new(&test.file).is_within(RepoPath::new(&unloaded.file));
    }
    // In JUnit XML only pytest's ids show their file. Under another runner it may be any file.
    let is_from_pytest = unloaded
        .failures
        .iter()
        .any(|failure| failure.message == "collection failure");
    !is_from_pytest || test.id.starts_with(&format!("{}.", unloaded.id))
}
