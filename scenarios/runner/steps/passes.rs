//! Steps that run this runner on a suite in the project, and look at its results.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use cucumber::{then, when};
use gw_testkit::Run;
use serde_json::Value;

use crate::world::Project;

#[when(regex = "^the runner runs with `(.*)`$")]
fn run(project: &mut Project, variables: String) {
    let mut runner = project
        .sandbox
        .command(std::env::current_exe().expect("the runner's own path"));
    runner
        .env("SCENARIO_FEATURES", project.sandbox.path("features"))
        .env("TEST_UNDECLARED_OUTPUTS_DIR", "results");
    for setting in shlex::split(&variables).expect("balanced quotes") {
        if let Some((name, value)) = setting.split_once('=') {
            runner.env(name, value);
        }
    }
    project.last_run = Some(Run::of(&mut runner));
}

/// Reads every file under `folder`, at any depth.
fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut contents = BTreeMap::new();
    for entry in fs::read_dir(folder).expect("a folder") {
        let path = entry.expect("an entry").path();
        if path.is_dir() {
            contents.extend(files(&path));
        } else {
            let content = fs::read(&path).expect("a file");
            contents.insert(path, content);
        }
    }
    contents
}

#[then(regex = "^running with `(.*)` leaves \"(.+)\" byte for byte as it was$")]
fn leaves(project: &mut Project, variables: String, folder: String) {
    let before = files(&project.sandbox.path(&folder));
    assert!(!before.is_empty());
    run(project, variables);
    assert!(before == files(&project.sandbox.path(folder)));
}

#[then(expr = "Allure has, for the {word} pass, {string}")]
fn allure(project: &mut Project, pass: String, expected: String) {
    let folder = format!("results/{pass}/allure-results");
    // Allure shows one result for each name and set of parameters.
    let mut shown = BTreeMap::new();
    for (path, content) in files(&project.sandbox.path(folder)) {
        if !path.to_string_lossy().ends_with("-result.json") {
            continue;
        }
        let result: Value = serde_json::from_slice(&content).expect("JSON");
        let identity = format!("{} {}", result["fullName"], result["parameters"]);
        shown.insert(identity, format!("{} {}", result["name"], result["status"]));
    }
    let mut found: Vec<String> = shown.into_values().collect();
    found.sort();
    assert_eq!(found.join(", ").replace('"', ""), expected);
}
