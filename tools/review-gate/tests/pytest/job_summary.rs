//! What the job summary says of a run.

use gw_testkit::Sandbox;

use crate::shop::{self, record};

const TESTS: &str = "import time\nfrom shop import price\n\
                     def test_one(): assert price.rate() > 0\n\
                     def test_two(): assert price.rate() < 9\n\
                     def test_slow(): time.sleep(0.1)\n";

fn edited_shop(is_recorded: bool) -> Sandbox {
    let source = "def rate():\n    return 1\n";
    let mut project = shop::shop(&[(shop::SOURCE, source), (shop::TEST, TESTS)]);
    if is_recorded {
        record(&project, &[]);
    }
    project.write(shop::SOURCE, source.replace('1', "2"));
    project.set("GITHUB_STEP_SUMMARY", project.outside("summary.md"));
    project.set("GITHUB_OUTPUT", project.outside("output"));
    project
}

#[track_caller]
fn assert_summary_has(project: &Sandbox, flags: &[&str], parts: &[&str]) {
    shop::run(project, &[&["--github"], flags].concat()).exits(0);
    let summary = project.read("../summary.md");
    for part in parts {
        assert!(summary.contains(part), "no {part:?} in:\n{summary}");
    }
}

#[test]
fn it_says_what_ran_what_was_skipped_and_why() {
    let parts = [
        "**Saved ",
        "| Ran | 2 |",
        "| Skipped, because the change cannot reach them | 1 |",
        "| `` the body of `rate` changed in shop/price.py `` | tests/test_price.py::test_one, ",
    ];
    assert_summary_has(&edited_shop(true), &[], &parts);
}

#[test]
fn what_other_shards_run_is_not_called_skipped() {
    let project = edited_shop(true);
    shop::run(&project, &["--github", "--shard=1/2"]).exits(0);
    let parts = [
        "| Left to other shards | 3 |",
        "cannot reach them | 0 |",
        "| Ran | 2 |",
    ];
    assert_summary_has(&project, &["--shard=2/2"], &parts);
}

#[test]
fn a_whole_run_says_why_nothing_was_skipped() {
    let parts = ["**Nothing was skipped.**", "does not exist"];
    assert_summary_has(&edited_shop(false), &["--map=../none"], &parts);
}
