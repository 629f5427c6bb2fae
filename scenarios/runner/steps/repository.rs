//! Steps that arrange files, commits and the environment.

use cucumber::gherkin::Step;
use cucumber::{given, when};

use crate::world::{Project, doc_string};

#[given("a repository")]
fn repository(project: &mut Project) {
    project.sandbox.git(&["init", "-q", "-b", "main"]);
}

#[given(expr = "the file {string}:")]
#[when(expr = "the file {string} becomes:")]
fn file(project: &mut Project, path: String, step: &Step) {
    project.sandbox.write(path, doc_string(step));
}

#[given(expr = "the file {string} holds {string}")]
#[when(expr = "the file {string} becomes {string}")]
fn one_line_file(project: &mut Project, path: String, line: String) {
    project.sandbox.write(path, line + "\n");
}

#[when(expr = "{string} is replaced by {string} in {string}")]
fn replace(project: &mut Project, old: String, new: String, path: String) {
    let text = project.sandbox.read(&path);
    assert!(text.contains(&old), "{path} does not hold {old:?}");
    project.sandbox.write(path, text.replacen(&old, &new, 1));
}

#[given("everything is committed")]
#[when("everything is committed")]
fn commit(project: &mut Project) {
    project.sandbox.commit();
}

#[given("work continues on a branch")]
fn branch(project: &mut Project) {
    project.sandbox.commit();
    project.sandbox.git(&["switch", "-qc", "topic"]);
}

#[given("the step can write GitHub outputs")]
fn github_files(project: &mut Project) {
    let sandbox = &mut project.sandbox;
    sandbox.set("GITHUB_OUTPUT", sandbox.outside("github-output"));
    sandbox.set("GITHUB_STEP_SUMMARY", sandbox.outside("github-summary"));
}
