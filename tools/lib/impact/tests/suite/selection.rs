//! Which tests each kind of fact makes a change reach.

use gw_impact::{Earlier, Reason, State, TestMap, Trace};
use serde_json::json;

use crate::shop::{PRICES, files, map_with, recording, test};

fn after_edit(map: &TestMap, old: &str, new: &str) -> String {
    files()
        .with("price.py", &PRICES.replace(old, new))
        .selected(map)
}

#[test]
fn an_edit_reaches_those_who_ran_the_code() {
    let map = map_with(json!({}));
    assert_eq!(files().selected(&map), "");
    assert_eq!(after_edit(&map, "RATE = 2", "RATE = 2  # Twice."), "");
    assert_eq!(after_edit(&map, " ct", " cents"), "test_label");
}

#[test]
fn a_changed_module_that_no_test_uses_is_still_loaded_by_one() {
    let grown = format!("{PRICES}def unused(): pass\n");
    let selection = files()
        .with("price.py", &grown)
        .selection(&map_with(json!({})));
    assert!(selection.targets.is_empty());
    let reasons = Vec::from_iter(selection.load_checks.iter().map(|(_, why)| why.clone()));
    assert_eq!(reasons, [Reason::LoadCheck("price.py".into())]);
}

#[test]
fn a_shared_fixture_passes_a_change_on_to_its_users() {
    let traces = vec![
        json!({"actor": {"fixture": "::names"}, "entered": {"price.py": [4]}}),
        test("test_gross", json!({"used_fixture": ["::names"]})),
        test("test_label", json!({})),
    ];
    let map = files().map(&recording(traces), None);
    assert_eq!(after_edit(&map, " ct", " cents"), "test_gross test_label");
}

#[test]
fn a_test_that_failed_or_was_not_seen_whole_always_runs() {
    assert_eq!(
        files().selected(&map_with(json!({"unobserved": ["forked"]}))),
        "test_gross"
    );
    let mut recording = recording(vec![
        test("test_gross", json!({})),
        test("test_label", json!({})),
    ]);
    recording.results[1].state = State::Failed;
    assert_eq!(
        files().selected(&files().map(&recording, None)),
        "test_label"
    );
}

#[test]
fn an_updated_map_keeps_what_it_knew_of_the_tests_that_did_not_run() {
    let old = map_with(json!({"read": ["data/rates.txt"]}));
    let edited = files().with("price.py", &PRICES.replace(" ct", " cents"));
    let selection = edited.selection(&old);
    let earlier = Earlier {
        map: &old,
        outdated: &selection.targets,
        to_load: &selection.to_load,
        head_memory: &[],
    };
    let map = edited.map(
        &recording(vec![test("test_label", json!({}))]),
        Some(earlier),
    );
    assert_eq!(edited.selected(&map), "");
    assert_eq!(
        edited.with("data/rates.txt", "3").selected(&map),
        "test_gross"
    );
}

#[test]
fn a_fact_of_an_unknown_kind_is_refused() {
    let parse = |facts| serde_json::from_value::<Trace>(test("test_gross", facts));
    assert!(parse(json!({"read": ["data/rates.txt"]})).is_ok());
    assert!(parse(json!({"reed": ["data/rates.txt"]})).is_err());
}

/// `test_gross` runs first, and enters `label` on behalf of both.
fn recording_with_stretch() -> gw_impact::Recording {
    let stretch = json!({"process": "one", "first": 0, "last": 1});
    recording(vec![
        test("test_gross", json!({})),
        test("test_label", json!({})),
        json!({"actor": {"stretch": stretch}, "read": ["data/rates.txt"]}),
    ])
}

#[test]
fn work_that_is_done_once_reaches_its_whole_stretch_after_an_update_too() {
    let old = files().map(&recording_with_stretch(), None);
    let new_rates = files().with("data/rates.txt", "3");
    assert_eq!(new_rates.selected(&old), "test_gross test_label");

    let edited = files().with("price.py", &PRICES.replace("* RATE", "/ RATE"));
    let selection = edited.selection(&old);
    let earlier = Earlier {
        map: &old,
        outdated: &selection.targets,
        to_load: &selection.to_load,
        head_memory: &[],
    };
    let map = edited.map(
        &recording(vec![test("test_gross", json!({}))]),
        Some(earlier),
    );
    assert_eq!(
        edited.with("data/rates.txt", "3").selected(&map),
        "test_label"
    );
}

#[test]
fn a_test_that_needs_an_earlier_one_brings_it_along_and_is_reached_with_it() {
    let mut recording = recording(vec![
        test("test_gross", json!({})),
        test("test_label", json!({})),
    ]);
    recording.processes[0].needs = serde_json::from_value(json!([{"test": 1, "from": 0}])).unwrap();
    let map = files().map(&recording, None);
    assert_eq!(files().selected(&map), "");
    assert_eq!(after_edit(&map, " ct", " cents"), "test_gross test_label");
    assert_eq!(
        after_edit(&map, "* RATE", "/ RATE"),
        "test_gross test_label"
    );
}
