//! `pytest --gatewright`, as someone uses it between edits.

use gw_testkit::{Run, Sandbox, read};

use crate::shop::{self, TEST, edit, targets};

fn desk(files: &[(&str, &str)]) -> Sandbox {
    let mut project = shop::with_two_functions(files);
    let plugin = read("tools/review-gate/python/pytest_gatewright/__init__.py");
    project.write("../plugins/pytest_gatewright.py", plugin);
    project.set("PYTHONPATH", project.outside("plugins"));
    project.set("PYTEST_PLUGINS", "pytest_gatewright,xdist.plugin");
    project
}

fn pytest(project: &Sandbox, arguments: &str) -> Run {
    project.script(&format!("python -m pytest --gatewright -v {arguments}"))
}

/// The tests that ran, in their order, each with its outcome.
#[track_caller]
fn assert_runs(run: &Run, code: i32, want: &str) {
    let output = run.exits(code).stdout();
    let lines = output
        .lines()
        .filter_map(|line| line.strip_prefix("tests/")?.split_once("::"));
    let results = lines.map(|(_, rest)| Vec::from_iter(rest.split(' ').take(2)).join(" "));
    assert_eq!(
        Vec::from_iter(results).join(", "),
        want,
        "{}",
        run.transcript()
    );
}

#[test]
fn each_run_takes_what_the_edits_reach_and_shares_its_map_with_the_gate() {
    let project = desk(&[]);
    assert_runs(
        pytest(&project, "").says("no map yet"),
        0,
        "test_gross PASSED, test_label PASSED",
    );
    assert_runs(pytest(&project, "").says("nothing to run"), 0, "");
    edit(&project, "net * 2", "net + net");
    assert_eq!(targets(&project, &[]), [format!("{TEST}::test_gross")]);
    assert_runs(
        pytest(&project, "").says("1 of 2 tests left out"),
        0,
        "test_gross PASSED",
    );
    assert!(targets(&project, &[]).is_empty());
    edit(&project, " ct", "  ct");
    pytest(&project, "-n 2").exits(1).says("1 failed");
}

#[test]
fn a_failed_test_runs_first_until_it_passes() {
    let project = desk(&[]);
    edit(&project, " ct", " cents");
    assert_runs(
        &pytest(&project, ""),
        1,
        "test_gross PASSED, test_label FAILED",
    );
    edit(&project, "net * 2", "net + net");
    assert_runs(&pytest(&project, "-x"), 1, "test_label FAILED");
    edit(&project, " cents'", " ct'");
    assert_runs(
        &pytest(&project, ""),
        0,
        "test_label PASSED, test_gross PASSED",
    );
    assert_runs(&pytest(&project, ""), 0, "");
}

#[test]
fn a_test_that_fails_only_after_another_stays_red() {
    let tests = "import shop\ndef test_leak(): shop.open = True\ndef test_shut(): assert not hasattr(shop, 'open')\n";
    let project = desk(&[(TEST, tests)]);
    pytest(&project, "").exits(1);
    pytest(&project, "").exits(1).says("test_shut FAILED");
}

#[test]
fn a_part_of_the_suite_leaves_the_rest_due() {
    let project = desk(&[]);
    pytest(&project, "").exits(0);
    edit(&project, "net * 2", "net + net");
    assert_runs(&pytest(&project, "-k label"), 0, "");
    edit(&project, "{cents} ct", "{cents!s} ct");
    assert_runs(
        &pytest(&project, &format!("{TEST}::test_label")),
        0,
        "test_label PASSED",
    );
    assert_runs(&pytest(&project, "-k nothing"), 5, "");
    pytest(&project, "").exits(0).says("test_gross PASSED");
}

#[test]
fn the_debugger_has_the_terminal() {
    let project = desk(&[]);
    pytest(&project, "").exits(0);
    edit(
        &project,
        "    return net * 2",
        "    breakpoint()\n    return net * 2",
    );
    let typing = |options: &str| {
        project.script(&format!(
            "printf 'p 6 * 7\\nc\\n' | python -m pytest --gatewright {options}"
        ))
    };
    typing("").exits(0).says("(Pdb) 42");
    edit(
        &project,
        "    breakpoint()\n    return net * 2",
        "    return net * 3",
    );
    typing("--pdb")
        .exits(1)
        .says("(Pdb) 42")
        .says("1 of 2 tests left out");
}

#[test]
fn without_the_flag_or_with_no_test_to_choose_it_is_plain_pytest() {
    let project = desk(&[]);
    project.script("python -m pytest").exits(0);
    pytest(&project, "--collect-only")
        .exits(0)
        .says("test_label");
    assert_runs(
        &pytest(&project, "--lf"),
        0,
        "test_gross PASSED, test_label PASSED",
    );
    assert!(!project.path(".git/gatewright").exists());
}

#[test]
fn a_failure_in_quarantine_is_shown_and_is_not_red() {
    let config = format!("review-gate: {{quarantine: ['{TEST}::test_label']}}");
    let project = desk(&[(".gatewright.yml", &config)]);
    edit(&project, " ct", " cents");
    assert_runs(
        pytest(&project, "").says("1 failure in quarantine"),
        0,
        "test_gross PASSED, test_label FAILED",
    );
}
