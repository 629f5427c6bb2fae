//! Ways in which a change can reach a test without the test running the changed code.
//!
//! The rows of `testdata/review-gate/hazards.jsonl` are model-written. In each, `change` breaks every
//! test in `must_run`, and no test in `must_skip`.

#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_file as symlink;

use gw_testkit::Sandbox;
use serde_json::Value;

use crate::shop::{self, failing_tests, holds, record};

/// A text that starts with `->` is a symbolic link, and a null is a deleted file.
fn write(project: &Sandbox, files: &Value) {
    for (path, text) in files.as_object().unwrap() {
        let _ = std::fs::remove_file(project.path(path));
        match text.as_str() {
            Some(link) if link.starts_with("->") => {
                std::fs::create_dir_all(project.path(path).parent().unwrap()).unwrap();
                symlink(link[2..].trim(), project.path(path)).unwrap();
            }
            Some(text) => project.write(path, text),
            None => {}
        }
    }
}

/// Returns what is wrong with the selection for one row.
fn faults(row: &Value) -> Vec<String> {
    let mut project = shop::empty();
    project.set("PYTHONDONTWRITEBYTECODE", "1");
    write(&project, &row["base"]);
    project.commit();
    assert_eq!(
        record(&project, &[]).json()["failed"],
        serde_json::json!([]),
        "{}",
        row["name"]
    );
    write(&project, &row["change"]);
    if !row["then"].is_null() {
        record(&project, &[]);
        write(&project, &row["then"]);
    }

    let answer = project
        .run("review-gate", &["scope", "--base=HEAD", "--json"])
        .json();
    let mut targets: Vec<String> = serde_json::from_value(answer["targets"].clone()).unwrap();
    // A test that runs only to load a module must not make a row pass by luck.
    targets.retain(|target| {
        !answer["reasons"][target]
            .as_str()
            .unwrap_or_default()
            .ends_with("still loads")
    });
    let tests = |key: &str| {
        row[key]
            .as_array()
            .unwrap()
            .iter()
            .map(|test| test.as_str().unwrap())
    };
    let broken = failing_tests(&project);
    let mut faults = Vec::new();
    for test in tests("must_run") {
        assert!(
            broken.iter().any(|other| other == test),
            "{}: {test} does not break",
            row["name"]
        );
        if !holds(&targets, test) {
            faults.push(format!("{}: {test} is left out", row["name"]));
        }
    }
    let needless = tests("must_skip").filter(|test| holds(&targets, test));
    faults.extend(needless.map(|test| format!("{}: {test} runs", row["name"])));
    faults
}

fn check(is_in_family: impl Fn(&str) -> bool) {
    let rows = gw_testkit::json_lines("testdata/review-gate/hazards.jsonl");
    let rows: Vec<&Value> = rows
        .iter()
        .filter(|row| is_in_family(row["name"].as_str().unwrap()))
        .collect();
    assert!(!rows.is_empty());
    let faults: Vec<String> = rows.into_iter().flat_map(faults).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_kept_result_reaches_the_tests_that_get_it() {
    check(|name| name.starts_with("cache-"));
}

#[test]
fn rewritten_code_reaches_the_tests_that_run_it() {
    check(|name| name.starts_with("rewritten-"));
}

#[test]
fn what_no_code_of_the_test_names_reaches_its_readers() {
    check(|name| name.starts_with("unnamed-"));
}

#[test]
fn names_fixtures_and_data_reach_their_tests() {
    let others = ["cache-", "rewritten-", "unnamed-"];
    check(|name| !others.iter().any(|family| name.starts_with(family)));
}
