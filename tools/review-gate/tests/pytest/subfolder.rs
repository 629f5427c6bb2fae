//! A project in `backend/` runs there, with its own settings.

use gw_testkit::{Run, Sandbox};

use crate::shop::{self, record, summary};

const SOURCE: &str = "backend/maths/__init__.py";
const DOUBLE: &str = "def double(n):\n    return n * 2\n";
const WARNS: &str = "import warnings\ndef double(n):\n    warnings.warn('old')\n    return n * 2\n";
const BLAMED: &str = "new_failures new=tests.test_maths.test_double";

fn project(config: &str) -> Sandbox {
    let project = shop::empty();
    project.write(".gatewright.yml", config);
    project.write("backend/pytest.ini", "[pytest]\nfilterwarnings = error\n");
    project.write(SOURCE, DOUBLE);
    project.write(
        "backend/tests/test_maths.py",
        "from maths import double\ndef test_double(): assert double(3) == 6\n",
    );
    project.commit();
    project
}

fn run_in(project: &Sandbox, folder: &str) -> Run {
    shop::run(project, &["-C", folder, "--strict"])
}

#[test]
fn it_is_found_and_its_failure_repeats_from_where_the_user_stands() {
    for (config, folder) in [
        ("", "backend/tests"),
        ("", "."),
        (
            "review-gate: {working_directory: ./backend/, test_command: 'python -m pytest {targets}'}",
            ".",
        ),
        (
            "review-gate: {test_command: 'cd backend && python -m pytest {targets}'}",
            "backend",
        ),
    ] {
        let project = project(config);
        record(&project, &["-C", folder]);
        project.write(SOURCE, WARNS);
        let run = run_in(&project, folder);
        assert_eq!(summary(&run), BLAMED, "{config}");
        assert_eq!(run.json()["scope_source"], "recorded");
        let rerun = run.json()["failures"][0]["rerun"]
            .as_str()
            .unwrap()
            .to_owned();
        let output = project.shell(&format!("cd {folder}; {rerun} || true"));
        assert!(output.contains("1 failed"), "{rerun}\n{output}");
    }
}

#[test]
fn a_configured_command_that_misses_its_settings_gives_no_verdict() {
    let project = project("review-gate: {test_command: 'pytest -o pythonpath=backend {targets}'}");
    project.write(SOURCE, WARNS);
    run_in(&project, "backend")
        .exits(1)
        .says("set `working_directory: backend`");
}

#[test]
fn coverage_is_reported_by_paths_from_the_root() {
    for config in [
        "",
        "review-gate: {test_command: 'cd backend && python -m pytest {targets}'}",
    ] {
        let mut project = project(config);
        project.set("PYTEST_PLUGINS", "pytest_cov.plugin");
        project.write(SOURCE, DOUBLE.replace("n * 2", "n + n"));
        shop::run(&project, &["--strict", "--coverage=../report.json"]).exits(0);
        assert!(
            project
                .read("../report.json")
                .contains(&format!("\"{SOURCE}\""))
        );
        project.run("coverage-diff", &["../report.json"]).exits(0);
    }
}

#[test]
fn a_folder_after_the_dashes_bounds_a_whole_run() {
    let project = shop::shop(&[("web/test_web.py", "import absent\n")]);
    project.write(shop::SOURCE, shop::HARMLESS);
    project.write("web/test_web.py", "import also_absent\n");
    let run = shop::run(&project, &["--strict", "--", "-q", "tests"]);
    assert_eq!(summary(run.exits(0)), "no_new_failures");
    assert_eq!(run.json()["test_targets"], serde_json::json!(["tests"]));
}

#[test]
fn another_projects_test_is_left_to_its_own_job() {
    let project = project("");
    project.write("web/test_web.py", "import absent\n");
    assert_eq!(summary(&run_in(&project, "backend")), "no_new_failures");
}
