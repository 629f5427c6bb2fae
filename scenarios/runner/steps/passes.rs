//! Steps that run this runner on a suite in the project, and look at the results that it leaves.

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
        runner.envs(setting.split_once('='));
    }
    project.last_run = Some(Run::of(&mut runner));
}

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder)
        .expect("a folder")
        .map(|entry| entry.expect("an entry").path());
    paths
        .flat_map(|path| {
            if path.is_dir() {
                files(&path)
            } else {
                [(path.clone(), fs::read(path).expect("a file"))].into()
            }
        })
        .collect()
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
    let files = files(
        &project
            .sandbox
            .path(format!("results/{pass}/allure-results")),
    );
    let results = files
        .iter()
        .filter(|(path, _)| path.to_string_lossy().ends_with("-result.json"));
    let results: Vec<Value> = results
        .map(|(_, text)| serde_json::from_slice(text).expect("JSON"))
        .collect();
    // Allure shows one result for each name and set of parameters.
    let shown: BTreeMap<_, _> = results
        .iter()
        .map(|it| (format!("{} {}", it["fullName"], it["parameters"]), it))
        .collect();
    let mut found: Vec<_> = shown
        .values()
        .map(|it| format!("{} {}", it["name"], it["status"]))
        .collect();
    found.sort();
    assert_eq!(found.join(", ").replace('"', ""), expected);
}
