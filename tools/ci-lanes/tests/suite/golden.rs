//! The file of cases that pins a workflow's wiring.

use gw_testkit::{Run, Sandbox};

const WORKFLOW: &str = "on: [pull_request, push]
jobs:
  changes:
    outputs: {app: '${{ steps.filter.outputs.app }}'}
    steps:
      - {id: filter, uses: dorny/paths-filter@v3, with: {filters: 'app: src/**'}}
  unit: {needs: changes, if: needs.changes.outputs.app == 'true', steps: [run: make]}
  deploy: {if: github.event_name == 'push' && vars.LIVE, steps: [run: make]}
";

const CASES: &str = "# Our wiring.
cases:
  - name: Source
    paths: [src/a.py]
    jobs: [changes, unit]

  # A push may deploy.
  - paths: [README.md]
    event: push
    jobs: [changes]
    maybe: [deploy]
";

fn golden(workflow: &str, cases: &str, flags: &[&str]) -> (Run, String) {
    let project = Sandbox::default();
    project.write("ci.yml", workflow);
    project.write("cases.yml", cases);
    let run = project.run(
        "ci-lanes",
        &[&["golden", "cases.yml", "--workflow=ci.yml"], flags].concat(),
    );
    (
        run,
        std::fs::read_to_string(project.path("cases.yml")).unwrap(),
    )
}

#[test]
fn a_difference_is_shown_with_its_case() {
    golden(WORKFLOW, CASES, &[])
        .0
        .exits(0)
        .says("no difference in 2 cases");
    let (run, after) = golden(&WORKFLOW.replace("src/**", "README.md"), CASES, &[]);
    run.exits(1)
        .says("cases.yml:3: Source\n  - jobs: unit is expected, and does not run")
        .says("cases.yml:8: README.md\n  + jobs: unit runs, and is not expected");
    assert_eq!(after, CASES);
}

#[test]
fn an_update_rewrites_only_what_is_expected() {
    for line_end in ["\n", "\r\n"] {
        let stale = CASES
            .replace(
                "jobs: [changes, unit]",
                "jobs:\n      - gone\n    maybe: [old]",
            )
            .replace("    jobs: [changes]\n    maybe: [deploy]\n", "");
        let (run, after) = golden(WORKFLOW, &stale.replace('\n', line_end), &["--update"]);
        run.exits(0).says("updated 2 of 2 cases");
        assert_eq!(after, CASES.replace('\n', line_end));
    }
}

#[test]
fn a_comment_beside_an_expectation_outlasts_an_update() {
    let (_, after) = golden(
        WORKFLOW,
        "cases:\n- paths: [./src/a.py]\n  jobs: [] # Why.\n",
        &["--update"],
    );
    assert_eq!(
        after,
        "cases:\n- paths: [./src/a.py]\n  # Why.\n  jobs: [changes, unit]\n"
    );
}

#[test]
fn a_file_that_cannot_be_trusted_is_refused_and_left_alone() {
    for (cases, message) in [
        ("", "this pins nothing"),
        ("cases: []", "this pins nothing"),
        ("cases:\n  - jobs: [unit]", "either changed `paths`"),
        (
            "cases:\n  - paths: [a]\n    job: [unit]",
            "unknown field `job`",
        ),
        (
            "cases:\n  - paths: [a]\n    event: schedule",
            "does not run for `schedule`",
        ),
        ("cases:\n  - prose_paths: [a.md]", "only Python"),
        (
            "cases: [{paths: [a]}, {paths: [b]}]",
            "cannot update this layout",
        ),
    ] {
        let (run, after) = golden(WORKFLOW, cases, &["--update"]);
        run.exits(2).says(message);
        assert_eq!(after, cases);
    }
}
