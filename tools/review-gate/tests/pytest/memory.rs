//! A selection starts from the memory that the whole suite starts from, and ends as the recording did.

use gw_testkit::Sandbox;

use crate::shop::*;

const OTHER: (&str, &str) = ("tests/test_other.py", "def test_other(): pass\n");
const RATE_TEST: &str = "tests/test_price.py::test_rate";

fn recorded(files: &[(&str, &str)]) -> Sandbox {
    let project = shop(&[files, &[OTHER]].concat());
    record(&project, &[]);
    project
}

#[test]
fn a_new_test_file_acts_on_the_others_as_it_loads() {
    let later = "from shop import price\ndef test_rate(): assert price.RATE == 1\n";
    let project = recorded(&[(TEST, later)]);
    let meddler = "import shop.price\nshop.price.RATE = 2\ndef test_new(): pass\n";
    assert_after(
        &project,
        "tests/test_z.py",
        meddler,
        "new_failures new=test_rate",
    );
    assert!(!holds(
        &targets(&project, &[]),
        "tests/test_other.py::test_other"
    ));
}

#[test]
fn a_name_that_c_code_is_given_as_a_text_reaches_its_reader() {
    let source = "import operator\nRATE = 1\nTAX = 1\n\
                  class Base:\n    def weigh(self, grams=TAX): return grams\n\
                  class Item(Base):\n    size = 1\n\
                  WEIGH, SIZE, TEXT = operator.methodcaller('weigh'), operator.attrgetter('size'), '{0.RATE}'\n";
    let tests = "from shop import price\nfrom shop.price import *\n\
                 def test_size(): assert SIZE(Item()) == 1\n\
                 def test_weight(): assert WEIGH(Item()) == 1\n\
                 def test_rate(): assert TEXT.format(price) == '1'\n";
    let project = recorded(&[(SOURCE, source), (TEST, tests)]);
    for (old, new, broken) in [
        ("size = 1", "size = 2", "test_size"),
        ("TAX = 1", "TAX = 2", "test_weight"),
        (
            "size = 1",
            "size = 1\n    def weigh(self): pass",
            "test_weight",
        ),
        ("RATE = 1", "RATE = 2", "test_rate"),
    ] {
        project.write(SOURCE, source.replace(old, new));
        let scope = project
            .run("review-gate", &["scope", "--base=HEAD", "--json"])
            .json();
        let reasons = scope["reasons"].as_object().unwrap();
        // A test that only shows that the module loads would hide a miss.
        let is_reached = |(target, reason): (&String, &serde_json::Value)| {
            format!("{TEST}::{broken}").starts_with(target)
                && reason.to_string().contains("after import")
        };
        assert!(reasons.iter().any(is_reached), "{new}: {reasons:?}");
    }
}

#[test]
fn a_default_of_a_special_method_reaches_only_those_who_call_or_inspect_it() {
    let source = "RATE = 1\nclass Item:\n    def __call__(self, rate=RATE): return rate\n";
    let tests = "import inspect\nfrom shop.price import Item\n\
                 def test_call(): assert Item()() == 1\n\
                 def test_help(): assert str(inspect.signature(Item())) == '(rate=1)'\n\
                 def test_make(): assert Item()\n";
    let project = recorded(&[(SOURCE, source), (TEST, tests)]);
    project.write(SOURCE, source.replace("RATE = 1", "RATE = 2"));
    let reached = ["test_call", "test_help"].map(|name| format!("{TEST}::{name}"));
    assert_eq!(targets(&project, &[]), reached);
}

#[test]
fn the_state_of_the_process_or_of_a_library_reaches_everything() {
    for (line, cause) in [
        (
            "import os; os.environ['REGION'] = 'north'",
            "the variable REGION",
        ),
        ("import string; string.digits = '01'", "`string.digits`"),
        ("import random; random.seed(1)", "cannot be seen"),
    ] {
        let project = recorded(&[]);
        project.write(SOURCE, format!("{line}\nRATE = 1\n"));
        let arguments = ["scope", "--base=HEAD", "--explain", RATE_TEST];
        project.run("review-gate", &arguments).says(cause);
        assert_eq!(targets(&project, &[]), ["."]);
    }
}

#[test]
fn what_a_selected_test_leaves_behind_brings_its_readers_in() {
    let source = "RATES = [1]\ndef with_tax(): return RATES + [2]\n";
    let tests = "from shop.price import *\ndef test_tax(): assert with_tax() == [1, 2]\n\
                 def test_rate(): assert RATES == [1]\n";
    let project = recorded(&[(SOURCE, source), (TEST, tests)]);
    let leaking = source.replace("RATES + [2]", "RATES.append(2) or RATES");
    assert_after(&project, SOURCE, &leaking, "new_failures new=test_rate")
        .says("the tests left `RATES`");
    assert!(!holds(&targets(&project, &[]), RATE_TEST));
    project.run("review-gate", &["record", "--block"]).exits(1);
}

#[test]
fn run_and_record_collect_once_for_a_change_at_import() {
    let conftest = "import os\ndef pytest_collection_finish():\n    \
                    with open(os.environ['COUNT'], 'a') as file: file.write('.')\n";
    let mut project = shop(&[("conftest.py", conftest), OTHER]);
    let count = project.outside("count");
    project.set("COUNT", count.to_str().unwrap());
    record(&project, &[]);
    std::fs::remove_file(&count).unwrap();
    let run = assert_after(&project, SOURCE, "RATE = True\n", "no_new_failures");
    assert_eq!(run.json()["tests_left_out"], 1);
    assert_eq!(std::fs::read_to_string(&count).unwrap(), ".");
    record(&project, &[]);
    assert_eq!(std::fs::read_to_string(&count).unwrap(), "..");
}

#[test]
fn the_docstring_of_a_class_reaches_its_readers_alone() {
    let source = "RATE = 1\nclass Item:\n    'An item.'\n";
    let tests = "import inspect, operator\nfrom shop.price import Item\n\
                 def test_class(): assert inspect.getdoc(Item) == 'An item.'\n\
                 def test_listed(): assert vars(Item)['__doc__'] == 'An item.'\n\
                 def test_make(): assert Item()\n\
                 def test_object(): assert operator.attrgetter('__doc__')(Item()) == 'An item.'\n";
    let project = recorded(&[(SOURCE, source), (TEST, tests)]);
    project.write(SOURCE, source.replace("An item", "A thing"));
    let reached =
        ["test_class", "test_listed", "test_object"].map(|name| format!("{TEST}::{name}"));
    assert_eq!(targets(&project, &[]), reached);
}

#[test]
fn a_test_that_was_skipped_when_recorded_needs_no_run_of_the_base() {
    let tests = "import pytest\nfrom shop import price\n\
                 def test_rate(): assert price.RATE\n\
                 def test_later(): price.RATE and pytest.skip()\n";
    let project = recorded(&[(TEST, tests)]);
    let run = assert_after(&project, SOURCE, "RATE = 2\n", "no_new_failures");
    assert!(!run.stderr.contains("testing the base"), "{}", run.stderr);
}

#[test]
fn a_snapshot_is_the_same_in_another_folder_and_holds_no_value() {
    let source = "import os\nRATE = 1\nHERE = {__file__, os.getcwd()}\nWORD = 'hunter' + str(2)\n";
    let tests = "from shop import price\ndef test_rate(): assert price.HERE\n";
    let project = shop(&[(SOURCE, source), (TEST, tests), OTHER]);
    record(&project, &["--map=../map"]);
    let map = std::fs::read(project.outside("map")).unwrap();
    assert!(!map.windows(7).any(|bytes| bytes == b"hunter2"));

    project.write("shop/__init__.py", "UNUSED = 1\n");
    project.commit();
    project.write("untracked.txt", "This sends --head to a fresh checkout.");
    let arguments = [
        "scope",
        "--base=HEAD~",
        "--head=HEAD",
        "--map=../map",
        "--json",
    ];
    let reasons = project.run("review-gate", &arguments).json()["reasons"].to_string();
    assert!(
        reasons.contains("still loads") && !reasons.contains("HERE"),
        "{reasons}"
    );
}

#[test]
fn a_module_that_loads_during_a_test_reaches_its_readers_alone() {
    let tests = "def test_rate():\n    from shop.late import rate\n    assert rate() == 1\n\
                 def test_name():\n    from shop.late import NAME\n    assert NAME\n";
    let late = "ONE = 1\nNAME = 'a'\ndef rate(): return ONE\n";
    let project = recorded(&[("shop/late.py", late), (TEST, tests)]);
    project.write("shop/late.py", late.replace("ONE = 1", "ONE = 2"));
    let targets = targets(&project, &[]);
    assert!(holds(&targets, RATE_TEST));
    assert!(!holds(&targets, "tests/test_other.py::test_other"));
}

#[test]
fn a_suite_that_cannot_be_collected_runs_whole_with_the_reason() {
    let project = recorded(&[("conftest.py", "import shop.price\n")]);
    project.write(SOURCE, "RATE = 1 / 0\n");
    let scope = project.run("review-gate", &["scope", "--base=HEAD"]);
    scope.says("does not get as far as a snapshot");
    assert_eq!(targets(&project, &[]), ["."]);
}

#[test]
fn a_file_or_a_shared_fixture_can_carry_what_a_test_leaves_behind() {
    let conftest = "import pytest\n@pytest.fixture(scope='session')\ndef rates(): return [1]\n";
    let first = "from shop.price import tax\ndef test_tax(rates): assert tax(rates) is None\n";
    let later =
        "import os\ndef test_rate(rates): assert rates == [1] and not os.path.exists('shop/tax')\n";
    for body in ["rates.clear()", "open('shop/tax', 'w').close()"] {
        let project = recorded(&[
            (SOURCE, "def tax(rates): pass\n"),
            ("conftest.py", conftest),
            ("tests/test_first.py", first),
            (TEST, later),
        ]);
        let source = format!("def tax(rates): {body}\n");
        assert_after(&project, SOURCE, &source, "new_failures new=test_rate");
    }
}

#[test]
fn one_importer_shows_that_a_late_module_loads() {
    let tests = "def test_rate():\n    try:\n        import shop.late\n    except SyntaxError:\n        pass\n\
                 def test_slow():\n    import time, shop.late\n    time.sleep(0.2)\n";
    let project = recorded(&[("shop/late.py", "def unused(): pass\n"), (TEST, tests)]);
    project.write("shop/late.py", "def unused(): return 1\n");
    assert_eq!(targets(&project, &[]), [RATE_TEST]);
    assert_after(
        &project,
        "shop/late.py",
        "def unused(): nonlocal x\n",
        "new_failures new=test_slow",
    );
}

#[test]
fn an_import_or_hook_that_asks_git_reaches_only_those_who_read_its_answer() {
    let conftest = "import subprocess\n\
                    def branch(): return subprocess.check_output(['git', 'branch', '--show-current'])\n\
                    SEEN = branch()\n\
                    def pytest_sessionstart(session): session.config.first = branch()\n\
                    def pytest_sessionfinish(): branch()\n";
    let tests = "from conftest import SEEN\ndef test_rate(): assert SEEN\n\
                 def test_config(pytestconfig): assert pytestconfig.first\n";
    let project = recorded(&[("conftest.py", conftest), (TEST, tests)]);
    project.write("shop/new.py", "");
    assert_eq!(targets(&project, &[]), ["tests/test_price.py::test_config"]);
    project.git(&["switch", "-qc", "other"]);
    assert_eq!(targets(&project, &[]), [TEST]);
}

#[test]
fn code_that_pytest_calls_as_it_collects_reaches_only_the_tests_that_come_out_otherwise() {
    let source = "def __getattr__(name): raise AttributeError(name)\ndef rates(): return [1]\n";
    let tests = "from shop import price\n\
                 def pytest_generate_tests(metafunc):\n    \
                     if 'rate' in metafunc.fixturenames: metafunc.parametrize('rate', price.rates(), ids=['a'])\n\
                 def test_rate(rate): assert rate == 1\n\
                 def test_slow(): __import__('time').sleep(0.2)\n";
    let project = recorded(&[(SOURCE, source), (TEST, tests)]);
    project.write(SOURCE, source.replace("Error(name)", "Error()"));
    assert_eq!(targets(&project, &[]), [RATE_TEST]);
    let other_rate = source.replace("[1]", "[2]");
    assert_after(
        &project,
        SOURCE,
        &other_rate,
        "new_failures new=test_rate[a]",
    );
}

#[test]
fn a_file_that_is_left_open_fails_the_later_test_in_which_it_is_collected() {
    let source = "def read():\n    cycle = [open(__file__)]\n    cycle.append(cycle)\n    cycle[0].close()\n    return 1\n";
    let files = [
        (SOURCE, source),
        (
            TEST,
            "from shop import price\ndef test_read(): assert price.read()\n",
        ),
        (
            "tests/test_z.py",
            "import gc\ndef test_later(): gc.collect()\n",
        ),
    ];
    let leaky = source.replace("cycle[0].close()", "pass");
    let settings = ("pytest.ini", "[pytest]\nfilterwarnings = error\n");
    let strict = recorded(&[&files[..], &[settings]].concat());
    assert_after(
        &strict,
        SOURCE,
        &leaky,
        "new_failures new=tests.test_z.test_later",
    );

    let marked =
        "import gc, pytest\n@pytest.mark.filterwarnings('error')\ndef test_later(): gc.collect()\n";
    let later = recorded(&[files[0], files[1], (files[2].0, marked)]);
    let new_failure = "new_failures new=tests.test_z.test_later";
    assert_after(&later, SOURCE, &leaky, new_failure);

    // A test that is expected to fail can swallow an error that would hit another among more tests.
    let masking = "import gc, pytest\nfrom shop import price\n\
                   @pytest.mark.xfail\ndef test_read(): price.read(); gc.collect()\n";
    let masked = recorded(&[files[0], (TEST, masking), files[2], settings]);
    let run = assert_after(&masked, SOURCE, &leaky, "no_new_failures");
    run.says("the whole suite ran, because the tests left a file");

    // Where a warning fails no test, the selection stays as narrow as it was.
    let run = assert_after(&recorded(&files), SOURCE, &leaky, "no_new_failures");
    assert_eq!(run.json()["tests_run"], 1);
}

#[test]
fn functions_below_a_try_are_told_apart_and_so_are_its_branches() {
    let source = "def probe(): pass\n\
                  try:\n    FOUND = probe()\n\
                  except OSError:\n    def rate(): return 2\n\
                  else:\n    def rate(): return 1\n    def tax(): return 1\n";
    let tests = "from shop import price\n\
                 def test_rate(): assert price.rate() == 1\n\
                 def test_tax(): assert price.tax()\n";
    let project = recorded(&[(SOURCE, source), (TEST, tests)]);
    project.write(SOURCE, source.replace("tax(): return 1", "tax(): return 3"));
    assert_eq!(targets(&project, &[]), ["tests/test_price.py::test_tax"]);
    let other_branch = source.replace("pass", "raise OSError");
    assert_after(
        &project,
        SOURCE,
        &other_branch,
        "new_failures new=test_rate,test_tax",
    );
}

#[test]
fn a_package_that_pytest_asks_for_its_set_up_reaches_its_tests_only_by_the_answer() {
    let init = "def __getattr__(name):\n    if name == 'OLD':\n        return 1\n    raise AttributeError(name)\n";
    let tests = "import shop\ndef test_old(): assert shop.OLD == 1\ndef test_slow(): __import__('time').sleep(0.2)\n";
    let project = recorded(&[("shop/__init__.py", init), ("shop/test_in.py", tests)]);
    let is_slow_test_selected = |old: &str, new: &str| {
        project.write("shop/__init__.py", init.replace(old, new));
        let targets = targets(&project, &[]);
        assert!(holds(&targets, "shop/test_in.py::test_old"), "{targets:?}");
        holds(&targets, "shop/test_in.py::test_slow")
    };
    assert!(!is_slow_test_selected("return 1", "return 2"));
    assert!(is_slow_test_selected("==", "!="));
    assert!(is_slow_test_selected("AttributeError", "KeyError"));
}

#[test]
fn such_code_reaches_a_test_whose_opaque_value_it_may_have_made_and_no_other() {
    let source = "def rates(): return (rate for rate in [1])\n";
    let tests = "from shop import price\nimport time\n\
                 def pytest_generate_tests(metafunc):\n    \
                     if 'rates' in metafunc.fixturenames: metafunc.parametrize('rates', [price.rates()])\n\
                 def test_rate(rates): assert next(rates, 1) == 1\n\
                 def test_slow(pauses=(it for it in [])): time.sleep(0.2)\n";
    let project = recorded(&[(SOURCE, source), (TEST, tests)]);
    project.write(SOURCE, source.replace("[1]", "[2]"));
    assert_eq!(targets(&project, &[]), [RATE_TEST]);
}

#[test]
fn a_file_that_no_longer_loads_is_one_target_on_which_pytest_cannot_pass() {
    let other = ("tests/test_other.py", "def test_other(): pass\n");
    let project = shop(&[(TEST, READS_RATE), other]);
    record(&project, &[]);
    project.write(SOURCE, "PRICE = 1\n");
    let target = format!("{TEST}::does_not_load");
    assert_eq!(targets(&project, &[]), [target.as_str()]);
    pytest(&project, &target)
        .exits(4)
        .says("cannot import name 'RATE'");
    run(&project, &["--block"]).exits(1);
    // The file may have failed only where the scope was made.
    project.write(SOURCE, HARMLESS);
    pytest(&project, &target).exits(4);
}

#[test]
fn what_a_selection_leaves_at_the_base_too_brings_in_no_slow_test() {
    let source =
        "LAST = None\ndef note(name):\n    global LAST\n    LAST = name\ndef first(): note('a')\n";
    let tests = "import time\nfrom shop import price\ndef test_first(): price.first()\n\
                 def test_slow():\n    time.sleep(2.5)\n    assert price.LAST != 'wrong'\n    price.note('b')\n";
    let project = recorded(&[(SOURCE, source), (TEST, tests)]);
    let harmless = source.replace("note('a')", "note('a'); return 1");
    let run = assert_after(&project, SOURCE, &harmless, "no_new_failures");
    assert_eq!(run.json()["tests_run"], 1, "{}", run.transcript());
    let leak = source.replace("note('a')", "note('wrong')");
    assert_after(&project, SOURCE, &leak, "new_failures new=test_slow");
}
