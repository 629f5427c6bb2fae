//! What each release stored still opens. `testdata/released` holds files that its programs wrote.

use gw_testkit::{data, read};

use crate::transcript::{assert_transcript, repository};

#[test]
fn the_config_is_accepted_by_every_program() {
    let project = repository();
    project.copy_in(&data("testdata/dispatch"), "");
    project.copy_in(&data("testdata/coverage-diff/basic/head"), "");
    project.write(".gatewright.yml", read("testdata/released/gatewright.yml"));
    project.write(
        ".github/workflows/ci.yml",
        read("testdata/ci-lanes/router.yml"),
    );
    project.write(
        "coverage.xml",
        read("testdata/coverage-diff/basic/coverage.xml"),
    );
    project.write("coveragerc", "");
    project.write(
        "features/a.feature",
        "Feature: A\n  Scenario: B\n    Given c\n",
    );
    project.write(
        "features/steps/a.py",
        "from behave import given\n@given('c')\ndef c(context): ...\n",
    );
    project.commit();
    let script = "prose-scan; coverage-diff coverage.xml; ci-lanes check; review-gate scope
                  dispatch 'fix it' --dry-run
                  scenario-contract check --features features --steps features/steps";
    project.script(script).exits(0);
}

/// The stored baseline says that both tests fail at the base, but `flake` passes there now.
#[test]
fn a_baseline_opens_and_excuses_nothing_by_itself() {
    let mut project = repository();
    project.set("RUNNER", data("testdata/review-gate/runner.sh"));
    project.write("src/a.py", "good\n");
    project.write(
        "tests/test_a.py",
        "old false\nflake test -e \"$HOME/up\" && grep good src/a.py\n",
    );
    project.commit();
    project.write("src/a.py", "bad\n");
    project.write("../home/up", "");
    project.copy_in(&data("testdata/released/review-gate"), ".git/gatewright");
    let command = r#"--test-command=sh "$RUNNER" {output_file} {targets}"#;
    let answer = project
        .run("review-gate", &["run", "--json", command])
        .json();
    assert_eq!(answer["new_failure_nodeids"][0], "tests.test_a.flake");
    assert_eq!(answer["pre_existing"][0], "tests.test_a.old");
    // The head ran twice and the base once, since the stored failure counts as one sight of it.
    assert_eq!(project.read("../home/runs").lines().count(), 3);

    let old_line = read("testdata/released/review-gate/review-gate.jsonl");
    let log = project.read(".git/gatewright/review-gate.jsonl");
    assert!(
        log.starts_with(&old_line) && log.lines().count() == 2,
        "{log}"
    );
    let old_record = &gw_testkit::json_lines("testdata/released/review-gate/review-gate.jsonl")[0];
    for key in old_record.as_object().unwrap().keys() {
        assert!(answer.get(key).is_some(), "the record has lost {key}");
    }
}

#[test]
fn a_baseline_with_causes_spares_the_base_its_run() {
    let mut project = repository();
    project.set("RUNNER", data("testdata/review-gate/runner.sh"));
    project.write("src/a.py", "good\n");
    project.write("tests/test_a.py", "fine true\nbreaks grep good src/a.py\n");
    project.commit();
    project.write("src/a.py", "bad\n");
    let baselines = data("testdata/released/review-gate-5808a40/baselines");
    project.copy_in(&baselines, ".git/gatewright/baselines");
    let command = r#"--test-command=sh "$RUNNER" {output_file} {targets}"#;
    let answer = project
        .run("review-gate", &["run", "--json", command])
        .json();
    assert_eq!(answer["new_failure_nodeids"][0], "tests.test_a.breaks");
    assert_eq!(project.read("../home/runs").lines().count(), 2);
}

#[test]
fn a_test_map_of_format_1_gives_its_times_and_vouches_for_no_skip() {
    let project = repository();
    project.commit();
    let map = data("testdata/released/review-gate-5808a40/test-map");
    let map = format!("--map={}", map.display());
    project.run("review-gate", &["balance", &map]).exits(0);
    assert!(
        project
            .read(".gatewright-times.json")
            .contains("test_maths.py")
    );
    let scope = project.run("review-gate", &["scope", &map, "--test-command=true"]);
    scope.says("the whole suite").says("is of format 1");
    project.write("later.py", "");
    project.commit();
    let history = project.run("review-gate", &["history", &map]);
    history.exits(0).says("is of format 1");
}

#[test]
fn the_op_ledger_is_listed_and_closed() {
    let project = repository();
    project.copy_in(&data("testdata/dispatch"), "");
    project.copy_in(&data("testdata/released/kitty-ops"), "kitty-ops");
    let commands = [
        "dispatch ops list --json",
        "dispatch ops sweep --threshold 0",
        "dispatch ops list",
    ];
    assert_transcript("released.ledger", &project, &commands);
}
