use gw_testkit::{Sandbox, data};

use crate::transcript::{assert_help, assert_transcript, repository};

/// An edit that breaks one test, beside a test that was failing already.
fn project() -> Sandbox {
    let mut project = repository();
    project.set("RUNNER", data("testdata/review-gate/runner.sh"));
    project.set("REPORTS", data("testdata/review-gate/junit"));
    project.write(
        ".gatewright.yml",
        "review-gate:\n  test_command: sh \"$RUNNER\" {output_file} {targets}\n",
    );
    project.write("src/a.py", "good\n");
    project.write(
        "tests/test_a.py",
        "fine true\nbreaks grep good src/a.py\nbroken false\n",
    );
    project.commit();
    project.write("src/a.py", "bad\n");
    project.write("src/lonely.py", "new\n");
    project
}

#[test]
fn help() {
    assert_help(
        "review-gate",
        &[
            "run", "scope", "record", "history", "balance", "baseline", "results",
        ],
    );
}

#[test]
fn answers() {
    let commands = [
        "review-gate scope",
        "review-gate scope --json --github",
        "review-gate baseline",
        "review-gate run",
        "review-gate run --block --json",
        "review-gate run --block --github",
        "review-gate run --block --force",
        "review-gate run --skip",
        "review-gate results \"$REPORTS/pytest-xunit2-basic.xml\"",
        "review-gate results \"$REPORTS/pytest-xunit2-collection-error.xml\" --exit-code 2 --json --github",
    ];
    assert_transcript("review-gate.answers", &project(), &commands);
}

#[test]
fn errors() {
    let commands = [
        "review-gate scope --base nowhere",
        "review-gate run --block --base nowhere",
        "review-gate run --strict --test-command 'echo no report'",
        "review-gate run --test-command 'echo python: No module named pytest'",
        "git init -q ../empty; review-gate -C ../empty scope",
        "review-gate run --test-command 'sh -c \"pytest {targets}\"'",
        "review-gate scope --scope-source config",
        "review-gate scope --scope-source mirror",
        "review-gate run --timeout 0",
        "review-gate scope --map absent",
        "review-gate scope --shard 3/2",
        "review-gate record",
        "review-gate record --map src/a.py",
        "review-gate history",
        "review-gate results absent.xml",
        "review-gate scpoe",
        "review-gate run --blokc",
        "echo 'review-gate: {scope_source: mirror}' >.gatewright.yml; review-gate run",
        "echo 'review-gate: {working_directory: nowhere}' >.gatewright.yml; review-gate run",
        "echo 'review-gate: {blok: true}' >.gatewright.yml; review-gate run",
    ];
    assert_transcript("review-gate.errors", &project(), &commands);
}
