//! Each environment and each test command keeps a map of its own.

use crate::shop::{self, edit, record, targets};

#[test]
fn two_sets_of_options_do_not_overwrite_each_other() {
    let project = shop::with_two_functions(&[]);
    let strict = ["--", "-W", "error"];
    record(&project, &[]);
    record(&project, &strict);
    assert!(targets(&project, &[]).is_empty());
    edit(&project, "net * 2", "net + net");
    assert_eq!(record(&project, &[]).json()["tests_recorded"], 1);
    assert_eq!(targets(&project, &strict).len(), 1);
}

#[test]
fn a_map_that_ci_has_restored_outranks_the_kept_ones_and_old_ones_go() {
    let project = shop::with_two_functions(&[]);
    record(&project, &[]);
    edit(&project, "net * 2", "net + net");
    record(&project, &["--map=../newer"]);
    project.shell(
        "cp ../newer .git/gatewright/test-map; touch -t 202001010000 .git/gatewright/maps/*",
    );
    assert!(targets(&project, &[]).is_empty());
    record(&project, &["--", "-W", "error"]);
    assert_eq!(project.shell("ls .git/gatewright/maps").lines().count(), 1);
}

#[test]
fn a_tox_that_hides_the_variables_is_told_the_line_to_add() {
    let project = shop::shop(&[]);
    project.write(
        "../tox",
        "exec env -u PYTEST_ADDOPTS -u PYTHONPATH python -m pytest\n",
    );
    project
        .run(
            "review-gate",
            &["record", "--test-command=sh ../tox {targets}"],
        )
        .exits(2)
        .says("pass_env = PYTEST_ADDOPTS, PYTHONPATH");
}

#[test]
fn the_copy_that_tox_builds_for_each_run_is_no_new_package() {
    let mut project = shop::with_two_functions(&[]);
    project.set("PYTHONPATH", project.outside("site"));
    project.write("../site/shop-1.dist-info/RECORD", "shop/__init__.py,,\n");
    let origin = "../site/shop-1.dist-info/direct_url.json";
    project.write(origin, r#"{"url": "file:///built/1/shop.whl"}"#);
    project.set("TOX_PACKAGE", "/built/1/shop.whl");
    record(&project, &[]);
    project.write(origin, r#"{"url": "file:///built/2/shop.whl"}"#);
    project.set("TOX_PACKAGE", "/built/2/shop.whl");
    assert!(targets(&project, &[]).is_empty());
    // Any other archive is a library, even under the project's name.
    project.set("TOX_PACKAGE", "/built/3/shop.whl");
    assert!(!targets(&project, &[]).is_empty());
}
