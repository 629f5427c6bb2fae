use gw_testkit::{Sandbox, data, read};

use crate::transcript::{assert_help, assert_transcript, repository};

const REGISTRY: &str = "modules: [{module: core, tier: fast, shard_count: 1, roots: ['src/**']}]\n";

/// An edit that is half covered, beside a changed test, script and document.
fn project() -> Sandbox {
    let project = repository();
    project.copy_in(&data("testdata/coverage-diff/basic/base"), "");
    project.write(".gitignore", "/*.xml\n/reports\n");
    project.write("modules.yml", REGISTRY);
    project.commit();
    project.copy_in(&data("testdata/coverage-diff/basic/head"), "");
    project.write("tests/test_m.py", "def test_m():\n    assert True\n");
    project.write("scripts/release.py", "print(1)\n");
    project.write("README.md", "Shop\n");
    project.write(
        "coverage.xml",
        read("testdata/coverage-diff/basic/coverage.xml"),
    );
    project.write(
        "reports/coverage-fast-core-shard1-of-1.xml",
        read("testdata/coverage-diff/basic/coverage.xml"),
    );
    project
}

#[test]
fn help() {
    assert_help("coverage-diff", &["score", "filter", "reconcile"]);
}

#[test]
fn answers() {
    let commands = [
        "coverage-diff coverage.xml",
        "coverage-diff coverage.xml --json",
        "coverage-diff coverage.xml --github",
        "coverage-diff score coverage.xml --fail-under 50",
        "coverage-diff coverage.xml --quiet --format markdown:../report.md || cat ../report.md",
        "coverage-diff filter",
        "coverage-diff reconcile --registry modules.yml --selected '[\"core\"]' --current reports",
        "coverage-diff reconcile --registry modules.yml --selected '[\"core\"]' --current src --json --github",
        "echo 'NEW = 1' >src/new.py; coverage-diff coverage.xml",
        "coverage-diff coverage.xml --json --github",
    ];
    assert_transcript("coverage-diff.answers", &project(), &commands);
}

#[test]
fn errors() {
    let commands = [
        "coverage-diff absent.xml",
        "coverage-diff README.md",
        "coverage-diff coverage.xml --base nowhere",
        "coverage-diff coverage.xml --fail-under 101",
        "coverage-diff coverage.xml --include nothing",
        "coverage-diff coverage.xml --fail-undr 50",
        "coverage-diff reconcil",
        "cp coverage.xml ../scor; coverage-diff scor -C .. --fail-under 101",
        "cp coverage.xml scor; coverage-diff scor --fail-under 0 >/dev/null; rm scor",
        "coverage-diff reconcile --registry modules.yml --selected '[\"cor\"]' --current reports",
        "echo 'coverage-diff: {fail_undr: 1}' >.gatewright.yml; coverage-diff coverage.xml",
    ];
    assert_transcript("coverage-diff.errors", &project(), &commands);
}
