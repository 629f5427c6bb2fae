//! Runs the built program on small suites. The helpers here are shared by every module.

mod bindings;
mod evidence;
mod grammar;
mod loading;
mod rules;
mod runners;

use gw_testkit::{Run, Sandbox};

fn check(project: &Sandbox) -> Run {
    project.run(
        "scenario-contract",
        &["check", "--features=features", "--steps=steps", "--json"],
    )
}

/// Gives each finding as `severity RULE line`.
fn findings(run: &Run) -> Vec<String> {
    let answer = run.json();
    let brief = |finding: &serde_json::Value| {
        format!(
            "{} {} {}",
            finding["severity"], finding["rule"], finding["line"]
        )
        .replace('"', "")
    };
    answer["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(brief)
        .collect()
}

#[test]
fn our_own_scenarios_keep_the_contract() {
    let [features, steps] = ["scenarios/features", "scenarios/runner/steps"].map(gw_testkit::data);
    let args = [
        "check",
        "--features",
        features.to_str().unwrap(),
        "--steps",
        steps.to_str().unwrap(),
        "--json",
    ];
    let run = Sandbox::default().run("scenario-contract", &args);
    assert!(run.exits(0).json()["scenarios"].as_u64() > Some(50));
    // A draft grows stale with time alone, which must not fail a test.
    assert!(
        findings(&run)
            .iter()
            .all(|finding| finding.starts_with("info") || finding.contains("STALE_WIP")),
        "{}",
        run.stdout()
    );
}
