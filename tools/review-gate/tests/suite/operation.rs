//! Processes, worktrees, config and users' paths.

use std::process::{Child, Stdio};
use std::time::Duration;

use gw_testkit::{Sandbox, program};

use crate::{COMMAND, project, run, summary};

/// It holds a lock for as long as any process that it starts lives.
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
    project.shell(&format!("kill -INT {}", child.id()));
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
    project
        .run(
            "review-gate",
            &[
                "run",
                "--scope-source=mirror",
                "--test-command=printf '%s\\n' {targets} > ../given",
            ],
        )
        .says("wrote no JUnit XML");
    assert_eq!(
        project.read("../given"),
        format!("./{path}\ntests/test_a.py\n")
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
    assert_eq!(
        project
            .run("review-gate", &["scope", "--scope-source=mirror", "--json"])
            .json()["targets"],
        serde_json::json!(["tests/check_b.py"])
    );
}
