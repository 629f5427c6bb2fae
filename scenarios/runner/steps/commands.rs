//! Steps that run a program and look at what it did.

use cucumber::gherkin::Step;
use cucumber::{then, when};
use serde_json::Value;

use crate::world::{Project, doc_string};

#[when(regex = "^I run `(.+)`$")]
fn run(project: &mut Project, line: String) {
    let words = shlex::split(&line).expect("balanced quotes");
    let args: Vec<&str> = words[1..].iter().map(String::as_str).collect();
    project.last_run = Some(project.sandbox.run(&words[0], &args));
}

#[then(expr = "it exits with {int}")]
fn exits(project: &mut Project, code: i32) {
    project.last_run().exits(code);
}

#[then(expr = "it says {string}")]
fn says(project: &mut Project, text: String) {
    project.last_run().says(&text);
}

#[then("it prints exactly:")]
fn prints(project: &mut Project, step: &Step) {
    assert_eq!(project.last_run().stdout(), doc_string(step));
}

#[then(regex = r"^the JSON at (/\S*) is (.+)$")]
fn json_at(project: &mut Project, pointer: String, expected: String) {
    let expected: Value = serde_json::from_str(&expected).expect("a JSON value");
    let run = project.last_run();
    assert_eq!(
        run.json().pointer(&pointer),
        Some(&expected),
        "{}",
        run.transcript()
    );
}

#[then(expr = "the step output {string} is {string}")]
fn step_output(project: &mut Project, name: String, value: String) {
    let outputs = project.sandbox.read("../github-output");
    let prefix = format!("{name}=");
    // GitHub uses the last value that is written for a name.
    let last = outputs
        .lines()
        .rev()
        .find_map(|line| line.strip_prefix(&prefix));
    assert_eq!(last, Some(value.as_str()), "{outputs}");
}

#[then(expr = "the file {string} contains {string}")]
fn file_contains(project: &mut Project, path: String, text: String) {
    let content = project.sandbox.read(path);
    assert!(content.contains(&text), "{content}");
}

#[then(expr = "the job summary holds {string}")]
fn summary(project: &mut Project, text: String) {
    let summary = project.sandbox.read("../github-summary");
    assert!(summary.contains(&text), "{summary}");
}
