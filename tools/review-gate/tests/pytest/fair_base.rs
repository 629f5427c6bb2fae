//! A failure at the base excuses nothing unless the base is a fair witness.

use gw_testkit::Sandbox;

use crate::shop::*;

/// A project with one old failure, whose tests import the ignored module `shop.NAME`.
fn with_generated(name: &str) -> Sandbox {
    let tests = format!(
        "from shop.{name} import LIMIT\n{OLD_FAILURE}{READS_RATE}def test_limit(): assert LIMIT == 5\n"
    );
    let ignore = format!("__pycache__/\n{name}.py\n");
    let project = shop(&[
        (TEST, &tests),
        (".gitignore", &ignore),
        ("limit.txt", "LIMIT = 5\n"),
    ]);
    project.shell(&format!(
        "cp limit.txt shop/{name}.py; touch -t 202001010000 shop/{name}.py"
    ));
    project
}

#[test]
fn the_base_borrows_the_generated_files_that_the_head_uses() {
    for name in ["_version", "generated"] {
        let project = with_generated(name);
        assert_after(&project, SOURCE, HARMLESS, "no_new_failures old=test_old");
        assert_after(
            &project,
            SOURCE,
            BREAK,
            "new_failures new=test_rate old=test_old",
        );
    }
}

#[test]
fn a_file_that_was_made_from_the_change_does_not_excuse_it() {
    let project = with_generated("generated");
    project.write("shop/generated.py", "LIMIT = 6\n");
    assert_after(
        &project,
        "limit.txt",
        "LIMIT = 6\n",
        "unverified_baseline new=test_old,test_limit",
    )
    .says("--setup-command");
    let remade = run(
        &project,
        &["--setup-command=cp limit.txt shop/generated.py"],
    );
    assert_eq!(summary(&remade), "new_failures new=test_limit old=test_old");
}

#[test]
fn the_base_has_its_own_version_of_a_submodule() {
    let tests =
        format!("{OLD_FAILURE}def test_sample(): assert open('samples/a.txt').read() == 'one'\n");
    let project = shop(&[(TEST, &tests)]);
    project.shell(
        "git init -q ../samples; printf one >../samples/a.txt
         git -C ../samples add .; git -C ../samples commit -qm one
         git -c protocol.file.allow=always submodule -q add ../samples samples; git commit -qm samples",
    );
    assert_after(&project, SOURCE, HARMLESS, "no_new_failures old=test_old");
    project.shell("printf two >samples/a.txt; git -C samples commit -qam two");
    assert_eq!(
        summary(&run(&project, &[])),
        "new_failures new=test_sample old=test_old"
    );
}

#[test]
fn changed_pins_leave_a_shared_failure_unverified() {
    let settings = "[project]\nname = 'shop'\ndependencies = ['six==1']\n";
    let project = shop(&[
        ("pyproject.toml", settings),
        (TEST, &format!("{OLD_FAILURE}{READS_RATE}")),
    ]);
    let for_a_linter = format!("{settings}[tool.ruff]\nfix = true\n");
    assert_after(
        &project,
        "pyproject.toml",
        &for_a_linter,
        "no_new_failures old=test_old",
    );
    assert_after(
        &project,
        "pyproject.toml",
        &settings.replace('1', "2"),
        "unverified_baseline new=test_old",
    );
    assert_after(&project, SOURCE, BREAK, "new_failures new=test_rate");
}

#[test]
fn a_commit_is_not_its_own_base() {
    let project = shop(&[(SOURCE, BREAK)]);
    assert_eq!(
        summary(run(&project, &["--head=HEAD"]).says("the head itself")),
        "unverified_baseline new=test_rate"
    );
}

#[test]
fn a_test_that_fails_only_without_the_others_excuses_nothing() {
    let project = shop(&[
        (
            "shop/formats.py",
            "from shop import price\nprice.FORMAT = 'csv'\n",
        ),
        (
            "tests/test_formats.py",
            "import shop.formats\ndef test_loads(): pass\n",
        ),
        (
            TEST,
            "from shop import price\ndef test_format(): assert hasattr(price, 'FORMAT')\n",
        ),
    ]);
    assert_after(
        &project,
        "shop/formats.py",
        "",
        "new_failures new=test_format",
    );
}

#[test]
fn a_stored_failure_is_confirmed_before_it_excuses() {
    let tests = "import os\nfrom shop.price import RATE\n\
                 def test_up(): assert bool(os.path.exists(os.path.expanduser('~/up')) and RATE == 1)\n";
    let project = shop(&[(TEST, tests)]);
    project
        .run("review-gate", &["baseline"])
        .exits(0)
        .says("1 failed");
    project.write("../home/up", "");
    assert_after(&project, SOURCE, BREAK, "new_failures new=test_up");
}
