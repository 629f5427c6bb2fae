//! Which tests a difference in memory reaches at the start of a run.

use gw_impact::{HeadMemory, TestMap};
use serde_json::{Value, json};

use crate::shop::{PRICES, files, map_with, memory, names_in, recording, test};

/// What an edit at import selects, if the head's memory has these slots.
fn with_slots(map: &TestMap, slots: Value) -> String {
    with_line_and_slots(map, "OTHER = 1", slots)
}

fn with_line_and_slots(map: &TestMap, line: &str, slots: Value) -> String {
    let edited = files().with("price.py", &format!("{PRICES}{line}\n"));
    names_in(&edited.selection_with(map, HeadMemory::Seen(&[memory(slots)])))
}

fn map_with_slots(slots: Value, facts: Value) -> TestMap {
    let mut recording = recording(vec![
        test("test_gross", facts),
        test("test_label", json!({})),
    ]);
    recording.memory = vec![memory(slots)];
    files().map(&recording, None)
}

#[test]
fn a_slot_that_differs_reaches_the_code_that_names_it() {
    let map = map_with(json!({}));
    assert_eq!(with_slots(&map, json!({})), "");
    let other_rate = json!({"module price.py ": {"RATE": {"value": 2}}});
    assert_eq!(with_slots(&map, other_rate), "test_gross");
}

#[test]
fn without_a_snapshot_a_change_at_import_runs_everything_and_a_body_needs_none() {
    let map = map_with(json!({}));
    let after = |old, new| {
        let edited = files().with("price.py", &PRICES.replace(old, new));
        edited.selection_with(&map, HeadMemory::NotAsked)
    };
    assert!(after("RATE = 2", "RATE = 3").lacks_snapshot());
    assert_eq!(names_in(&after("RATE = 2", "RATE = 3")), "everything");
    assert_eq!(names_in(&after(" ct", " cents")), "test_label");
}

#[test]
fn a_new_name_reaches_only_those_who_looked_for_it() {
    let new_name = json!({"module price.py ": {"OTHER": {"value": 1}}});
    for (facts, want) in [
        (json!({}), ""),
        (json!({"looked_up_in_module": ["price:ELSE"]}), ""),
        (
            json!({"looked_up_in_module": ["price:OTHER"]}),
            "test_gross",
        ),
        (json!({"listed_modules": ["price"]}), "test_gross"),
    ] {
        assert_eq!(
            with_slots(&map_with(facts.clone()), new_name.clone()),
            want,
            "{facts}"
        );
    }
}

#[test]
fn a_member_that_python_seeks_by_itself_reaches_the_users_of_its_class() {
    // The class comes after the four namespaces that every snapshot here has.
    let slots = |member: Value| json!({"class price.py Rate": member, "module price.py ": {"RATE": {"value": 1, "holds": [4]}}});
    let map = map_with_slots(slots(json!({"a": {"value": 1}})), json!({}));
    for (reading, want) in [
        ("only_by_name", ""),
        ("spelled", ""),
        ("overriding", "test_gross"),
        ("sought", "test_gross"),
    ] {
        let members = json!({"a": {"value": 1}, "b": {"value": 1, "reading": reading}});
        assert_eq!(with_slots(&map, slots(members)), want, "{reading}");
    }
}

#[test]
fn a_librarys_slot_reaches_everything_unless_it_is_unsteady() {
    let map = map_with(json!({}));
    let indent = |slot: Value| with_slots(&map, json!({"library json ": {"indent": slot}}));
    assert_eq!(indent(json!({"value": 2})), "everything");
    assert_eq!(indent(json!({"value": 2, "is_unsteady": true})), "");
    let with_project = json!({"value": 2, "is_unsteady": true, "holds_project": true});
    assert_eq!(indent(with_project), "everything");
}

#[test]
fn an_opaque_slot_differs_whenever_its_statement_does() {
    let opaque = json!({"module price.py ": {"RATE": {"value": 7, "is_opaque": true}}});
    let map = map_with_slots(opaque.clone(), json!({}));
    assert_eq!(with_slots(&map, opaque.clone()), "");
    assert_eq!(
        with_line_and_slots(&map, "RATE = 2.0", opaque),
        "test_gross"
    );
}

#[test]
fn a_call_whose_effect_no_slot_need_show_reaches_everything() {
    let slots = json!({"module price.py ": {"locale": {"value": 1, "is_module": true}}});
    let map = map_with_slots(slots.clone(), json!({}));
    for (line, want) in [
        ("locale.set_up()", "everything"),
        ("gross(1)", "everything"),
        ("RATE.touch()", ""),
    ] {
        assert_eq!(
            with_line_and_slots(&map, line, slots.clone()),
            want,
            "{line}"
        );
    }
}

#[test]
fn code_that_ran_as_pytest_looked_for_tests_counts_by_what_was_collected() {
    let selected = |recorded: Value, now: Value| {
        let of_test = |slot| json!({"tests test_price.py ": {"test_gross": slot}});
        let mut recording = recording(vec![
            test("test_gross", json!({})),
            test("test_label", json!({})),
            json!({"actor": {"discovery": "test_price.py"}, "entered": {"price.py": [4]}}),
        ]);
        recording.memory = vec![memory(of_test(recorded))];
        let map = files().map(&recording, None);
        let edited = files().with("price.py", &PRICES.replace(" ct", " cents"));
        names_in(&edited.selection_with(&map, HeadMemory::Seen(&[memory(of_test(now))])))
    };
    let (plain, opaque) = (json!({"value": 1}), json!({"value": 1, "is_opaque": true}));
    assert_eq!(selected(plain.clone(), plain.clone()), "test_label");
    assert_eq!(
        selected(plain, json!({"value": 2})),
        "test_gross test_label"
    );
    assert_eq!(selected(opaque.clone(), opaque), "test_gross test_label");
}
