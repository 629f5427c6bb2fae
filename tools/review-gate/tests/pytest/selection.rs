//! What `record`, `scope` and `run` do with a test map.

use gw_testkit::{Run, Sandbox};

use crate::shop::{self, record, summary, targets};

const PRICES: &str =
    "def gross(net):\n    return net * 2\n\ndef label(cents):\n    return f'{cents} ct'\n";
const PRICE_TESTS: &str = "from shop.price import gross, label\n\
                           def test_gross(): assert gross(1) == 2\n\
                           def test_label(): assert label(1) == '1 ct'\n";
const GROSS: &str = "tests/test_price.py::test_gross";
const CLOCK: &str = "tests/test_clock.py";

fn unrecorded(files: &[(&str, &str)]) -> Sandbox {
    let usual = [
        (shop::SOURCE, PRICES),
        (shop::TEST, PRICE_TESTS),
        (CLOCK, "def test_clock(): assert 60\n"),
    ];
    shop::shop(&[&usual, files].concat())
}

fn recorded(files: &[(&str, &str)]) -> Sandbox {
    let project = unrecorded(files);
    record(&project, &[]);
    project
}

fn break_gross(project: &Sandbox) {
    project.write(shop::SOURCE, PRICES.replace("* 2", "* 3"));
}

fn scope(project: &Sandbox, flags: &[&str]) -> Run {
    project.run(
        "review-gate",
        &[&["scope", "--base=HEAD", "--json"], flags].concat(),
    )
}

#[track_caller]
fn assert_whole(project: &Sandbox, flags: &[&str], because: &str) {
    let answer = scope(project, flags).exits(0).json();
    assert_eq!(answer["source"], "whole");
    assert!(
        answer["whole_because"].as_str().unwrap().contains(because),
        "{answer}"
    );
}

#[test]
fn a_changed_body_runs_its_own_tests_and_says_why() {
    let project = recorded(&[]);
    break_gross(&project);
    let answer = scope(&project, &[]).json();
    assert_eq!(
        answer["reasons"],
        serde_json::json!({GROSS: "the body of `gross` changed in shop/price.py"})
    );
    assert_eq!(answer["tests_left_out"], 2);

    let run = shop::run(&project, &["--block"]);
    assert_eq!(summary(run.exits(1)), "new_failures new=test_gross");
    assert_eq!(run.json()["tests_run"], 1);
}

#[test]
fn explain_gives_the_chain_or_the_reason_to_skip() {
    let project = recorded(&[
        ("shop/rate.py", "RATE = 2\n"),
        (
            shop::SOURCE,
            &format!(
                "from shop import rate\n{}",
                PRICES.replace("* 2", "* rate.RATE")
            ),
        ),
    ]);
    project.write("shop/rate.py", "RATE = 3\n");
    let explain = |test| project.run("review-gate", &["scope", "--base=HEAD", "--explain", test]);
    explain(GROSS)
        .says("`RATE` in shop/rate.py differs after import")
        .says("-> the code of `gross` (shop/price.py:2)");
    explain(CLOCK).says("skip tests/test_clock.py::test_clock: it passed when it was recorded");
    explain("tests/test_price.py::test_typo")
        .exits(2)
        .says("the map has no test");
}

#[test]
fn a_change_that_reaches_no_test_passes_strictly_only_with_a_map() {
    let project = recorded(&[(
        "skipped_test.py",
        "import pytest\n@pytest.mark.skip\ndef test_off(): pass\n",
    )]);
    project.write(shop::SOURCE, format!("# Prices.\n{PRICES}"));
    let run = shop::run(&project, &["--strict"]);
    assert_eq!(summary(run.exits(0)), "no_new_failures");
    assert_eq!(run.json()["tests_run"], 0);
    assert_eq!(
        shop::run(&project, &["--strict", "--map=missing"]).json()["tests_run"],
        3
    );
}

#[test]
fn a_map_that_does_not_fit_runs_everything_and_says_why() {
    let mut project = unrecorded(&[(
        ".gatewright.yml",
        "review-gate: {environment_variables: [REGION]}\n",
    )]);
    let file = project.outside("map");
    let flag = format!("--map={}", file.display());
    record(&project, &[&flag, "--", "-q", "--tb", "short"]);
    assert_eq!(scope(&project, &[&flag]).json()["source"], "recorded");

    assert_whole(
        &project,
        &[&flag, "--", "-W", "error"],
        "recorded with other options, such as `-W`",
    );
    let map = std::fs::read(&file).unwrap();
    let mut flipped = map.clone();
    flipped[map.len() / 2] ^= 1;
    for (bytes, because) in [
        (&map[..map.len() - 1], "is damaged"),
        (&flipped, "is damaged"),
        (b"", "is damaged"),
        (b"gatewright test map 3\n", "has version 3, which is newer"),
    ] {
        std::fs::write(&file, bytes).unwrap();
        assert_whole(&project, &[&flag], because);
    }
    std::fs::write(&file, map).unwrap();
    project.set("REGION", "north");
    assert_whole(&project, &[&flag], "another value of REGION");
}

#[test]
fn a_map_is_good_in_another_folder_with_no_history() {
    let project = recorded(&[]);
    let elsewhere = unrecorded(&[]);
    break_gross(&elsewhere);
    let map = format!(
        "--map={}",
        project.path(".git/gatewright/test-map").display()
    );
    assert_eq!(targets(&elsewhere, &[&map]), [GROSS]);
}

#[test]
fn recording_again_runs_only_what_changed_and_keeps_the_rest() {
    let project = recorded(&[]);
    assert_eq!(record(&project, &[]).json()["tests_recorded"], 0);
    let calls_helper = format!(
        "def helper():\n    return 2\n\n{}",
        PRICES.replace("* 2", "* helper()")
    );
    project.write(shop::SOURCE, &calls_helper);
    let answer = record(&project, &[]).json();
    assert_eq!(
        (&answer["tests_recorded"], &answer["tests_in_map"]),
        (&1.into(), &3.into())
    );

    project.write(shop::SOURCE, calls_helper.replace("return 2", "return 3"));
    assert_eq!(targets(&project, &[]), [GROSS]);
    project.write(shop::SOURCE, calls_helper.replace(" ct", " c"));
    assert_eq!(targets(&project, &[]), ["tests/test_price.py::test_label"]);
}

#[test]
fn a_failed_test_always_runs_and_a_run_cut_short_leaves_the_map() {
    let project = unrecorded(&[("tests/test_old.py", shop::OLD_FAILURE)]);
    let junit = project.outside("junit.xml");
    project
        .run(
            "review-gate",
            &["record", "--block", "--junitxml", junit.to_str().unwrap()],
        )
        .exits(1);
    assert!(std::fs::read_to_string(junit).unwrap().contains("test_old"));
    assert_eq!(targets(&project, &[]), ["tests/test_old.py"]);

    let map = || std::fs::read(project.path(".git/gatewright/test-map")).unwrap();
    let before = map();
    project.write(CLOCK, "import os\ndef test_clock(): os._exit(0)\n");
    project
        .run("review-gate", &["record"])
        .exits(2)
        .says("the map is left as it was");
    assert_eq!(map(), before);
}

#[test]
fn a_new_test_runs_alone_and_a_removed_one_is_named() {
    let project = recorded(&[]);
    project.write(shop::TEST, PRICE_TESTS.replace("test_label", "test_tag"));
    assert_eq!(targets(&project, &[]), ["tests/test_price.py::test_tag"]);
    assert_eq!(
        summary(&shop::run(&project, &[])),
        "no_new_failures removed=test_label"
    );
}

#[test]
fn pytest_reads_the_arguments_file_and_an_empty_selection_runs_one_test() {
    let project = recorded(&[]);
    let through_pytest = || {
        scope(&project, &["--args-file=../arguments"]).exits(0);
        shop::pytest(&project, "-q @../arguments")
    };
    through_pytest().exits(0).says("1 passed in");
    break_gross(&project);
    through_pytest().exits(1).says("1 failed in");
}

#[test]
fn an_audit_fails_on_a_failure_that_the_selection_leaves_out() {
    // The second test needs what a child leaves outside the repository, which no map can see.
    let tests = "import os\nfrom pathlib import Path\nfrom shop.price import gross\n\
                 def test_first(): os.system(f'printf {gross(1)} > ../gross')\n\
                 def test_second(): assert Path('../gross').read_text() == '2'\n";
    let project = recorded(&[(shop::TEST, tests)]);
    project.write(shop::SOURCE, PRICES.replace(" ct", " c"));
    assert_eq!(
        shop::run(&project, &["--audit"]).exits(0).json()["tests_run"],
        3
    );
    break_gross(&project);
    let audit = shop::run(&project, &["--audit"]).exits(1).json();
    assert_eq!(
        audit["audit"]["left_out"],
        serde_json::json!(["tests.test_price.test_second"])
    );
    let renewal = project.run("review-gate", &["record", "--audit", "--json"]);
    assert_eq!(renewal.exits(1).json()["audit"], audit["audit"]);
    assert_eq!(record(&project, &["--audit"]).json()["tests_recorded"], 3);
}

#[test]
fn a_test_that_fails_only_without_the_others_is_judged_among_them() {
    let tests = "import os\nfrom shop.price import gross\n\
                 def test_first(): os.environ['READY'] = '1'\n\
                 def test_second():\n    value = gross(1) if 'READY' in os.environ else None\n    assert value == 2\n";
    let project = recorded(&[(shop::TEST, tests)]);
    break_gross(&project);
    assert_eq!(
        summary(&shop::run(&project, &[])),
        "new_failures new=test_second"
    );
}

#[test]
fn history_estimates_each_commit() {
    let project = unrecorded(&[]);
    for path in ["README.md", "MANIFEST.in"] {
        project.write(path, "x\n");
        project.commit();
    }
    project
        .run("review-gate", &["history"])
        .exits(2)
        .says("review-gate record");
    record(&project, &[]);
    let answer = project.run("review-gate", &["history", "--json"]).json();
    assert_eq!(
        (
            &answer["commits"][0]["share"],
            &answer["commits"][1]["share"]
        ),
        (&1.0.into(), &0.0.into())
    );
    assert_eq!(answer["mean_share"], 0.5);
}

#[test]
fn the_recorder_works_beside_xdist_coverage_asyncio_and_doctests() {
    let settings = "[pytest]\nasyncio_mode = auto\nasyncio_default_fixture_loop_scope = function\n\
                    addopts = -p xdist -p pytest_cov -p pytest_asyncio.plugin -n 2 --cov=shop --cov-fail-under=100 --doctest-modules\n";
    let project = recorded(&[
        ("pytest.ini", settings),
        (
            "shop/usage.py",
            "'''\n>>> from shop.price import gross\n>>> gross(2)\n4\n'''\n",
        ),
        (
            "tests/test_async.py",
            "import asyncio\nfrom shop.price import gross\nasync def test_async():\n    assert await asyncio.to_thread(gross, 1) == 2\n",
        ),
    ]);
    project.write(shop::SOURCE, PRICES.replace("* 2", "+ net"));
    assert_eq!(
        targets(&project, &[]),
        [shop::SOURCE, "shop/usage.py", "tests/test_async.py", GROSS]
    );
    assert_eq!(
        summary(shop::run(&project, &["--strict"]).exits(0)),
        "no_new_failures"
    );
}

#[test]
fn the_recorder_shows_in_no_traceback_or_warning() {
    let tests = "import os, pickle, shutil, sys, warnings\n\
                 def test_missing_module():\n    try:\n        __import__('nowhere')\n    \
                 except ImportError:\n        assert sys.exc_info()[2].tb_next is None\n\
                 def test_warning():\n    with warnings.catch_warnings(record=True) as seen:\n        \
                 warnings.simplefilter('always')\n        import shop.old\n    assert seen[0].filename == __file__\n\
                 def test_stat():\n    assert os.stat in os.supports_follow_symlinks\n    \
                 assert pickle.loads(pickle.dumps(os.stat)) is os.stat\n";
    let project = unrecorded(&[
        (shop::TEST, tests),
        (
            "shop/old.py",
            "import warnings\nwarnings.warn('old', stacklevel=2)\n",
        ),
    ]);
    shop::pytest(&project, "-q").exits(0);
    assert_eq!(
        record(&project, &[]).json()["failed"],
        serde_json::json!([])
    );
}

#[test]
fn combined_maps_keep_a_new_test_that_only_one_of_them_can_see() {
    let project = unrecorded(&[]);
    let maps =
        [1, 2].map(|shard| format!("--map={}", project.outside(&shard.to_string()).display()));
    record(&project, &[&maps[0], "--shard=1/2"]);
    record(&project, &[&maps[1], "--shard=2/2"]);
    project.write(CLOCK, project.read(CLOCK) + "def test_new(): assert 0\n");
    assert_eq!(
        targets(&project, &[&maps[0], &maps[1]]),
        ["tests/test_clock.py::test_new"]
    );
}

#[test]
fn a_new_folder_that_testpaths_matches_runs() {
    let project = recorded(&[("pytest.ini", "[pytest]\ntestpaths = tests parts/*/tests\n")]);
    project.write("parts/b/tests/test_b.py", shop::OLD_FAILURE);
    assert_eq!(targets(&project, &[]), ["parts/b/tests/test_b.py"]);
}

#[test]
fn a_pinned_scope_is_sharded_and_audited_like_any_other() {
    let project = unrecorded(&[(
        ".gatewright.yml",
        "review-gate: {test_scope: tests/test_clock.py}\n",
    )]);
    break_gross(&project);
    let audit = shop::run(&project, &["--audit", "--shard=1/1"])
        .exits(1)
        .json();
    assert_eq!(
        audit["audit"]["left_out"],
        serde_json::json!(["tests.test_price.test_gross"])
    );
    shop::run(&project, &["--audit", "--test-command=true"]).exits(1);

    project.write(CLOCK, "def test_clock(): assert 0\n");
    project.write("tests/test_new.py", "def test_new(): pass\n");
    assert_eq!(
        summary(&shop::run(&project, &["--shard=1/1"])),
        "new_failures new=tests.test_clock.test_clock"
    );
}

#[test]
fn an_edit_that_was_undone_within_the_second_does_not_live_on_in_bytecode() {
    let project = shop::shop(&[]);
    project.write(shop::SOURCE, shop::BREAK);
    project.shell("touch -t 202001010000 shop/price.py; python3 -m compileall -q shop");
    // The file is then no part of the change, and its cache still fits as far as Python looks.
    project.shell("git checkout -q .; touch -t 202001010000 shop/price.py shop/__pycache__/*");
    project.write("tests/test_more.py", shop::READS_RATE);
    assert_eq!(summary(&shop::run(&project, &[])), "no_new_failures");
}

#[test]
fn an_edit_that_keeps_the_size_and_the_second_is_not_hidden_by_bytecode() {
    let project = recorded(&[]);
    break_gross(&project);
    // The cache then fits the source as far as Python looks, and is no newer than it.
    project.shell("git stash -q; touch -t 202001010000 shop/price.py");
    project.shell("python3 -m compileall -q shop; git stash pop -q; touch -t 202001010000 shop/price.py shop/__pycache__/*");
    assert_eq!(
        summary(shop::run(&project, &["--block"]).exits(1)),
        "new_failures new=test_gross"
    );
}
