mod changes;
mod ranges;
mod readers;

use gw_testkit::Sandbox;
use serde_json::Value;

/// A repository with one committed Python file.
fn project() -> Sandbox {
    let repo = Sandbox::repository();
    repo.write("a.py", "x = 1  # old\n");
    repo.commit();
    repo
}

#[track_caller]
fn verdict(repo: &Sandbox, args: &[&str]) -> Value {
    repo.run("prose-scan", &[&["verdict", "--json"], args].concat())
        .exits(0)
        .json()
}
