//! Every planned test ran, or the change removed it. Otherwise there is no verdict.

use gw_testkit::Sandbox;

use crate::shop::*;

const OTHER: (&str, &str) = ("tests/test_other.py", "def test_other(): pass\n");
#[cfg(unix)]
const ONLY_TESTS: (&str, &str) = ("pytest.ini", "[pytest]\ntestpaths = tests\n");

#[track_caller]
fn assert_strictly(project: &Sandbox, want: &str) {
    let run = run(project, &["--strict", "--base=HEAD"]);
    assert_eq!(summary(&run), want, "{}", run.transcript());
}

#[test]
fn every_way_of_skipping_on_a_broken_import_leaves_no_verdict() {
    let guarded = "try:\n    from shop.price import RATE\nexcept ImportError:\n    RATE = None\n";
    for tests in [
        "def test_rate(): pytest.importorskip('shop.price')\n".to_owned(),
        format!("{guarded}@pytest.mark.skipif(not RATE, reason='')\ndef test_rate(): pass\n"),
        format!(
            "{guarded}if not RATE: pytest.skip(allow_module_level=True)\ndef test_rate(): pass\n"
        ),
    ] {
        let project = shop(&[(TEST, &format!("import pytest\n{tests}")), OTHER]);
        for has_map in [false, true] {
            project.write(SOURCE, "RATE = 1\n");
            if has_map {
                record(&project, &[]);
            }
            project.write(SOURCE, "import shop.absent\nRATE = 1\n");
            assert_strictly(&project, "incomplete removed=test_rate");
        }
    }
}

#[test]
fn one_case_that_turns_to_skipped_is_seen_beside_one_that_always_was() {
    let tests = "import pytest\n@pytest.mark.parametrize('name', ['os', 'absent', 'shop.price'])\n\
                 def test_load(name): pytest.importorskip(name)\n";
    let project = shop(&[(TEST, tests)]);
    record(&project, &[]);
    project.write(SOURCE, "import absent\n");
    assert_strictly(&project, "incomplete removed=test_load[shop.price]");
}

#[test]
fn a_skip_that_the_change_asks_for_or_the_base_has_is_no_alarm() {
    let skipped = "import pytest\npytest.importorskip('absent')\ndef test_never(): pass\n";
    let project = shop(&[OTHER, ("tests/test_optional.py", skipped)]);
    project.write(SOURCE, HARMLESS);
    assert_strictly(&project, "no_new_failures");
    record(&project, &[]);
    let marked = READS_RATE.replace("def ", "import pytest\n@pytest.mark.skip\ndef ");
    project.write(TEST, marked);
    assert_strictly(&project, "no_new_failures removed=test_rate");
}

#[test]
fn a_test_that_vanishes_for_no_change_leaves_no_verdict() {
    // No map follows a file outside the repository.
    let hook = "import os\nis_quick = os.path.exists(os.environ['SWITCH'])\ncollect_ignore = ['test_price.py'] * is_quick\n";
    let mut project = shop(&[OTHER, ("tests/conftest.py", hook)]);
    project.set("SWITCH", project.path("../quick"));
    record(&project, &[]);
    project.write("../quick", "");
    project.write(SOURCE, BREAK);
    assert_strictly(&project, "incomplete");
}

#[test]
fn a_test_that_an_earlier_commit_removed_is_not_missed() {
    let mixin = "class Checks:\n    def test_a(self): pass\n    def test_b(self): pass\n";
    let tests = "from shop.checks import Checks\nclass TestAll(Checks): pass\n";
    let project = shop(&[("shop/checks.py", mixin), (OTHER.0, tests)]);
    record(&project, &[]);
    project.write("shop/checks.py", mixin.replace("test_b", "helper"));
    assert_strictly(
        &project,
        "no_new_failures removed=tests.test_other.TestAll.test_b",
    );
    project.commit();
    project.write(SOURCE, HARMLESS);
    assert_strictly(&project, "no_new_failures");
}

#[test]
#[cfg(unix)]
fn tests_behind_links_are_run_and_new_ones_are_found() {
    let project = shop(&[
        ONLY_TESTS,
        (TEST, ""),
        ("contract/test_rate.py", READS_RATE),
        ("shared/test_one.py", OTHER.1),
    ]);
    project.shell("ln -s ../contract tests/contract; ln -s ../shared/test_one.py tests");
    project.commit();
    record(&project, &[]);
    let adds_failure = format!("{}{OLD_FAILURE}", OTHER.1);
    for (path, text, new) in [
        (SOURCE, BREAK, "tests.contract.test_rate.test_rate"),
        (
            "contract/test_new.py",
            OLD_FAILURE,
            "tests.contract.test_new.test_old",
        ),
        (
            "shared/test_one.py",
            &adds_failure,
            "tests.test_one.test_old",
        ),
    ] {
        project.write(path, text);
        assert_strictly(&project, &format!("new_failures new={new}"));
        project.shell("git checkout -q .; git clean -qf");
    }
    project.write("more/test_more.py", OLD_FAILURE);
    project.commit();
    project.shell("ln -s ../more tests/more");
    assert_strictly(&project, "new_failures new=tests.more.test_more.test_old");
}

#[test]
fn a_sparse_checkout_vouches_for_nothing_that_it_lacks() {
    let project = shop(&[
        (TEST, OTHER.1),
        ("far/test_far.py", READS_RATE),
        ("far/data.bin", ""),
    ]);
    project.git(&["sparse-checkout", "set", "shop", "tests"]);
    record(&project, &[]);
    assert!(targets(&project, &[]).is_empty());
    project.git(&["sparse-checkout", "disable"]);
    project.write(SOURCE, BREAK);
    assert_strictly(&project, "new_failures new=far.test_far.test_rate");

    project.git(&["checkout", "-q", "."]);
    record(&project, &[]);
    project.git(&["sparse-checkout", "set", "shop", "tests"]);
    project.write(SOURCE, BREAK);
    run(&project, &["--strict"])
        .exits(1)
        .says("is not checked out");
}

#[test]
fn an_empty_submodule_vouches_for_nothing() {
    let project = shop(&[(TEST, OTHER.1)]);
    project.write("../contract/test_rate.py", READS_RATE);
    let git = "git -c protocol.file.allow=always";
    project.shell(&format!(
        "(cd ../contract; git init -q; git add .; git commit -qm step)
         {git} submodule -q add ../contract tests/contract; git commit -qm step
         git submodule -q deinit --all"
    ));
    record(&project, &[]);
    project.shell(&format!("{git} submodule -q update --init"));
    project.write(SOURCE, BREAK);
    assert_strictly(
        &project,
        "new_failures new=tests.contract.test_rate.test_rate",
    );

    project.git(&["checkout", "-q", "."]);
    record(&project, &[]);
    project.git(&["submodule", "deinit", "--all", "--force"]);
    project.write(SOURCE, BREAK);
    run(&project, &["--strict"])
        .exits(1)
        .says("is not checked out");
}

#[test]
fn a_command_with_two_environments_is_not_recorded() {
    let project = shop(&[]);
    project.write("../other/site-packages/extra-1.0.dist-info/METADATA", "");
    let other = project.outside("other/site-packages");
    let command = format!(
        "--test-command=pytest && PYTHONPATH=$PYTHONPATH:{} pytest",
        other.display()
    );
    let refusal = project.run("review-gate", &["record", &command]);
    refusal.exits(2).says("several environments");
}

#[test]
fn tests_that_a_guard_drops_for_a_broken_import_leave_no_verdict() {
    let guard =
        |then: &str| format!("try:\n    import shop.price\nexcept ImportError:\n    {then}\n");
    let ignoring = guard("collect_ignore = ['test_price.py']");
    let fewer_cases = format!(
        "import pytest\nCASES = [1, 2]\n{}@pytest.mark.parametrize('n', CASES)\ndef test_n(n): pass\n",
        guard("CASES.pop()")
    );
    let skipping = format!(
        "import pytest\nOFF = False\n{}@pytest.mark.skipif(OFF, reason='')\ndef test_n(): pass\n",
        guard("OFF = True")
    );
    for (path, text) in [
        ("tests/conftest.py", ignoring),
        (TEST, fewer_cases),
        (TEST, skipping),
    ] {
        // The base needs an ignored file, which the head's import no longer gets to.
        let source = "import build.version\nRATE = 1\n";
        let project = shop(&[
            OTHER,
            (SOURCE, source),
            ("build/version.py", ""),
            (path, &text),
        ]);
        project.write(SOURCE, format!("import shop.absent\n{source}"));
        project.write(path, text + "# A comment is no wish to skip.\n");
        run(&project, &["--strict"])
            .exits(1)
            .says("shop/price.py fails to import");
    }
}

#[test]
fn a_module_that_never_loaded_is_no_alarm() {
    let optional = "import pytest\npytest.importorskip('shop.gpu')\ndef test_gpu(): pass\n";
    let project = shop(&[
        ("shop/gpu.py", "import absent\n"),
        ("tests/test_gpu.py", optional),
    ]);
    project.write(SOURCE, HARMLESS);
    assert_strictly(&project, "no_new_failures");
}

#[test]
fn a_recording_does_not_launder_a_broken_import() {
    let tests = "import pytest\npytest.importorskip('shop.price')\ndef test_rate(): pass\n";
    let project = shop(&[(TEST, tests), OTHER]);
    record(&project, &[]);
    project.write(SOURCE, "import shop.absent\n");
    let renewal = project.run("review-gate", &["record", "--audit", "--block"]);
    renewal.exits(1).says("test_rate: it passed before");
    assert_strictly(&project, "incomplete removed=test_rate");
}

#[test]
fn an_old_failure_hides_no_other_session_of_the_command() {
    let files = [
        ("old/test_old.py", OLD_FAILURE),
        ("tests/conftest.py", "from shop.price import RATE\n"),
    ];
    for (joint, source) in [("&&", BREAK), (";", "")] {
        let project = shop(&files);
        project.write(SOURCE, source);
        let command = format!("--test-command=python -m pytest old {joint} python -m pytest tests");
        assert_eq!(
            run(&project, &["--strict", &command]).exits(1).json()["outcome"],
            "incomplete"
        );
    }
}

#[test]
fn a_generated_test_that_git_ignores_runs_if_the_map_lacks_it() {
    let project = shop(&[(".git/info/exclude", "test_generated.py\n")]);
    project.write("build/test_passed_over.py", OLD_FAILURE);
    record(&project, &[]);
    assert!(targets(&project, &[]).is_empty());
    project.write("tests/test_generated.py", OLD_FAILURE);
    assert_eq!(targets(&project, &[]), ["tests/test_generated.py"]);
}

#[test]
fn a_guard_does_not_hide_that_a_name_is_gone() {
    let guarded = "import pytest\ntry:\n    from shop.price import RATE\nexcept ImportError:\n    RATE = None\n";
    for tests in [
        "if RATE:\n    def test_rate(): pass\n",
        "@pytest.mark.parametrize('rate', [0, RATE] if RATE else [0])\ndef test_rate(rate): pass\n",
    ] {
        let project = shop(&[(TEST, &format!("{guarded}{tests}")), OTHER]);
        for has_map in [false, true] {
            project.write(SOURCE, "RATE = 1\n");
            if has_map {
                record(&project, &[]);
            }
            project.write(SOURCE, "TAX_RATE = 1\n");
            run(&project, &["--strict"])
                .exits(1)
                .says("the import of `RATE` in tests/test_price.py");
        }
    }
}

#[test]
fn a_test_that_is_still_written_down_is_not_removed() {
    let tests = "from shop.price import RATE\nif RATE == 1:\n    def test_rate(): pass\n";
    let project = shop(&[(TEST, tests), OTHER]);
    record(&project, &[]);
    project.write(SOURCE, BREAK);
    run(&project, &["--strict"])
        .exits(1)
        .says("is no longer collected");
}

#[test]
fn a_skip_for_want_of_a_package_needs_proof_when_the_pins_change() {
    let tests = "import pytest\ndef test_rate(): pytest.importorskip('absent')\n";
    let project = shop(&[(TEST, tests), OTHER, ("requirements.txt", "absent\n")]);
    project.write("requirements.txt", "");
    run(&project, &["--strict"])
        .exits(1)
        .says("requirements.txt pins other packages");

    project.write("requirements.txt", "absent\n");
    record(&project, &[]);
    project.write("requirements.txt", "");
    assert_strictly(&project, "no_new_failures");
}

#[test]
fn a_module_that_a_test_imports_and_unloads_has_not_failed_to_import() {
    let tests = "import sys, pytest\n\
                 def test_rate():\n    import shop.price\n    del sys.modules['shop.price']\n\
                 def test_later(): pytest.skip()\n";
    let project = shop(&[(TEST, &tests.replace("del sys", "sys"))]);
    assert_after(&project, TEST, tests, "no_new_failures");
}
