//! What is new, what is old, what is flaky and what is gone.

use crate::{COMMAND, project, run, runs, summary};

const READS: &str = "grep -q good src/a.py";

#[test]
fn a_test_that_passes_on_the_second_run_is_flaky_and_needs_no_base() {
    let project = project("t test -e ../seen || ! touch ../seen");
    assert_eq!(summary(&run(&project, &[])), "no_new_failures flaky=a.t");
    assert_eq!(runs(&project), 2);
}

#[test]
fn a_failure_that_depends_on_order_is_not_a_flake() {
    let project = project(&format!(
        "first {READS} || touch \"$STATE\"\nsecond ! test -e \"$STATE\""
    ));
    assert_eq!(summary(&run(&project, &[])), "new_failures new=a.second");
}

#[test]
fn a_file_that_stops_loading_is_new_and_one_that_never_loaded_is_no_verdict() {
    assert_eq!(
        summary(&run(&project(&format!("import {READS}\nt true")), &[])),
        "new_failures new=a removed=a.t"
    );
    assert_eq!(
        summary(&run(&project("import false\nt true"), &[])),
        "incomplete pre_existing=a"
    );
    assert_eq!(
        summary(&run(&project(&format!("import ! {READS}\nt false")), &[])),
        "unverified_baseline new=a.t"
    );
}

#[test]
fn a_failing_test_that_the_base_lacks_is_new() {
    let project = project("old false");
    project.write("tests/test_a.py", "old false\nadded false\n");
    project.write("tests/test_b.py", "t false\n");
    assert_eq!(
        summary(&run(&project, &[])),
        "new_failures new=a.added,b.t pre_existing=a.old"
    );
}

#[test]
fn tests_that_vanish_or_become_skipped_are_listed() {
    let project = project("kept true\ngone true\nmuted true");
    project.write("tests/test_a.py", "kept true\nmuted exit 77\n");
    assert_eq!(
        summary(&run(&project, &[])),
        "no_new_failures removed=a.gone,a.muted"
    );
    project.git(&["rm", "-qf", "tests/test_a.py"]);
    assert_eq!(
        summary(&run(&project, &[])),
        "incomplete removed=a.kept,a.gone,a.muted"
    );
}

#[test]
fn a_base_that_gives_nothing_never_blocks() {
    let project = project(&format!("t {READS}"));
    for flag in ["--base=nowhere", "--setup-command=false"] {
        assert_eq!(
            run(&project, &["--block", flag]).exits(0).json()["outcome"],
            "unverified_baseline"
        );
    }
}

#[test]
fn the_base_runs_once_for_a_commit_and_command() {
    let project = project(&format!("t {READS}"));
    project.run("review-gate", &["baseline", COMMAND]).exits(0);
    assert_eq!(
        (summary(&run(&project, &[])).as_str(), runs(&project)),
        ("new_failures new=a.t", 3)
    );
    run(&project, &["--refresh"]);
    run(&project, &["--setup-command=true"]);
    assert_eq!(runs(&project), 9);
    assert!(
        project.run("review-gate", &["scope", "--json"]).json()["estimated_seconds"].is_number()
    );
}

#[test]
fn spec_kittys_baseline_saves_a_run_only_with_results_of_this_base() {
    let project = project("t false");
    let base = project.git(&["rev-parse", "HEAD"]);
    project.write("../WP01.md", "\u{feff}---\r\ntitle: x\r\n---\r\n");
    for (commit, extra, base_runs) in [
        (&*base, "other", 1),
        (&*base, "<gate-coverage-junit>", 2),
        ("0123456789", "other", 2),
    ] {
        let failures = serde_json::json!([{"test": "tests.test_a.t"}, {"test": extra}]);
        let baseline =
            serde_json::json!({"base_commit": commit, "failed": 2, "failures": failures});
        project.write("../WP01/baseline-tests.json", baseline.to_string());
        project.write("../home/runs", "");
        let answer = run(&project, &["--wp=../WP01.md", "--refresh"]);
        assert_eq!(summary(&answer), "no_new_failures pre_existing=a.t");
        assert_eq!(runs(&project), 2 + base_runs);
    }
}

#[test]
fn a_named_head_is_tested_and_not_the_working_tree() {
    let project = project(&format!("t {READS}"));
    project.commit();
    project.write("src/a.py", "good\n");
    assert_eq!(
        summary(&run(&project, &["--base=HEAD~", "--head=HEAD"])),
        "new_failures new=a.t"
    );
}
