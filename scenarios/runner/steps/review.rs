//! Steps that give review-gate a test runner.

use cucumber::{given, then};
use gw_testkit::data;

use crate::world::Project;

fn configure(project: &mut Project, command: &str) {
    let config = serde_json::json!({"review-gate": {"test_command": command}});
    project.sandbox.write(".gatewright.yml", config.to_string());
}

#[given("a test runner whose tests are shell commands")]
fn runner(project: &mut Project) {
    project
        .sandbox
        .set("RUNNER", data("testdata/review-gate/runner.sh"));
    configure(project, r#"sh "$RUNNER" {output_file} {targets}"#);
}

#[given(
    expr = "a test runner that writes pytest's {string} report and exits {int}, saying {string}"
)]
fn replay(project: &mut Project, name: String, code: i32, text: String) {
    let report = format!("testdata/review-gate/junit/pytest-xunit2-{name}.xml");
    project.sandbox.set("REPORT", data(&report));
    project.sandbox.set("TEXT", text);
    // The shell's `:` takes the targets and does nothing with them.
    configure(
        project,
        &format!(r#": {{targets}}; cp "$REPORT" {{output_file}}; echo "$TEXT"; exit {code}"#),
    );
}

#[then(expr = "the runner was given, in turn, {string}")]
fn runs(project: &mut Project, targets: String) {
    let log = project.sandbox.read("../home/runs");
    let runs: Vec<&str> = log.lines().collect();
    assert_eq!(runs.join("; "), targets);
}
