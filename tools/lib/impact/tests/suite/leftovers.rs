//! Which tests must run too, for what a selection has left in memory.

use gw_impact::{Leftover, Reason, Selection, Target, Targets, TestMap, Timeline};
use serde_json::{Value, json};

use crate::shop::{files, names_in, recording, test};

const RATE: [&str; 3] = ["module", "price.py", ""];
const LIBRARY: [&str; 3] = ["library", "mimetypes", ""];
/// Of these, only `test_gross` reads `RATE`.
const TESTS: [&str; 3] = ["test_label", "test_gross", "test_last"];

/// Each mark is a way, a kind and a number. All entries are in the table with the way 100.
fn left(place: [&str; 3], marks: &[(u64, &str, u64)]) -> Leftover {
    let marks = marks
        .iter()
        .map(|(way, kind, number)| json!([way, kind, number, 100, false]));
    let leftover = json!({"place": place, "name": "RATE", "marks": Value::from_iter(marks)});
    serde_json::from_value(leftover).unwrap()
}

fn map_with(leftovers: Vec<Leftover>, timelines: Vec<Timeline>) -> TestMap {
    let mut recording = recording(vec![
        test("test_gross", json!({})),
        test("test_label", json!({})),
    ]);
    recording.leftovers = leftovers;
    recording.timelines = timelines;
    files().map(&recording, None)
}

fn only(name: &str) -> Targets {
    Targets::all_for(
        [Target::parse(&format!("test_price.py::{name}"))],
        &Reason::InQuestion,
    )
}

fn names(selections: &[Selection]) -> String {
    selections.iter().map(names_in).collect()
}

#[test]
fn a_leftover_reaches_its_readers_unless_the_recording_has_seen_it() {
    let halfway = [
        (1, "changed", 7),
        (2, "changed", 7),
        (3, "entry", 7),
        (100, "table", 0),
        (4, "counted", 5),
    ];
    let map = map_with(
        vec![left(RATE, &halfway), left(RATE, &[(2, "changed", 8)])],
        Vec::new(),
    );
    for (mark, ran, want) in [
        ((1, "changed", 7), "test_label", ""),
        ((1, "changed", 9), "test_label", "test_gross"),
        ((2, "changed", 9), "test_label", ""),
        ((3, "entry", 7), "test_label", ""),
        ((3, "entry", 9), "test_label", "test_gross"),
        ((9, "entry", 9), "test_label", "test_gross"),
        ((9, "memo", 9), "test_label", ""),
        ((3, "memo", 9), "test_label", "test_gross"),
        ((9, "followed", 0), "test_label", ""),
        ((9, "table", 0), "test_label", "test_gross"),
        ((100, "large_table", 0), "test_label", "test_gross"),
        ((4, "counted", 1), "test_gross", ""),
        ((4, "counted", 6), "test_gross", "test_gross"),
        ((4, "counted", 1), "test_label", "test_gross"),
    ] {
        let selections = gw_impact::widen(&[&map], &only(ran), &[], &[left(RATE, &[mark])], &[]);
        assert_eq!(names(&selections.unwrap()), want, "{mark:?}");
    }
}

#[test]
fn a_new_entry_is_no_news_in_a_table_of_a_library_that_the_recording_has_filled_with_many() {
    let map = map_with(vec![left(LIBRARY, &[(100, "large_table", 0)])], Vec::new());
    let leftovers = [left(LIBRARY, &[(9, "entry", 9), (100, "table", 0)])];
    let selections = gw_impact::widen(&[&map], &only("test_label"), &[], &leftovers, &[]);
    assert!(selections.unwrap().is_empty());
}

#[test]
fn each_entry_counts_in_a_table_of_the_project_that_the_timeline_has_given_up() {
    let recorded = [(3, "entry", 7), (100, "large_table", 0)];
    let map = map_with(vec![left(RATE, &recorded)], Vec::new());
    for kind in ["entry", "memo", "followed"] {
        for (way, number, want) in [(3, 7, ""), (3, 8, "test_gross"), (9, 7, "test_gross")] {
            let leftovers = [left(RATE, &[(way, kind, number)])];
            let selections = gw_impact::widen(&[&map], &only("test_label"), &[], &leftovers, &[]);
            assert_eq!(names(&selections.unwrap()), want, "{kind} {way} {number}");
        }
    }
}

#[test]
fn in_the_project_the_base_shows_only_a_field_of_an_entry_to_be_unsteady() {
    for (kind, at_base, want) in [
        ("field", 2, ""),
        ("field", 1, "test_gross"),
        ("changed", 2, "test_gross"),
    ] {
        let value = |number: u64| vec![left(RATE, &[(1, kind, number)])];
        let map = map_with(value(1), Vec::new());
        let ran = only("test_label");
        let selections = gw_impact::widen(&[&map], &ran, &[], &value(3), &value(at_base));
        assert_eq!(names(&selections.unwrap()), want, "{kind} {at_base}");
    }
}

#[test]
fn a_value_of_a_library_is_unsteady_only_if_the_base_differs_from_the_recording_too() {
    let value = |number: u64| vec![left(LIBRARY, &[(1, "changed", number)])];
    let map = map_with(value(1), Vec::new());
    for (at_base, runs_everything) in [(1, true), (2, false), (3, false)] {
        let selections = gw_impact::widen(
            &[&map],
            &only("test_label"),
            &[],
            &value(3),
            &value(at_base),
        );
        let is_whole = selections
            .unwrap()
            .iter()
            .any(|it| it.whole_because().is_some());
        assert_eq!(is_whole, runs_everything, "{at_base}");
    }
}

/// The tests at these positions run, and one piece of `RATE` is there between two of their turns.
fn timeline(
    turns: &[usize],
    set_by: usize,
    cleared_by: Option<usize>,
    unfollowed: &[u64],
) -> Timeline {
    let tests = TESTS.map(|name| json!({"file": "test_price.py", "name": name}));
    let span = json!({"piece": 7, "within": [1, 7], "home": 1, "set_by": set_by, "cleared_by": cleared_by});
    let groups = json!([{"slots": [[RATE, "RATE"]], "spans": [span]}]);
    let timeline =
        json!({"tests": tests, "turns": turns, "groups": groups, "unfollowed": unfollowed});
    serde_json::from_value(timeline).unwrap()
}

#[test]
fn new_state_reaches_the_later_readers_that_have_never_started_with_it() {
    let all = [0, 1, 2];
    let by_first = timeline(&[0], 0, None, &[]);
    for (case, recorded, now, want) in [
        ("never recorded", None, &by_first, "test_gross"),
        (
            "as recorded",
            Some(timeline(&all, 0, None, &[])),
            &by_first,
            "",
        ),
        (
            "the reader has set it itself",
            Some(timeline(&all, 1, None, &[])),
            &by_first,
            "test_gross",
        ),
        (
            "a later test has set it",
            Some(timeline(&all, 2, None, &[])),
            &by_first,
            "test_gross",
        ),
        (
            "in a memo table",
            Some(timeline(&all, 2, None, &[1])),
            &by_first,
            "",
        ),
        (
            "cleared too late",
            None,
            &timeline(&[0, 2], 0, Some(1), &[]),
            "test_gross",
        ),
        (
            "set after the reader",
            None,
            &timeline(&[0, 2], 1, None, &[]),
            "",
        ),
        (
            "the reader has started with it",
            Some(timeline(&[2, 1], 0, None, &[])),
            &by_first,
            "",
        ),
    ] {
        let map = map_with(Vec::new(), recorded.into_iter().collect());
        let now = std::slice::from_ref(now);
        let selections =
            gw_impact::exposed_to_new_state(&[&map], &only("test_label"), &[], now, &[]);
        assert_eq!(names(&selections.unwrap()), want, "{case}");
    }
}

#[test]
fn state_that_a_test_no_longer_clears_reaches_the_later_readers() {
    let cleared_by_second = timeline(&[2, 0, 1], 0, Some(1), &[]);
    let map = map_with(Vec::new(), vec![cleared_by_second]);
    for (cleared_by, want) in [(Some(1), ""), (None, "test_gross")] {
        let now = [timeline(&[2, 0], 0, cleared_by, &[])];
        let selections =
            gw_impact::exposed_to_new_state(&[&map], &only("test_label"), &[], &now, &[]);
        assert_eq!(names(&selections.unwrap()), want);
    }
}

#[test]
fn state_that_the_same_test_leaves_at_the_base_reaches_nobody() {
    let map = map_with(Vec::new(), Vec::new());
    let both = [timeline(&[0], 0, None, &[])];
    let selections =
        gw_impact::exposed_to_new_state(&[&map], &only("test_label"), &[], &both, &both);
    assert!(selections.unwrap().is_empty());
}
