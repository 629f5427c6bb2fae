//! The gate's decisions, over scripted runs and without any process.

use std::collections::{HashSet, VecDeque};

use anyhow::Result;
use gw_impact::Target;
use gw_junit::Status;

use crate::changed::ChangedFile;
use crate::decide::gate;
use crate::decide::runs::Runs;
use crate::plan::Widening;
use crate::plan::tests::{Collects, edited_test, facts, suite_in};
use crate::test_run::{Failure, RunState, Skip, Test, TestRun, Usage};
use crate::tests_to_run::TestsToRun;

/// Each run is written as words: `a` passes, and `a=why` fails with that message. The messages
/// `skip` and `import` skip it instead, and the word `...` ends a run by the time limit.
#[derive(Default)]
struct Script {
    head: VecDeque<&'static str>,
    base: VecDeque<&'static str>,
    stored: Option<&'static str>,
    reported: HashSet<String>,
    why_unfair: Option<String>,
    /// The runs that the gate asked for, in order.
    asked: Vec<String>,
}

fn parse(words: &str) -> TestRun {
    let mut run = TestRun {
        usage: Some(Usage::default()),
        ..TestRun::default()
    };
    for word in words.split_whitespace() {
        if word == "..." {
            run.state = RunState::TimedOut;
            run.cut_short = Some("the time ran out".into());
            break;
        }
        let (name, message) = word.split_once('=').unwrap_or((word, ""));
        let mut test = Test {
            file: "t.py".into(),
            name: name.into(),
            ..Test::named(name.into())
        };
        match message {
            "" => {}
            "skip" => (test.status, test.skip) = (Status::Skipped, Some(Skip::Other)),
            "import" => (test.status, test.skip) = (Status::Skipped, Some(Skip::FailedImport)),
            _ => {
                test.status = Status::Failed;
                test.failures.push(Failure {
                    message: message.replace('_', " "),
                    ..Failure::default()
                });
            }
        }
        run.tests.push(test);
    }
    run
}

fn shown(tests: &TestsToRun) -> String {
    tests.listing(&[".".into()]).join(" ")
}

impl Runs for Script {
    fn head(&mut self, tests: &TestsToRun) -> Result<TestRun> {
        self.asked.push(format!("head {}", shown(tests)));
        Ok(parse(
            self.head.pop_front().expect("another run of the head"),
        ))
    }

    fn widening(&mut self, _: &TestsToRun, _: &TestRun) -> Result<Option<Widening>> {
        Ok(None)
    }

    fn head_again(&mut self, tests: &TestsToRun) -> Result<TestRun> {
        self.head(tests)
    }

    fn base(&mut self, tests: &TestsToRun) -> Result<TestRun> {
        self.asked.push(format!("base {}", shown(tests)));
        Ok(parse(
            self.base.pop_front().expect("another run of the base"),
        ))
    }

    fn base_collection(&mut self, tests: &TestsToRun) -> Result<TestRun> {
        self.base(tests)
    }

    fn sessions_of_command(&mut self) -> Result<Option<usize>> {
        Ok(None)
    }

    fn reached_before_the_base<'t>(&mut self, _: &[&'t Target]) -> Result<Vec<&'t Target>> {
        Ok(Vec::new())
    }

    fn may_run_at_base(&mut self, skipped: Vec<Target>) -> Result<Vec<Target>> {
        Ok(skipped)
    }

    fn swallowed_import(&mut self) -> Option<String> {
        None
    }

    fn is_still_defined(&mut self, _: &Target) -> bool {
        false
    }

    fn first_skip_that_pins_may_cause(
        &mut self,
        _: Vec<Target>,
        _: &TestRun,
    ) -> Option<(Target, String)> {
        None
    }

    fn stored_base(&mut self, _: &TestsToRun) -> Option<TestRun> {
        self.stored.map(parse)
    }

    fn stored_base_holding(&mut self, _: &TestsToRun) -> Option<TestRun> {
        None
    }

    fn reported_base_failures(&mut self) -> HashSet<String> {
        self.reported.clone()
    }

    fn why_unfair(&mut self, _: &TestRun) -> Option<String> {
        self.why_unfair.clone()
    }
}

fn script(head: &[&'static str], base: &[&'static str]) -> Script {
    Script {
        head: head.to_vec().into(),
        base: base.to_vec().into(),
        ..Script::default()
    }
}

/// Gives the verdict, and the runs that it took.
fn decide(script: Script) -> String {
    decide_after(&[], script)
}

fn decide_after(changed: &[ChangedFile], mut script: Script) -> String {
    let plan = crate::plan::make(&facts(&suite_in("."), changed), &Collects(Vec::new())).unwrap();
    let report = gate::decide(&mut script, &plan, 1).unwrap();
    format!("{}: {}", report.verdict.name(), script.asked.join(", "))
}

#[test]
fn a_green_head_runs_once() {
    assert_eq!(decide(script(&["a b"], &[])), "no_new_failures: head .");
}

#[test]
fn a_failure_is_repeated_alone_and_the_base_runs_every_target() {
    assert_eq!(
        decide(script(&["a b=x", "b=x"], &["a b"])),
        "new_failures: head ., head t.py::b, base ."
    );
}

#[test]
fn a_failure_that_passes_alone_is_flaky_only_if_the_whole_run_agrees() {
    let runs = "head ., head t.py::b, head .";
    assert_eq!(
        decide(script(&["a b=x", "b", "a b", "b", "b", "b", "b", "b"], &[])),
        format!("no_new_failures: {runs}{}", ", head t.py::b".repeat(5))
    );
    assert_eq!(
        decide(script(&["a b=x", "b", "a b=x"], &["a b"])),
        format!("new_failures: {runs}, base .")
    );
}

#[test]
fn a_test_that_goes_on_flaking_is_blamed_unless_the_base_flakes_too() {
    let head = ["b=x", "b", "b", "b=x", "b", "b=x"];
    assert!(decide(script(&head, &["b"; 20])).starts_with("new_failures"));
    assert!(decide(script(&head, &["b", "b", "b=y"])).starts_with("no_new_failures"));
    assert!(decide(script(&head, &["..."])).starts_with("no_new_failures"));
}

#[test]
fn the_base_must_fail_twice_to_excuse() {
    let head = ["a b=x", "b=x"];
    let runs = "head ., head t.py::b, base ., base t.py::b";
    assert_eq!(
        decide(script(&head, &["a b=x", "b=x"])),
        format!("no_new_failures: {runs}")
    );
    assert_eq!(
        decide(script(&head, &["a b=x", "b", "a b=x"])),
        format!("no_new_failures: {runs}, base .")
    );
    assert_eq!(
        decide(script(&head, &["a b=x", "b", "a b"])),
        format!("new_failures: {runs}, base .")
    );
}

#[test]
fn a_stored_run_accuses_alone_and_excuses_only_with_a_fresh_one() {
    let with_stored = |stored, base| Script {
        stored: Some(stored),
        ..script(&["b=x", "b=x"], base)
    };
    assert_eq!(
        decide(with_stored("b", &[])),
        "new_failures: head ., head t.py::b"
    );
    assert_eq!(
        decide(with_stored("b=x", &["b=x"])),
        "no_new_failures: head ., head t.py::b, base t.py::b"
    );
    assert!(decide(with_stored("b=x", &["b", "b"])).starts_with("new_failures"));
    // The stored run may have lacked a generated file, so another cause is looked into afresh.
    assert!(decide(with_stored("b=y", &["b=x", "b=x"])).starts_with("no_new_failures"));
}

#[test]
fn a_report_without_causes_saves_only_the_second_run_of_the_base() {
    let reported = |base| Script {
        reported: ["b".to_owned()].into(),
        ..script(&["b=x", "b=x"], base)
    };
    assert_eq!(
        decide(reported(&["b=x"])),
        "no_new_failures: head ., head t.py::b, base ."
    );
    assert!(decide(reported(&["b"])).starts_with("new_failures"));
}

#[test]
fn an_unfair_base_accuses_and_never_excuses() {
    let unfair = |base| Script {
        why_unfair: Some("pins".into()),
        ..script(&["b=x", "b=x"], base)
    };
    assert!(decide(unfair(&["b"])).starts_with("new_failures"));
    assert!(decide(unfair(&["b=x"])).starts_with("unverified_baseline"));
}

#[test]
fn only_the_words_that_vary_at_the_head_are_left_out_of_a_message() {
    let head = ["b=drew_17", "b=drew_42"];
    assert!(decide(script(&head, &["b=drew_5", "b=drew_8"])).starts_with("no_new_failures"));
    assert!(decide(script(&head, &["b=timed_out"])).starts_with("new_failures"));
    assert!(decide(script(&["b=drew_17", "b=drew_17"], &["b=drew_5"])).starts_with("new_failures"));
}

#[test]
fn a_failure_from_before_the_time_limit_is_blamed() {
    assert_eq!(
        decide(script(&["a=x ...", "a=x"], &["a ..."])),
        "new_failures: head ., head t.py::a, base ."
    );
    assert_eq!(
        decide(script(&["a b=x ...", "b=x"], &["a ...", "b"])),
        "new_failures: head ., head t.py::b, base ., base t.py::b"
    );
    assert!(decide(script(&["a b=x ...", "b=x"], &["a ...", "b=x"])).starts_with("unverified"));
    assert!(decide(script(&["a ..."], &[])).starts_with("incomplete"));
}

#[test]
fn a_test_that_turns_to_skipped_leaves_no_verdict_unless_its_file_asks_for_that() {
    let runs = "head ., base t.py::b, head t.py::b";
    assert_eq!(
        decide(script(&["a b=skip", "b=skip"], &["b"])),
        format!("incomplete: {runs}")
    );
    assert_eq!(
        decide(script(&["a b=skip", "b"], &["b"])),
        format!("no_new_failures: {runs}")
    );
    assert!(decide(script(&["a b=import"], &["b=import"])).starts_with("no_new_failures"));

    let edited = [edited_test("t.py")];
    assert!(decide_after(&edited, script(&["a b=skip"], &["a b"])).starts_with("no_new_failures"));
    let broken_import = script(&["a b=import", "b=import"], &["a b"]);
    assert!(decide_after(&edited, broken_import).starts_with("incomplete"));
}
