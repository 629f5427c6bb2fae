use gw_testkit::{Sandbox, read};

use crate::transcript::{assert_help, assert_transcript, repository};

const REGISTRY: &str = "\
modules:
  - {module: cli, tier: fast, shard_count: 2, roots: ['src/app/cli/**']}
  - {module: status, tier: fast, shard_count: 1, roots: ['src/app/status/**']}
";

/// A sound router, a faulty copy of it, and an edit of one module.
fn project() -> Sandbox {
    let project = repository();
    let router = read("testdata/ci-lanes/router.yml");
    project.write(
        "faulty.yml",
        router
            .replace("    if: always()\n", "")
            .replace("outputs.status ==", "outputs.stats =="),
    );
    project.write(".github/workflows/ci.yml", router);
    project.write("modules.yml", REGISTRY);
    project.write("src/app/cli/main.py", "A = 1\n");
    project.write("src/app/status/show.py", "B = 1\n");
    project.commit();
    project.write("src/app/cli/main.py", "A = 2\n");
    project
}

#[test]
fn help() {
    assert_help("ci-lanes", &["select", "check", "gate"]);
}

#[test]
fn select() {
    let commands = [
        "ci-lanes select --workflow .github/workflows/ci.yml --registry modules.yml",
        "ci-lanes select --workflow .github/workflows/ci.yml --registry modules.yml --json",
        "ci-lanes select --workflow .github/workflows/ci.yml --registry modules.yml --github --list-files json",
        "echo uv.lock | ci-lanes select --registry modules.yml --paths-from -",
        "echo src/app/other.py | ci-lanes select --registry modules.yml --paths-from -",
        "ci-lanes select --registry modules.yml --base nowhere",
    ];
    assert_transcript("ci-lanes.select", &project(), &commands);
}

#[test]
fn check() {
    let commands = [
        "ci-lanes check",
        "ci-lanes check --json",
        "ci-lanes check --graph",
        "ci-lanes check faulty.yml",
        "ci-lanes check faulty.yml --json",
        "ci-lanes check faulty.yml --github",
    ];
    assert_transcript("ci-lanes.check", &project(), &commands);
}

#[test]
fn gate() {
    let commands = [
        r#"ci-lanes gate --needs '{"lint": {"result": "success"}, "tests": {"result": "skipped"}}'"#,
        r#"ci-lanes gate --needs '{"lint": {"result": "failure"}, "tests": {"result": "cancelled"}}'"#,
        r#"ci-lanes gate --needs '{"lint": {"result": "failure"}}' --json --github"#,
        "ci-lanes gate --needs '{}'",
    ];
    assert_transcript("ci-lanes.gate", &project(), &commands);
}

#[test]
fn errors() {
    let commands = [
        "ci-lanes select",
        "ci-lanes check absent.yml",
        "ci-lanes check --gate nobody",
        "ci-lanes gate --needs oops",
        "ci-lanes chekc",
        "ci-lanes select --workflw x",
        "echo 'jobs: [' >broken.yml; ci-lanes check broken.yml",
        "echo 'ci-lanes: {gat: x}' >.gatewright.yml; ci-lanes check",
    ];
    assert_transcript("ci-lanes.errors", &project(), &commands);
}
