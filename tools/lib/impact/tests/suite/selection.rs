//! Which tests each kind of fact makes a change reach.

use gw_impact::{Earlier, Environment, Needs, ReachesAll, Reason, State, TestMap, Trace};
use serde_json::{Value, json};

use crate::shop::{PRICES, files, recording, test};

/// A map in which `test_gross` has these facts too.
fn map_with(facts: Value) -> TestMap {
    let traces = vec![test("test_gross", facts), test("test_label", json!({}))];
    files().map(&recording(traces), None)
}

fn after_edit(map: &TestMap, old: &str, new: &str) -> String {
    files()
        .with("price.py", &PRICES.replace(old, new))
        .selected(map)
}

#[test]
fn an_edit_reaches_those_who_ran_the_code_or_read_the_name() {
    let map = map_with(json!({}));
    assert_eq!(files().selected(&map), "");
    assert_eq!(after_edit(&map, "RATE = 2", "RATE = 2  # Twice."), "");
    assert_eq!(after_edit(&map, " ct", " cents"), "test_label");
    assert_eq!(after_edit(&map, "RATE = 2", "RATE = 3"), "test_gross");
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
fn a_path_reaches_its_users_and_everything_if_a_library_may_remember_it() {
    for (kind, used, changed, selected) in [
        ("read", "data/rates.txt", "data/rates.txt", "test_gross"),
        ("checked", "data/new.txt", "data/new.txt", "test_gross"),
        ("listed", "data", "data/new.txt", "test_gross"),
        (
            "read_by_library",
            "data/rates.txt",
            "data/rates.txt",
            "everything",
        ),
        (
            "checked_by_library",
            "data/new.txt",
            "data/new.txt",
            "everything",
        ),
        ("listed_by_library", "data", "data/new.py", "everything"),
        ("listed_by_library", "data", "other/new.py", ""),
    ] {
        let map = map_with(json!({kind: [used]}));
        assert_eq!(
            files().with(changed, "x").selected(&map),
            selected,
            "{kind} {changed}"
        );
    }
}

#[test]
fn a_file_that_was_only_looked_at_may_have_unseen_readers() {
    let map = map_with(json!({"checked": ["data/rates.txt"]}));
    let selection = files().with("data/rates.txt", "3").selection(&map);
    assert!(matches!(
        selection.whole_because,
        Some(ReachesAll::Unread(_))
    ));
}

#[test]
fn a_variable_reaches_its_readers_unless_it_is_the_gates_or_describes_the_job() {
    for (kind, name, value, reached) in [
        ("variables", "REGION", "north", "nothing"),
        ("variables", "REGION", "south", "its reader"),
        ("variables", "UNSET", "", "its reader"),
        ("variables", "GITHUB_SHA", "abc", "its reader"),
        ("variables", "PYTEST_CURRENT_TEST", "a", "nothing"),
        ("variables_of_library", "REGION", "south", "everything"),
        ("variables_of_library", "GITHUB_SHA", "abc", "nothing"),
    ] {
        let map = map_with(json!({kind: [name]}));
        assert!(!map.to_bytes().unwrap().windows(5).any(|it| it == b"north"));
        let now = Environment::from([(name.into(), value.into())]);
        let needs = Needs {
            environment: Some(&now),
            ..Needs::default()
        };
        let selection = map.select(&[], needs).unwrap();
        let found = match (&selection.whole_because, selection.targets.iter().count()) {
            (Some(_), _) => "everything",
            (None, 0) => "nothing",
            (None, _) => "its reader",
        };
        assert_eq!(found, reached, "{kind} {name}");
    }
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
        files().selected(&map_with(json!({"started_process": ["by_project"]}))),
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
    assert!(parse(json!({"reflected": ["docstrings"]})).is_ok());
    assert!(parse(json!({"reflected": ["docstring"]})).is_err());
    assert!(parse(json!({"reed": ["data/rates.txt"]})).is_err());
}
