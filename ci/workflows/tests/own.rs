//! The wiring of this repository's own workflows.

use gw_testkit::{Sandbox, data, read};
use serde_json::{Value, json};

fn workflow(name: &str) -> Value {
    serde_yaml::from_str(&read(&format!(".github/workflows/{name}.yml"))).unwrap()
}

/// Returns the position of the one step of `job` that runs or uses `text`.
fn position(job: &Value, text: &str) -> usize {
    let mut found = Vec::new();
    for (position, step) in job["steps"].as_array().unwrap().iter().enumerate() {
        if step["run"].to_string().contains(text) || step["uses"].to_string().contains(text) {
            found.push(position);
        }
    }
    assert_eq!(found.len(), 1, "steps with {text}");
    found[0]
}

/// Returns the one step of `job` that runs or uses `text`, and fails if there is not exactly one.
fn step<'a>(job: &'a Value, text: &str) -> &'a Value {
    &job["steps"][position(job, text)]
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
    let check = step(job, "scenario-contract -- check");
    for job_or_step in [job, check] {
        assert!(job_or_step["if"].is_null() && job_or_step["continue-on-error"].is_null());
    }
    let gate_needs = ci["jobs"]["gate"]["needs"].as_array().unwrap();
    assert!(gate_needs.contains(&json!("contracts")));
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

    let commands = [
        "pass.sh gating results",
        "pass.sh wip results",
        "evidence --root results",
        "upload-artifact",
    ];
    assert!(commands.is_sorted_by_key(|text| position(job, text)));
    let steps = commands.map(|text| step(job, text));
    assert_eq!(
        json!(steps.map(|step| [&step["id"], &step["if"], &step["continue-on-error"]])),
        json!([
            ["gating", null, null],
            ["wip", "${{ !cancelled() }}", true],
            [null, "always()", null],
            [null, "always()", null]
        ])
    );
    let [.., evidence, upload] = steps;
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

#[test]
fn the_remote_proofs_run_on_a_schedule_and_nothing_excuses_them() {
    let remote = workflow("remote");
    assert!(remote["on"]["schedule"].is_array());
    for (job, script) in [
        ("cache", "ci/remote-cache.sh"),
        ("execution", "ci/remote-execution.sh"),
        ("example", "ci/example-module.sh"),
    ] {
        let job = &remote["jobs"][job];
        let proof = step(job, script);
        assert_eq!(proof["run"], script);
        for job_or_step in [job, proof] {
            assert!(job_or_step["if"].is_null() && job_or_step["continue-on-error"].is_null());
        }
    }
}

#[test]
fn pypi_gets_tested_wheels_from_a_job_that_runs_none_of_our_code() {
    let release = workflow("release");
    let jobs = &release["jobs"];
    step(&jobs["build"], "//ci/release:wheel");

    let pypi = &jobs["pypi"];
    assert_eq!(pypi["needs"], json!(["publish"]));
    assert_eq!(
        pypi["if"],
        "${{ !cancelled() && needs.publish.result == 'success' }}"
    );
    assert_eq!(pypi["environment"], "pypi");
    assert_eq!(pypi["permissions"], json!({"id-token": "write"}));
    assert_eq!(release.to_string().matches("id-token").count(), 1);
    assert!(step(pypi, "gh-action-pypi-publish")["with"].is_null());
    assert!(!pypi.to_string().contains("actions/checkout"));
}

#[test]
fn a_platform_is_published_only_if_its_tests_pass_and_holds_back_no_other() {
    let release = workflow("release");
    let jobs = &release["jobs"];
    for (name, tests) in [
        ("build", "bazel test //..."),
        ("musl", "cargo test"),
        ("source", "cargo test"),
    ] {
        let job = &jobs[name];
        assert!(
            position(job, tests) < position(job, "upload-artifact"),
            "{name}"
        );
        for step in job["steps"].as_array().unwrap() {
            assert!(
                step["if"].is_null() && step["continue-on-error"].is_null(),
                "{name}"
            );
        }
        assert!(
            job["strategy"].is_null() || job["strategy"]["fail-fast"] == false,
            "{name}"
        );
        assert!(
            jobs["publish"]["needs"]
                .as_array()
                .unwrap()
                .contains(&json!(name))
        );
    }
    for name in ["module", "publish"] {
        assert_eq!(jobs[name]["if"], "${{ !cancelled() }}");
    }
}
