//! Retries, quarantine, tests that always run, and tests that a change has made flaky.

use crate::shop::{self, BREAK, SOURCE, TEST, assert_after, record, targets};

/// A test that passes if `condition` holds of `tries`, the number of its earlier runs.
fn counting(condition: &str) -> String {
    format!(
        "import os\nfrom shop.price import RATE\ndef test_f():\n    \
         with open(os.path.expanduser('~/tries'), 'a') as log:\n        tries = log.tell()\n        log.write('.')\n    \
         assert {condition}\n"
    )
}

#[test]
fn run_and_record_retry_as_often_as_the_config_says() {
    for (retries, of_run, code) in [
        (1, "new_failures new=test_f", 1),
        (3, "no_new_failures flaky=test_f", 0),
    ] {
        let config = format!("review-gate: {{retries: {retries}}}");
        let tests = counting("RATE == 1 or tries > 2");
        let project = shop::shop(&[(TEST, &tests), (".gatewright.yml", &config)]);
        assert_after(&project, SOURCE, BREAK, of_run);
        project.shell("rm ~/tries");
        project
            .run("review-gate", &["record", "--block"])
            .exits(code);
    }
}

#[test]
fn a_test_that_the_change_has_made_flaky_is_a_new_failure() {
    let project = shop::shop(&[(TEST, &counting("RATE == 1 or tries % 3"))]);
    assert_after(&project, SOURCE, BREAK, "new_failures new=test_f").says("made it flaky");
}

#[test]
fn a_test_that_is_as_flaky_at_the_base_is_not() {
    let project = shop::shop(&[(TEST, &counting("tries % 3"))]);
    assert_after(&project, SOURCE, BREAK, "no_new_failures flaky=test_f");
}

#[test]
fn a_test_in_quarantine_is_shown_and_blocks_nothing() {
    let tests = "import pytest\nfrom shop.price import RATE\n\
                 @pytest.mark.gatewright_quarantine\ndef test_marked(): assert RATE == 1\n\
                 @pytest.mark.parametrize('n', [1, 2])\ndef test_named(n): assert RATE == 1\n";
    let config = format!("review-gate: {{quarantine: ['{TEST}::test_named[1]']}}");
    let strict = ("pytest.ini", "[pytest]\naddopts = --strict-markers\n");
    let project = shop::shop(&[(TEST, tests), (".gatewright.yml", &config), strict]);
    let want = "new_failures new=test_named[2] quarantined=test_marked,test_named[1]";
    assert_after(&project, SOURCE, BREAK, want);
    project.write(".gatewright.yml", "review-gate: {quarantine: [tests]}");
    assert_eq!(
        record(&project, &["--block"]).json()["quarantined"]
            .as_array()
            .unwrap()
            .len(),
        3
    );
}

#[test]
fn a_mark_or_the_config_makes_a_test_run_on_every_change() {
    let marked = "import pytest\n@pytest.mark.gatewright_always_run\ndef test_a(): pass\ndef test_b(): pass\n";
    let config = format!("review-gate: {{always_run: [{TEST}, gone.py]}}");
    let project = shop::shop(&[
        ("tests/test_clock.py", marked),
        (".gatewright.yml", &config),
    ]);
    record(&project, &[]);
    assert_eq!(
        targets(&project, &[]),
        ["tests/test_clock.py::test_a", TEST]
    );
    project
        .run("review-gate", &["scope", "--base=HEAD"])
        .says("`always_run` names gone.py");
}
