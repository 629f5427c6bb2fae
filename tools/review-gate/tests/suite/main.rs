mod blame;
mod operation;

use gw_testkit::{Run, Sandbox, data};

const COMMAND: &str = r#"--test-command=sh "$RUNNER" {output_file} {targets}"#;

/// `src/a.py` goes from `good` to `bad`, and these tests are there on both sides.
fn project(tests: &str) -> Sandbox {
    let mut project = Sandbox::repository();
    project.set("RUNNER", data("testdata/review-gate/runner.sh"));
    project.write("src/a.py", "good\n");
    project.write("tests/test_a.py", format!("{tests}\n"));
    project.commit();
    project.write("src/a.py", "bad\n");
    project
}

fn run(project: &Sandbox, flags: &[&str]) -> Run {
    project.run(
        "review-gate",
        &[&["run", "--json", COMMAND], flags].concat(),
    )
}

/// The outcome, and each list that is not empty.
fn summary(run: &Run) -> String {
    let answer = run.json();
    let lists = ["new_failure_nodeids", "pre_existing", "flaky", "removed"]
        .into_iter()
        .filter(|key| answer[key][0].is_string());
    let text = lists.fold(answer["outcome"].to_string(), |text, key| {
        format!("{text} {key}={}", answer[key])
    });
    text.replace(['"', '[', ']'], "")
        .replace("tests.test_", "")
        .replace("_failure_nodeids", "")
}

fn runs(project: &Sandbox) -> usize {
    project.read("../home/runs").lines().count()
}
