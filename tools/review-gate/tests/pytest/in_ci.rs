//! The head and the base of a GitHub Actions event.

use gw_testkit::Sandbox;
use serde_json::json;

use crate::shop::*;

/// Makes the checkout the last entry of a merge queue whose entry ahead is `ahead`.
fn queue(project: &mut Sandbox, ahead: &str) {
    let head = project.git(&["rev-parse", "HEAD"]);
    let group = json!({"base_ref": "refs/heads/main", "base_sha": ahead, "head_sha": head});
    project.write("../event.json", json!({"merge_group": group}).to_string());
    project.set("GITHUB_EVENT_NAME", "merge_group");
    project.set("GITHUB_EVENT_PATH", project.outside("event.json"));
}

#[test]
fn a_failure_of_the_entry_ahead_is_new_to_the_target_branch() {
    let mut project = shop(&[]);
    project.git(&["switch", "-qc", "queue"]);
    project.write(SOURCE, BREAK);
    let ahead = project.commit();
    project.write("shop/other.py", "");
    project.commit();
    queue(&mut project, &ahead);
    assert_eq!(summary(&run(&project, &[])), "new_failures new=test_rate");
}

#[test]
fn both_sides_run_with_what_an_earlier_step_has_edited() {
    let tests = "from shop.price import RATE\n\
                 def test_rate(): assert open('service.cfg').read() == 'up' and RATE == 1\n";
    for (source, want) in [
        (HARMLESS, "no_new_failures"),
        (BREAK, "new_failures new=test_rate"),
    ] {
        let mut project = shop(&[(TEST, tests), ("service.cfg", "down")]);
        project.git(&["switch", "-qc", "queue"]);
        project.write(SOURCE, source);
        let head = project.commit();
        project.write("service.cfg", "up");
        queue(&mut project, &head);
        let run = run(&project, &[]);
        assert_eq!(summary(&run), want);
        assert_eq!(run.json()["uncommitted"], json!(["service.cfg"]));
    }
}

/// The filter stands in for Git LFS, which downloads a file unless this variable is set.
#[test]
fn the_bases_checkout_downloads_no_lfs_file() {
    let project = shop(&[
        (".gitattributes", "*.png filter=lfs\n"),
        ("logo.png", "pointer"),
        ("tests/test_old.py", OLD_FAILURE),
    ]);
    let smudge = r#"test "$GIT_LFS_SKIP_SMUDGE" = 1 && cat"#;
    for (key, value) in [("smudge", smudge), ("clean", "cat"), ("required", "true")] {
        project.git(&["config", &format!("filter.lfs.{key}"), value]);
    }
    assert_after(
        &project,
        SOURCE,
        HARMLESS,
        "no_new_failures old=tests.test_old.test_old",
    );
}

#[test]
fn a_base_that_has_only_an_lfs_pointer_excuses_nothing() {
    let tests = "import json\ndef test_rates(): json.load(open('rates.json'))\n";
    let pointer = "version https://git-lfs.github.com/spec/v1\n";
    let project = shop(&[(TEST, tests), ("rates.json", pointer)]);
    project.write("rates.json", "broken");
    let run = run(&project, &[]);
    assert_eq!(
        run.says("git lfs fetch").json()["outcome"],
        "unverified_baseline"
    );
}
