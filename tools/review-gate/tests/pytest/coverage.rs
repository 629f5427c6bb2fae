//! `run --coverage` with `coverage-diff`: a selection scores a change as the whole suite does.

use gw_testkit::{Run, Sandbox};
use serde_json::Value;

use crate::shop::{self, record};

const GROSS: &str = "def gross(net):\n    if net < 0:\n        return 0\n    return net * 2\n";
const LABEL: &str = "def label(cents):\n    text = f'{cents} ct'\n    return text\n";
const TESTS: &str = "from shop.price import gross, label\n\
                     def test_gross(): assert gross(1) == 2\n\
                     def test_refund(): assert gross(-1) == 0\n\
                     def test_label(): assert label(1) == '1 ct'\n";

fn prices(first: &str, second: &str) -> String {
    format!("{first}\n{second}")
}

fn recorded(files: &[(&str, &str)]) -> Sandbox {
    let source = prices(GROSS, LABEL);
    let usual = [
        (shop::SOURCE, source.as_str()),
        (shop::TEST, TESTS),
        ("tests/test_clock.py", "def test_clock(): assert 60\n"),
    ];
    let mut project = shop::shop(&[&usual, files].concat());
    project.set("PYTEST_PLUGINS", "pytest_cov.plugin");
    record(&project, &[]);
    project
}

/// Runs the tests, and returns how many ran and the name of their report.
fn measure(project: &Sandbox, flags: &[&str]) -> (u64, String) {
    // The report lies outside the project, and its name needs quoting.
    let report = format!("../the report{}.json", flags.concat().replace('/', "-"));
    let usual = ["--strict", "--base=HEAD", "--coverage", &report];
    let run = shop::run(project, &[&usual, flags].concat());
    (run.exits(0).json()["tests_run"].as_u64().unwrap(), report)
}

fn score(project: &Sandbox, reports: &[&str]) -> Run {
    let flags = ["--base=HEAD", "--json"];
    project.run("coverage-diff", &[reports, &flags].concat())
}

fn essentials(run: &Run) -> [Value; 4] {
    let answer = run.json();
    ["passes", "src_stats", "total_num_lines", "evidence_errors"].map(|key| answer[key].clone())
}

/// Returns how many tests were selected, and whether the change passes.
#[track_caller]
fn scored_as_by_the_whole_suite(project: &Sandbox) -> (u64, bool) {
    let (tests_run, selected) = measure(project, &[]);
    let (_, whole) = measure(project, &["--scope-source=whole"]);
    let of_selection = essentials(&score(project, &[&selected]));
    assert_eq!(of_selection, essentials(&score(project, &[&whole])));
    (tests_run, of_selection[0] == true)
}

#[test]
fn an_edited_function_is_scored_by_its_own_tests() {
    let project = recorded(&[]);
    let tested = GROSS.replace("return 0", "return net - net");
    project.write(shop::SOURCE, prices(&tested, LABEL));
    assert_eq!(scored_as_by_the_whole_suite(&project), (2, true));

    let untested = GROSS.replace(
        "    return net *",
        "    if net > 9:\n        return 9\n    return net *",
    );
    project.write(shop::SOURCE, prices(&untested, LABEL));
    assert_eq!(scored_as_by_the_whole_suite(&project), (2, false));
}

#[test]
fn lines_that_differ_from_the_base_and_not_from_the_map_are_covered() {
    let project = recorded(&[]);
    let edited = LABEL.replace("return text", "return text.strip()");
    project.write(shop::SOURCE, prices(GROSS, &edited));
    project.commit();
    // The revert is what the map holds, so without `--coverage` it reaches no test.
    project.write(shop::SOURCE, prices(GROSS, LABEL));
    assert!(shop::targets(&project, &[]).is_empty());
    assert_eq!(scored_as_by_the_whole_suite(&project), (1, true));
}

#[test]
fn a_moved_function_is_covered() {
    let project = recorded(&[]);
    project.write(shop::SOURCE, prices(LABEL, GROSS));
    assert!(scored_as_by_the_whole_suite(&project).1);
}

#[test]
fn a_change_that_needs_no_test_passes_and_leaves_no_earlier_report() {
    let project = recorded(&[]);
    project.write("../the report.json", "left by an earlier run");
    project.write(shop::SOURCE, format!("# Prices.\n{}", prices(GROSS, LABEL)));
    project.write("README.md", "A shop.\n");
    assert_eq!(scored_as_by_the_whole_suite(&project), (0, true));
}

#[test]
fn a_new_module_that_no_test_loads_fails_though_no_test_ran() {
    for settings in ["", "[run]\nsource = shop\n", "[run]\nsource_pkgs = shop\n"] {
        let project = recorded(&[(".coveragerc", settings)]);
        project.write("shop/tax.py", "def tax(net):\n    return net / 5\n");
        let (tests_run, report) = measure(&project, &[]);
        assert_eq!(tests_run, 0);
        score(&project, &[&report]).exits(1).says("shop/tax.py");
    }
}

#[test]
fn what_the_settings_do_not_measure_needs_no_report() {
    let project = recorded(&[(".coveragerc", "[run]\nsource = shop\n")]);
    project.write("other/__init__.py", "RATE = 1\n");
    assert_eq!(scored_as_by_the_whole_suite(&project), (0, true));
}

#[test]
fn the_reports_of_shards_add_up_even_if_one_has_no_test() {
    let project = recorded(&[]);
    let edited = GROSS.replace("0\n", "0 + 0\n").replace("* 2", "+ net");
    project.write(shop::SOURCE, prices(&edited, LABEL));
    let shards = ["--shard=1/3", "--shard=2/3", "--shard=3/3"].map(|it| measure(&project, &[it]));
    assert!(shards.iter().any(|(tests_run, _)| *tests_run == 0));
    let reports = shards.each_ref().map(|(_, report)| report.as_str());
    let answer = score(&project, &reports).exits(0).json();
    assert_eq!(answer["total_num_lines"], 2);
}

#[test]
fn without_pytest_cov_it_says_what_to_install() {
    let project = shop::shop(&[]);
    project.write(shop::SOURCE, shop::HARMLESS);
    shop::run(&project, &["--coverage=../report.json"])
        .exits(2)
        .says("--coverage needs pytest-cov");
}

#[test]
fn a_selection_reports_on_the_changed_files_alone() {
    let project = recorded(&[("shop/other.py", "SIZE = 1\n")]);
    shop::edit(&project, "net * 2", "net + net");
    let files = |flags: &[&str]| {
        let report: Value =
            serde_json::from_str(&project.read(measure(&project, flags).1)).unwrap();
        report["files"].as_object().unwrap().len()
    };
    assert_eq!((files(&[]), files(&["--scope-source=whole"])), (1, 3));
}

#[test]
fn so_does_a_selection_that_holds_every_test() {
    let mut project = shop::shop(&[("shop/other.py", "SIZE = 1\n")]);
    project.set("PYTEST_PLUGINS", "pytest_cov.plugin");
    record(&project, &[]);
    shop::edit(&project, "RATE = 1", "RATE = 2 - 1");
    let (tests_run, report) = measure(&project, &[]);
    let report: Value = serde_json::from_str(&project.read(report)).unwrap();
    let files = Vec::from_iter(report["files"].as_object().unwrap().keys());
    assert_eq!((tests_run, files), (1, vec![&shop::SOURCE.to_owned()]));
}
