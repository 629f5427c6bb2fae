//! The wiring of the workflows that `ci-lanes init` writes. `tests/pytest` plays them.

use gw_testkit::{Sandbox, assert_generated_file};
use serde_json::{Value, json};

const WORKFLOW: &str = ".github/workflows/gatewright.yml";

/// A project in which `init` has run. The sharded one is managed by uv, so that both set-ups show.
fn initialised(flags: &[&str]) -> Sandbox {
    let project = Sandbox::repository();
    let settings = "[project]\nname = 'shop'\n[dependency-groups]\ntest = ['pytest']\n";
    project.write("pyproject.toml", settings);
    project.write("tests/test_shop.py", "");
    if flags.contains(&"--shards=3") {
        project.write("uv.lock", "");
    }
    let flags = [
        &["init", "--install-from=gatewright", "--fail-under=90"],
        flags,
    ]
    .concat();
    project.run("ci-lanes", &flags).exits(0);
    project
}

/// This one has a matrix and a service, and neither a threshold nor a source for Gatewright.
fn with_matrix() -> Sandbox {
    let project = Sandbox::repository();
    let tox =
        "[tox]\nenvlist = py{312,313}-dj52\n[testenv]\ndeps =\n  pytest\n  dj52: django~=5.2\n";
    let image = format!("redis@sha256:{}", "0".repeat(64));
    let workflow = format!(
        "jobs: {{old: {{services: {{cache: {{image: '{image}'}}}}, steps: [{{run: tox}}]}}}}"
    );
    project.write("tox.ini", tox);
    project.write(".github/workflows/old.yml", workflow);
    project.write("tests/test_shop.py", "");
    project.run("ci-lanes", &["init", "--shards=2"]).exits(0);
    project.shell("rm .github/workflows/old.yml");
    project
}

fn each_form() -> [Sandbox; 4] {
    [
        initialised(&[]),
        initialised(&["--shards=3"]),
        initialised(&["--shards=3", "--select-everywhere"]),
        with_matrix(),
    ]
}

/// `ci/lint.sh` runs actionlint and zizmor on these copies.
#[test]
fn the_generated_workflows_are_the_stored_ones() {
    for (project, name) in
        each_form()
            .iter()
            .zip(["one-machine", "shards", "select-everywhere", "matrix"])
    {
        assert_generated_file(
            &format!("ci/workflows/init/{name}.yml"),
            &project.read(WORKFLOW),
        );
    }
}

#[test]
fn the_gate_is_proved_and_each_of_its_guards_matters() {
    for project in each_form() {
        let check = || {
            project.run(
                "ci-lanes",
                &["check", "--require-proof", "--gate=gate", "--json"],
            )
        };
        let answer = check().exits(0).json();
        assert_eq!(answer["findings"], json!([]));
        assert_eq!(
            answer["gates"],
            json!([{"file": WORKFLOW, "job": "gate", "proof": "proved"}])
        );

        let workflow = project.read(WORKFLOW);
        let guards = ["    if: always()\n", " || exit 1", "tests, ", ", coverage"];
        for guard in guards.into_iter().filter(|it| workflow.contains(it)) {
            // The gate is the last job.
            let (before, after) = workflow.rsplit_once(guard).unwrap();
            let stand_in = if guard.contains("exit") {
                " || true"
            } else {
                ""
            };
            project.write(WORKFLOW, format!("{before}{stand_in}{after}"));
            assert_ne!(check().json()["findings"], json!([]), "without {guard:?}");
        }
    }
}

/// GitHub keeps a pull request's caches from the default branch. This holds even if it did not.
#[test]
fn only_the_default_branch_saves_a_map() {
    let own_events =
        "${{ !cancelled() && (github.event_name == 'push' || github.event_name == 'schedule') }}";
    for project in each_form() {
        let workflow: Value = serde_yaml::from_str(&project.read(WORKFLOW)).unwrap();
        assert_eq!(workflow["on"]["push"], json!({"branches": ["main"]}));
        assert!(workflow["on"].get("pull_request_target").is_none());
        assert_eq!(workflow["permissions"], json!({"contents": "read"}));

        let mut saves = 0;
        for job in workflow["jobs"].as_object().unwrap().values() {
            for step in job["steps"].as_array().unwrap() {
                let action = step["uses"].as_str().unwrap_or_default();
                assert!(
                    !action.starts_with("actions/cache@"),
                    "it saves on any event"
                );
                if action.starts_with("actions/cache/save@") {
                    assert!(step["if"] == own_events || job["if"] == own_events);
                    saves += 1;
                }
            }
        }
        assert_eq!(saves, 1);
    }
}
