//! What `init` carries over from tox and from the workflow that a project has already.

use gw_files::yaml;
use serde_json::{Value, json};

use crate::init::{printed, project};

/// The new workflow's job `tests`, and what was not carried over.
fn carried(files: &[(&str, &str)]) -> (Value, Value) {
    let run = project(files).run("ci-lanes", &["init", "--dry-run", "--json"]);
    let mut answer = run.exits(0).json();
    let mut workflow: Value = yaml::parse(answer["workflow"].as_str().unwrap()).unwrap();
    (
        workflow["jobs"]["tests"].take(),
        answer["not_carried"].take(),
    )
}

#[test]
fn each_environment_of_tox_becomes_a_job_with_its_packages() {
    let tox = "[tox]\r\nenvlist =\r\n  py{38,312}-dj{42, 52}\r\n  docs\r\n[testenv]\r\nsetenv = A=1\r\n\
               dependency_groups = dj52: new\r\ndeps =\r\n  dj42: Django>=4.2,<5  # Old.\r\n  -r more.txt\r\n";
    let groups = "[dependency-groups]\nnew = ['django~=5.2', 'six']\n";
    let (job, not_carried) = carried(&[("tox.ini", tox), ("pyproject.toml", groups)]);
    assert_eq!(
        job["strategy"]["matrix"]["environment"],
        json!([
            {"name": "py312-dj42", "python": "3.12", "packages": "Django>=4.2,<5"},
            {"name": "py312-dj52", "python": "3.12", "packages": "django~=5.2\nsix"},
        ])
    );
    assert_eq!(
        not_carried,
        json!([
            "tox's dependency `-r more.txt`",
            "tox's environments py38-dj42, py38-dj52, docs",
            "tox's `setenv`"
        ])
    );
}

const WORKFLOW: &str = r#"
env: {MODE: a, TOKEN: "${{ secrets.TOKEN }}"}
jobs:
  lint:
    steps: [{run: tox -e lint}]
  test:
    strategy:
      matrix:
        os: [ubuntu-latest, macos-latest]
        python: [3.10, "3.13t"]
        django: ["4.2", "5.2"]
        exclude: [{python: 3.13t, django: "4.2"}]
        include: [{python: pypy3.11, django: "5.2"}]
    services:
      db: {image: "postgres:17", ports: ["5432:5432"], env: {POSTGRES_PASSWORD: test}}
    steps:
      - uses: actions/setup-python@v6
        with: {python-version: "${{ matrix.python }}"}
      - run: pip install -e . "django~=${{ matrix.django }}.0" pytest
      - run: pytest
        working-directory: web
        env: {MODE: b}
"#;

#[test]
fn a_workflow_gives_its_matrix_services_variables_and_folder() {
    let files = [
        (".github/workflows/ci.yml", WORKFLOW),
        ("web/pyproject.toml", "[project]\nname = 'web'"),
    ];
    let (job, not_carried) = carried(&files);
    let entries = job["strategy"]["matrix"]["environment"].as_array().unwrap();
    let entries = entries
        .iter()
        .map(|it| format!("{} {}", it["python"], it["packages"]));
    assert_eq!(
        Vec::from_iter(entries).join(", ").replace('"', ""),
        "3.10 django~=4.2.0, 3.10 django~=5.2.0, 3.13t django~=5.2.0"
    );
    let service = json!({"image": "postgres:17", "ports": ["5432:5432"], "env": {"POSTGRES_PASSWORD": "test"}});
    assert_eq!(job["services"], json!({"db": service}));
    assert_eq!(
        (&job["env"]["MODE"], &job["env"]["TOKEN"]),
        (&json!("b"), &Value::Null)
    );
    assert!(
        job.to_string().contains("review-gate -C ./web run"),
        "{job}"
    );
    for part in ["variable TOKEN", "Python pypy3.11", "`os`"] {
        assert!(not_carried.to_string().contains(part), "{not_carried}");
    }
}

#[test]
fn coverage_blocks_only_where_the_project_has_a_threshold() {
    for (file, text, end) in [
        ("README.md", "", " --fail-under 0 || echo"),
        (
            "pyproject.toml",
            "[tool.coverage.report]\nfail_under = 82.5",
            " --fail-under 82.5\n",
        ),
        (
            ".coveragerc",
            "[report]\nfail_under = 70",
            " --fail-under 70\n",
        ),
        (
            "pytest.ini",
            "[pytest]\naddopts = --cov-fail-under 60",
            " --fail-under 60\n",
        ),
        (".gatewright.yml", "coverage-diff: {fail_under: 50}", "\n"),
    ] {
        let workflow = printed(&project(&[(file, text)]));
        assert!(
            workflow.contains(&format!("coverage.json\" --github{end}")),
            "{workflow}"
        );
    }
}

#[test]
fn the_job_is_taken_from_pull_requests_with_each_python_that_it_installs() {
    let nightly = "on: schedule\njobs: {slow: {strategy: {matrix: {python-version: ['3.9']}}, steps: [run: pytest]}}";
    let tests = "on: [push, pull_request]\njobs:\n  test:\n    strategy: {matrix: {os: [a]}}\n    \
                 steps: [with: {python-version: \"3.11\\n3.12\\n\"}, run: nox]";
    let (job, not_carried) = carried(&[
        (".github/workflows/nightly.yml", nightly),
        (".github/workflows/tests.yml", tests),
    ]);
    assert_eq!(
        job["strategy"]["matrix"]["environment"],
        json!([{"name": "3.11", "python": "3.11"}, {"name": "3.12", "python": "3.12"}])
    );
    assert_eq!(
        not_carried,
        json!(["the matrix's `os` (.github/workflows/tests.yml)"])
    );
}
