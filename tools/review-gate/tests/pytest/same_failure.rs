//! The base excuses only the same failure, for the same cause.

use crate::shop::*;

#[test]
fn a_red_test_that_fails_for_a_new_reason_is_new() {
    let tests = "from shop import price\ndef test_rate():\n    assert price.RATE < 3\n    assert price.RATE == 0\n";
    let project = shop(&[(TEST, tests)]);
    assert_after(&project, SOURCE, HARMLESS, "no_new_failures old=test_rate");
    for other_reason in ["RATE = 3", "RATE = 2", "RATE = None"] {
        assert_after(&project, SOURCE, other_reason, "new_failures new=test_rate");
    }
}

#[test]
fn details_that_differ_between_runs_and_checkouts_are_left_out() {
    let tests = "
import datetime, pathlib, random, tempfile
def test_address(): assert object() is None
def test_checkout(): (pathlib.Path(__file__).parent / 'absent').read_text()
def test_long_path(): assert pathlib.Path(__file__) is None
def test_random(): raise ValueError(f'drew {random.random()} of {set(\"abcdef\")}')
def test_temporary(tmp_path): open(tempfile.mktemp(dir=tmp_path))
def test_time(): assert datetime.datetime.now() is None
";
    let project = shop(&[(TEST, tests)]);
    let want = "no_new_failures old=test_address,test_checkout,test_long_path,test_random,test_temporary,test_time";
    assert_after(
        &project,
        TEST,
        &format!(
            "# Every line moves.\n{}",
            tests.replace("'absent'", "\"absent\"")
        ),
        want,
    );
}

#[test]
fn a_red_subtest_does_not_hide_another() {
    let with_fixture = "
from shop.price import RATE
def test_all(subtests):
    for limit in (0, 1):
        with subtests.test(limit=limit): assert RATE <= limit or not 'enough'
";
    let with_unittest = "
import unittest
from shop.price import RATE
class T(unittest.TestCase):
    def test_all(self):
        for limit in (0, 1):
            with self.subTest(limit=limit): self.assertTrue(RATE <= limit)
";
    for (tests, id) in [(with_fixture, "test_all"), (with_unittest, "T.test_all")] {
        let project = shop(&[(TEST, tests)]);
        assert_after(
            &project,
            SOURCE,
            HARMLESS,
            &format!("no_new_failures old={id}"),
        );
        let run = assert_after(&project, SOURCE, BREAK, &format!("new_failures new={id}"));
        assert!(
            run.json()["failures"]
                .as_array()
                .unwrap()
                .iter()
                .any(|failure| failure["subtest"] == "limit=1")
        );
    }
}

#[test]
fn a_failure_in_another_phase_is_new() {
    let tests = "
import pytest
from shop.price import RATE
@pytest.fixture
def till():
    yield
    assert RATE == 1
def test_old(till): assert False
";
    let run = assert_after(
        &shop(&[(TEST, tests)]),
        SOURCE,
        BREAK,
        "new_failures new=test_old",
    );
    assert_eq!(run.json()["failures"][0]["phase"], "teardown");
}

#[test]
fn tests_of_one_id_in_two_packages_are_two_tests() {
    let project = empty();
    project.write(
        ".gatewright.yml",
        "review-gate: {test_scope: auth/tests mail/tests shop/tests}",
    );
    for name in ["auth", "mail", "shop"] {
        project.write(
            format!("{name}/pytest.ini"),
            "[pytest]\naddopts = --import-mode=importlib",
        );
        project.write(
            format!("{name}/api.py"),
            format!("IS_UP = {}", i32::from(name != "mail")),
        );
        let test = format!("from {name}.api import IS_UP\ndef test_up(): assert IS_UP\n");
        project.write(format!("{name}/tests/test_api.py"), test);
    }
    project.commit();
    project.write("shop/api.py", "IS_UP = 0");
    project.write("mail/api.py", "IS_UP = 1");
    assert_eq!(
        run(&project, &[]).json()["failures"][0]["file"],
        "shop/tests/test_api.py"
    );
}

#[test]
fn a_moved_or_renamed_file_keeps_its_old_failure() {
    for new_path in ["tests/unit/test_price.py", "tests/test_cost.py"] {
        let tests = format!("{OLD_FAILURE}{READS_RATE}");
        let project = shop(&[(TEST, &tests)]);
        std::fs::remove_file(project.path(TEST)).unwrap();
        let module = new_path.trim_end_matches(".py").replace('/', ".");
        let shown = module.replace("tests.test_price", "");
        assert_after(
            &project,
            new_path,
            &tests,
            &format!("no_new_failures old={shown}.test_old"),
        );
        assert_after(
            &project,
            SOURCE,
            BREAK,
            &format!("new_failures new={shown}.test_rate old={shown}.test_old"),
        );
    }
}

#[test]
fn a_random_parameter_id_keeps_its_old_failure_and_its_place() {
    let tests = "
import random, pytest
from shop.price import RATE
@pytest.mark.parametrize('key, wanted', [(random.random(), 2), (random.random(), 1)])
def test_key(key, wanted): assert bool(RATE == wanted), key
";
    let project = shop(&[(TEST, tests)]);
    project.write(SOURCE, HARMLESS);
    assert_eq!(run(&project, &[]).json()["outcome"], "no_new_failures");
    project.write(SOURCE, BREAK);
    assert_eq!(run(&project, &[]).json()["outcome"], "new_failures");
}

#[test]
fn a_test_that_passes_on_another_try_is_flaky() {
    let tests = "import os\ndef test_f():\n    seen = os.path.exists('../seen'); open('../seen', 'w'); assert seen\n";
    assert_after(
        &shop(&[(TEST, tests)]),
        SOURCE,
        HARMLESS,
        "no_new_failures flaky=test_f",
    );
    let retrying = (
        "pytest.ini",
        "[pytest]\naddopts = -p rerunfailures --reruns 1",
    );
    assert_after(
        &shop(&[(TEST, tests), retrying]),
        SOURCE,
        HARMLESS,
        "no_new_failures flaky=test_f",
    );
}

#[test]
fn a_doctest_is_told_by_its_example() {
    let page = ">>> from shop.price import RATE\n>>> RATE\n1\n>>> 1 + 1\n3\n";
    let project = shop(&[("test_guide.txt", page)]);
    let id = "test_guide.txt.test_guide.txt";
    assert_after(
        &project,
        SOURCE,
        HARMLESS,
        &format!("no_new_failures old={id}"),
    );
    let run = assert_after(
        &project,
        SOURCE,
        BREAK,
        &format!("new_failures new={id},test_rate"),
    );
    assert_eq!(run.json()["failures"][0]["line"], 2);
}
