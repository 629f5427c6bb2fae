//! Steps that build a project with agent profiles, and look at what a command left in it.

use cucumber::{given, then};

use crate::world::Project;

#[given("a project with profiles")]
fn with_profiles(project: &mut Project) {
    project.sandbox.git(&["init", "-q", "-b", "work"]);
    project
        .sandbox
        .copy_in(&gw_testkit::data("testdata/dispatch"), "");
    project.sandbox.commit();
}

#[then("nothing has been written, in the project or in HOME")]
fn nothing_written(project: &mut Project) {
    let status = project.sandbox.git(&["status", "--porcelain", "--ignored"]);
    assert_eq!(status, "");
    let home = std::fs::read_dir(project.sandbox.outside("home")).expect("a home");
    assert_eq!(home.count(), 0);
    assert!(!project.sandbox.path("kitty-ops").exists());
}

#[then(expr = "it fails with the code {word}")]
fn fails_with(project: &mut Project, code: String) {
    let error: serde_json::Value =
        serde_json::from_str(&project.last_run().exits(1).stderr).expect("one JSON object");
    assert_eq!(error["error_code"], code);
    for candidate in error["candidates"].as_array().expect("a list") {
        assert!(candidate["confidence"].is_string());
    }
}
