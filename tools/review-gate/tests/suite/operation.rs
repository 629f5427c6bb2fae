//! Processes, worktrees, config and users' paths.

use std::process::{Child, Stdio};
use std::time::Duration;

use gw_testkit::{Sandbox, program};

use crate::{COMMAND, project, run, summary};

/// It holds a lock for as long as any process that it starts lives.
#[cfg(target_os = "linux")]
const HANGS: &str =
    r#"flock "$HOME/lock" sh -c 'touch "$HOME/started"; trap "" TERM; sleep 60 & wait'"#;

fn start_until_it_hangs(project: &Sandbox) -> Child {
    let child = project
        .command(program("review-gate"))
        .args(["run", COMMAND])
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let started = (0..3000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        project.outside("home/started").exists()
    });
    assert!(started);
    child
}

#[test]
#[cfg(target_os = "linux")]
fn a_timeout_or_ctrl_c_ends_every_process() {
    let project = project(&format!("t {HANGS}"));
    let mut child = start_until_it_hangs(&project);
    // The test ignores the first signal, so the gate waits for it until another comes.
    project.shell(&format!(
        "while kill -INT {} && [ $((n += 1)) -lt 3 ]; do sleep 0.5; done",
        child.id()
    ));
    assert_eq!(child.wait().unwrap().code(), Some(2));
    project.shell(r#"flock --wait 10 "$HOME/lock" true"#);

    let answer = run(&project, &["--timeout=1", "--block"]).exits(0).json();
    assert_eq!(
        (&answer["outcome"], &answer["run_state"]),
        (&"incomplete".into(), &"timed_out".into())
    );
    project.shell(r#"flock --wait 10 "$HOME/lock" true"#);
    assert_eq!(
        project
            .read(".git/gatewright/review-gate.jsonl")
            .lines()
            .count(),
        2
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_killed_gate_takes_its_tests_with_it() {
    let project = project(&format!("t {HANGS}"));
    let mut child = start_until_it_hangs(&project);
    child.kill().unwrap();
    child.wait().unwrap();
    project.shell(r#"flock --wait 10 "$HOME/lock" true"#);
}

#[test]
#[cfg(target_os = "linux")]
fn temporary_folders_are_private() {
    let project = project(r#"t stat -c %a "$TMPDIR"/* >> "$HOME/modes"; grep -q good src/a.py"#);
    assert_eq!(summary(&run(&project, &[])), "new_failures new=a.t");
    // The base's run has two folders, and each of the head's has one.
    assert_eq!(project.read("../home/modes"), "700\n".repeat(4));
}

#[test]
fn each_report_of_a_command_with_several_environments_counts() {
    let project = project(r#"old false"#);
    project.write(
        "tests/test_b.py",
        r#"t [ "$ENVIRONMENT" = last ] || grep -q good src/a.py
"#,
    );
    project.git(&["add", "tests"]);
    project.git(&["commit", "-qm", "step"]);
    let command = r#"--test-command=sh "$RUNNER" {output_file}; sleep 2; ENVIRONMENT=last sh "$RUNNER" {output_file}"#;
    let answer = project
        .run("review-gate", &["run", "--json", command])
        .json();
    assert_eq!(
        answer["new_failure_nodeids"],
        serde_json::json!(["tests.test_b.t"])
    );
}

#[test]
fn a_worktree_left_by_a_kill_is_cleared_and_the_checkout_is_untouched() {
    let mut project = project(r#"t grep -q good src/a.py && touch "$HOME/started" && sleep 2"#);
    let mut child = start_until_it_hangs(&project);
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(project.git(&["worktree", "list"]).lines().count(), 2);

    project.git(&["add", "-A"]);
    let index = std::fs::read(project.path(".git/index")).unwrap();
    // As in a hook.
    project.set("GIT_INDEX_FILE", project.path(".git/index"));
    assert_eq!(summary(&run(&project, &[])), "new_failures new=a.t");
    assert_eq!(project.git(&["worktree", "list"]).lines().count(), 1);
    assert_eq!(std::fs::read(project.path(".git/index")).unwrap(), index);
}

#[test]
fn paths_reach_the_runner_as_text() {
    let project = project("t true");
    let path = "-x/$(touch pwned) '\"`;/test_b.py";
    project.write(path, "");
    project.write(
        ".gatewright.yml",
        "review-gate: {test_scope: tests/test_a.py}",
    );
    project
        .run(
            "review-gate",
            &["run", "--test-command=printf '%s\\n' {targets} > ../given"],
        )
        .says("wrote no JUnit XML");
    assert_eq!(
        project.read("../given"),
        format!("tests/test_a.py\n./{path}\n")
    );
    assert!(!project.path("pwned").exists());
}

#[test]
fn malformed_config_is_an_error_and_skipping_has_its_own_outcome() {
    let mut project = project("t true");
    for text in [
        "review: {fail_on_pre_review_regression: 'false'}",
        "review: [",
    ] {
        project.write(".kittify/config.yaml", text);
        run(&project, &[]).exits(2).says("config.yaml:");
    }
    project.write(".kittify/config.yaml", "");
    project.set("SPEC_KITTY_SKIP_PRE_REVIEW_GATE", " Yes ");
    assert_eq!(summary(run(&project, &["--strict"]).exits(0)), "skipped");
}

#[test]
fn test_files_are_those_that_pytest_is_told_to_collect() {
    let project = project("t true");
    project.write(
        "pyproject.toml",
        "[tool.pytest.ini_options]\npython_files = ['check_*.py']\n",
    );
    ["tests/check_b.py", "tests/test_c.py", "tests/conftest.py"]
        .iter()
        .for_each(|path| project.write(path, ""));
    project.write(".gatewright.yml", "review-gate: {test_scope: src}");
    assert_eq!(
        project.run("review-gate", &["scope", "--json"]).json()["targets"],
        serde_json::json!(["src", "tests/check_b.py"])
    );
}
