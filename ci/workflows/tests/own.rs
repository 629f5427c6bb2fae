//! The wiring of this repository's own workflows.

use gw_testkit::{Sandbox, data, read};
use serde_json::{Value, json};

fn workflow(name: &str) -> Value {
    serde_yaml::from_str(&read(&format!(".github/workflows/{name}.yml"))).unwrap()
}

/// The one step of a job that runs or uses `text`, and its place.
fn step<'a>(job: &'a Value, text: &str) -> (usize, &'a Value) {
    let holds = |(_, step): &(usize, &Value)| {
        ["run", "uses"]
            .iter()
            .any(|key| step[key].to_string().contains(text))
    };
    let found: Vec<_> = job["steps"]
        .as_array()
        .unwrap()
        .iter()
        .enumerate()
        .filter(holds)
        .collect();
    assert_eq!(found.len(), 1, "steps with {text}");
    found[0]
}

#[test]
fn ci_lanes_finds_nothing_in_them() {
    for file in std::fs::read_dir(data(".github/workflows")).unwrap() {
        let run = Sandbox::repository().run(
            "ci-lanes",
            &["check", file.unwrap().path().to_str().unwrap(), "--json"],
        );
        assert_eq!(run.exits(0).json()["findings"], json!([]));
    }
}

#[test]
fn the_scenario_check_gates_every_pull_request() {
    let ci = workflow("ci");
    assert_eq!(
        ci["on"].get("pull_request"),
        Some(&Value::Null),
        "no path or branch filter"
    );
    let job = &ci["jobs"]["contracts"];
    let (_, check) = step(job, "scenario-contract -- check");
    assert!(
        [job, check]
            .iter()
            .all(|it| it["if"].is_null() && it["continue-on-error"].is_null())
    );
    assert!(
        ci["jobs"]["gate"]["needs"]
            .as_array()
            .unwrap()
            .contains(&json!("contracts"))
    );
}

#[test]
fn each_nightly_leg_runs_both_passes_then_always_writes_and_uploads_evidence() {
    let nightly = workflow("nightly");
    let job = &nightly["jobs"]["acceptance"];
    assert!(nightly["on"]["schedule"].is_array() && job["if"].is_null());
    let legs = ["ubuntu-latest", "macos-latest", "windows-latest"];
    assert_eq!(
        job["strategy"],
        json!({"fail-fast": false, "matrix": {"os": legs}})
    );

    let steps = [
        "pass.sh gating results",
        "pass.sh wip results",
        "evidence --root results",
        "upload-artifact",
    ];
    let steps = steps.map(|text| step(job, text));
    assert!(steps.is_sorted_by_key(|(place, _)| *place));
    assert_eq!(
        json!(steps.map(|(_, it)| [&it["id"], &it["if"], &it["continue-on-error"]])),
        json!([
            ["gating", null, null],
            ["wip", "${{ !cancelled() }}", true],
            [null, "always()", null],
            [null, "always()", null]
        ])
    );
    let [.., (_, evidence), (_, upload)] = steps;
    for (pass, variable) in [("gating", "GATING"), ("wip", "WIP")] {
        assert_eq!(
            evidence["env"][variable],
            format!("${{{{ steps.{pass}.outcome }}}}")
        );
        step(job, &format!("--{pass}-step-outcome \\\"${variable}"));
    }
    let name = "acceptance-bdd-results-${{ matrix.os }}";
    assert_eq!(
        upload["with"],
        json!({"name": name, "path": "results", "if-no-files-found": "error", "retention-days": 30})
    );
    step(
        &nightly["jobs"]["interop"],
        "bazel test //scenarios:interop",
    );
}
