//! Which tests a difference in a file, a variable or a package reaches.

use gw_impact::{Installed, Needs, Package, Recording, TestMap};
use serde_json::{Value, json};

use crate::shop::{files, installed, map_with, names_in, package, recording, test};

/// A recording in which the collection of the test file has these facts.
fn collecting(mut facts: Value) -> Recording {
    facts["actor"] = json!({"collection": "test_price.py"});
    recording(vec![
        facts,
        test("test_gross", json!({})),
        test("test_label", json!({})),
    ])
}

fn selected_with(map: &TestMap, now: &Installed) -> String {
    let needs = Needs {
        installed: Some(now),
        ..Needs::default()
    };
    names_in(&map.select(&[], needs).unwrap())
}

#[test]
fn a_path_reaches_its_users_and_everything_if_a_library_used_it_before_the_tests() {
    for (kind, used, changed) in [
        ("read", "data/rates.txt", "data/rates.txt"),
        ("checked", "data/new.txt", "data/new.txt"),
        ("listed", "data", "data/new.py"),
    ] {
        let (edited, by_library) = (files().with(changed, "x"), format!("{kind}_by_library"));
        assert_eq!(
            edited.selected(&map_with(json!({kind: [used]}))),
            "test_gross"
        );
        assert_eq!(
            edited.selected(&map_with(json!({&by_library: [used]}))),
            "test_gross"
        );
        let early = files().map(&collecting(json!({&by_library: [used]})), None);
        assert_eq!(edited.selected(&early), "everything", "{kind}");
        assert_eq!(files().with("other/new.py", "").selected(&early), "");
    }
}

#[test]
fn a_child_depends_on_what_it_opened_and_on_each_file_that_comes_or_goes() {
    let map =
        map_with(json!({"started_process": ["a program"], "read_by_child": ["data/rates.txt"]}));
    assert_eq!(files().selected(&map), "");
    assert_eq!(
        files().with("data/rates.txt", "3").selected(&map),
        "test_gross"
    );
    assert_eq!(
        files().with("other/new.txt", "").selected(&map),
        "test_gross"
    );
    let with_cache =
        map_with(json!({"started_process": ["a program"], "read_by_child": [".cache/all"]}));
    assert_eq!(files().selected(&with_cache), "test_gross");
}

#[test]
fn without_the_kernel_a_child_always_runs_and_an_unread_file_runs_everything() {
    let started = test("test_gross", json!({"started_process": ["a program"]}));
    let mut recording = recording(vec![started, test("test_label", json!({}))]);
    let edited = files().with("data/rates.txt", "3");
    assert_eq!(edited.selected(&files().map(&recording, None)), "");
    recording.unwatched_because = Some("the queue overflowed".into());
    let map = files().map(&recording, None);
    assert_eq!(files().selected(&map), "test_gross");
    assert_eq!(edited.selected(&map), "everything");
}

#[test]
fn a_variable_reaches_its_readers_unless_it_is_the_gates_or_describes_the_job() {
    for (kind, name, value, selected) in [
        ("variables", "REGION", "north", ""),
        ("variables", "REGION", "south", "test_gross"),
        ("variables", "UNSET", "", "test_gross"),
        ("variables", "GITHUB_SHA", "abc", "test_gross"),
        ("variables", "PYTEST_CURRENT_TEST", "a", ""),
        ("variables_of_library", "REGION", "south", "test_gross"),
        ("variables_of_library", "GITHUB_SHA", "abc", ""),
        ("variables", "TZ", "UTC", "everything"),
        ("copy", "UNSET", "", "test_gross"),
        ("copy", "GITHUB_SHA", "abc", ""),
        ("started_process", "UNSET", "", "test_gross"),
        ("started_process", "GITHUB_SHA", "abc", ""),
    ] {
        let read = if kind == "copy" {
            json!({"variables": ["*"]})
        } else {
            json!({kind: [name]})
        };
        let map = map_with(read);
        assert!(!map.to_bytes().unwrap().windows(5).any(|it| it == b"north"));
        let mut now = installed();
        now.variables.insert(name.into(), value.into());
        assert_eq!(selected_with(&map, &now), selected, "{kind} {name}");
    }
}

#[test]
fn a_package_reaches_those_who_import_it_or_ask_about_it() {
    let plugin = "[pytest11]\nlint = lint.plugin\n";
    for (facts, new, selected) in [
        (
            json!({"imported_in_function": ["slug.text"]}),
            package("slug-2.0", ""),
            "test_gross",
        ),
        (
            json!({"imported_in_function": ["slug"]}),
            package("lint-2.0", ""),
            "",
        ),
        (
            json!({"packages": ["Py.Slug"]}),
            package("py_slug-1.0", ""),
            "test_gross",
        ),
        (
            json!({"packages": ["*entry-points"]}),
            package("lint-2.0", "[console_scripts]"),
            "",
        ),
        (
            json!({"packages": ["*entry-points"]}),
            package("lint-2.0", "[shop.formats]"),
            "test_gross",
        ),
        (
            json!({"started_process": ["a program"]}),
            package("lint-2.0", ""),
            "test_gross",
        ),
        (json!({}), package("lint-2.0", plugin), "everything"),
        (
            json!({}),
            Package::describe("lint-2.0".into(), Some("lint.pth,,"), ""),
            "everything",
        ),
        (
            json!({}),
            Package::describe("lint-2.0".into(), None, ""),
            "everything",
        ),
    ] {
        let mut now = installed();
        now.packages.push(new);
        assert_eq!(
            selected_with(&map_with(facts.clone()), &now),
            selected,
            "{facts}"
        );
    }
}

#[test]
fn a_package_reaches_the_users_of_a_library_that_imports_it() {
    let importing = test("test_gross", json!({"imported_in_function": ["slug"]}));
    let mut recording = recording(vec![importing, test("test_label", json!({}))]);
    recording.processes[0].imported_by_libraries = vec![("slug".into(), "lint".into())];
    let mut now = installed();
    now.packages.retain(|package| package.release != "lint-1.0");
    assert_eq!(
        selected_with(&files().map(&recording, None), &now),
        "test_gross"
    );
}
