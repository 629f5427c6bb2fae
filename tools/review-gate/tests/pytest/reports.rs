//! A red run can be debugged from its log, and the user's own reports show the whole first run.

use crate::shop::*;

const RAISES: &str = "def rate():\n    print('looking it up')\n    return {}['eur']\n";
const TESTS: &str = "from shop.price import rate\ndef test_rate(): assert rate()\ndef test_other(): import shop.other\n";

fn project(settings: &str) -> gw_testkit::Sandbox {
    let mut project = shop(&[
        (SOURCE, "def rate():\n    return 1\n"),
        ("shop/other.py", "OTHER = 1\n"),
        (TEST, TESTS),
        ("pytest.ini", &format!("[pytest]\naddopts = {settings}\n")),
    ]);
    project.set("PYTEST_PLUGINS", "pytest_cov.plugin");
    project
}

#[test]
fn a_failure_comes_with_its_traceback_and_its_output() {
    let project = project("");
    project.write(SOURCE, RAISES);
    for command in [&["run"][..], &["run", "--json"], &["record"]] {
        let run = project.run("review-gate", command);
        run.says("shop/price.py:3: KeyError")
            .says("| looking it up");
    }
    assert!(
        !project
            .read(".git/gatewright/review-gate.jsonl")
            .contains("looking it up")
    );
}

#[test]
fn a_suite_that_does_not_load_shows_its_error() {
    for conftest in ["conftest.py", "deep/tests/conftest.py"] {
        let project = empty();
        project.write(conftest, "import os\nos.environ['SHOP_URL']\n");
        project.write("deep/tests/test_a.py", "def test_a(): pass\n");
        project.commit();
        project.write("a.py", "");
        project
            .run("review-gate", &["record"])
            .exits(2)
            .says("os.environ['SHOP_URL']");
        project
            .run("review-gate", &["run", "--strict"])
            .exits(1)
            .says("os.environ['SHOP_URL']");
    }
}

#[test]
fn a_second_try_and_the_base_replace_no_report() {
    let project = project("--cov=shop");
    project.write(SOURCE, RAISES);
    let junit = format!("--junitxml={}", project.outside("junit.xml").display());
    let theirs = format!(
        "--cov-report=json:{}",
        project.outside("theirs.json").display()
    );
    let run = run(
        &project,
        &["--coverage=../ours.json", "--", &junit, &theirs],
    );
    assert_eq!(summary(&run), "new_failures new=test_rate");

    let junit = project.read("../junit.xml");
    assert!(
        junit.contains("test_other") && junit.contains("<failure"),
        "{junit}"
    );
    project.shell("python -m coverage json -q -o ../from-data.json");
    for report in ["../theirs.json", "../ours.json", "../from-data.json"] {
        let report: serde_json::Value = serde_json::from_str(&project.read(report)).unwrap();
        assert_eq!(report["files"]["shop/other.py"]["executed_lines"][0], 1);
    }
}

#[test]
fn a_junit_report_is_written_even_if_no_test_runs() {
    let project = project("--junitxml=../junit.xml");
    record(&project, &[]);
    assert!(project.read("../junit.xml").contains("tests=\"2\""));
    project.write("README.md", "A shop.\n");
    run(&project, &["--strict"]).exits(0);
    assert!(project.read("../junit.xml").contains("tests=\"0\""));
}

#[test]
fn an_old_failure_does_not_switch_the_gates_coverage_off() {
    let project = project("--cov=shop --no-cov-on-fail");
    project.write("tests/test_old.py", OLD_FAILURE);
    project.commit();
    project.write(SOURCE, "def rate():\n    return 22\n");
    run(&project, &["--strict", "--coverage=../ours.json"]).exits(0);
    project.run("coverage-diff", &["../ours.json"]).exits(0);
    run(&project, &["--coverage=../ours.json", "--", "--no-cov"])
        .exits(2)
        .says("--no-cov");
}

#[test]
fn a_report_that_the_command_makes_afterwards_shows_the_first_run() {
    let project = project("");
    project.write(SOURCE, RAISES);
    let command = "--test-command=python -m coverage run -m pytest {targets}; status=$?; python -m coverage json -o build/all.json; exit $status";
    assert_eq!(
        summary(&run(&project, &[command])),
        "new_failures new=test_rate"
    );
    assert!(project.read("build/all.json").contains("shop/other.py"));
}

#[test]
fn the_reports_of_a_fresh_checkout_come_back_to_the_users() {
    let project = project("--junitxml=build/junit.xml --cov=shop --cov-report=xml:build/lines.xml");
    project.write("scratch.txt", "");
    run(&project, &["--head=HEAD"]);
    assert!(project.read("build/junit.xml").contains("test_other"));
    assert!(project.read("build/lines.xml").contains("other.py"));
}

#[test]
fn record_writes_its_junit_report_beside_the_users() {
    let project = project("--junitxml=../theirs.xml");
    record(&project, &["--junitxml=../ours.xml"]);
    assert_eq!(project.read("../ours.xml"), project.read("../theirs.xml"));
}

#[test]
fn output_that_pytest_does_not_capture_is_shown_too() {
    let project = project("-s");
    project.write(
        SOURCE,
        RAISES.replace("'looking it up'", "'looking', 'it', 'up'"),
    );
    run(&project, &[]).says("looking it up");
}

#[test]
fn the_users_coverage_holds_no_file_of_the_gate() {
    let own_command = ["--test-command=python -m coverage run -m pytest {targets}"];
    for (settings, flags) in [
        ("", &own_command[..]),
        ("--cov --cov-report=json:build/all.json", &[]),
    ] {
        let project = project(settings);
        project.write("build/all.json", "");
        project.write(SOURCE, RAISES);
        run(&project, flags);
        assert!(!project.read("build/all.json").contains("_gatewright"));
        project
            .script("python -m coverage report")
            .exits(0)
            .says("shop/price.py");
    }
}
