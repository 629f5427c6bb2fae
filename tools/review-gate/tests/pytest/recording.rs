//! What a recording vouches for, and what it says of itself.

#[cfg(target_os = "linux")]
use gw_testkit::Sandbox;

use crate::shop::{self, SOURCE, TEST, assert_after, holds, record, shop, targets};

const OTHER: (&str, &str) = ("tests/test_other.py", "def test_other(): pass\n");

#[test]
fn it_says_what_always_runs_and_names_the_fixture() {
    let fixture = "import subprocess, pytest\n@pytest.fixture(scope='session', autouse=True)\n\
                   def require_git(): subprocess.run(['git', 'status'])\n";
    let project = shop::shop(&[("conftest.py", fixture)]);
    project
        .run("review-gate", &["record"])
        .says("100% of the suite's time will run on every change")
        .says("asks git about the repository, in the shared fixture `require_git`");
}

#[test]
fn a_file_that_is_edited_and_restored_meanwhile_is_not_vouched_for() {
    let editor = "import pathlib\ndef pytest_sessionstart():\n    pathlib.Path('../started').touch()\n    \
                  import time\n    while not pathlib.Path('../edited').exists(): time.sleep(0.02)\n";
    let project = shop::shop(&[("conftest.py", editor), OTHER]);
    project
        .script(
            "review-gate record &
             until [ -e ../started ]; do sleep 0.05; done
             echo 'RATE = 2' > shop/price.py; git checkout -q .; touch ../edited; wait $!",
        )
        .exits(0);
    assert!(holds(&targets(&project, &[]), TEST));
    record(&project, &[]);
    assert!(targets(&project, &[]).is_empty());
}

#[test]
fn it_runs_no_stale_bytecode() {
    let project = shop::shop(&[]);
    project.shell("touch -t 202001010000 shop/price.py; python -m compileall -q shop");
    project.write(SOURCE, shop::BREAK);
    project.shell("touch -t 202001010000 shop/price.py shop/__pycache__/*");
    assert_eq!(
        record(&project, &[]).json()["failed"][0],
        "tests.test_price.test_rate"
    );
}

#[test]
fn an_ignored_file_that_comes_or_goes_reaches_those_who_list_its_folder() {
    let lists = "import os\ndef test_built(): assert os.listdir('build') == ['de.json']\n";
    let project = shop::shop(&[(TEST, lists), OTHER]);
    project.write("build/de.json", "");
    record(&project, &[]);
    assert!(targets(&project, &[]).is_empty());
    project.write("build/fr.json", "");
    assert_eq!(targets(&project, &[]), [TEST]);
    project.shell("rm build/*");
    assert_eq!(targets(&project, &[]), [TEST]);
}

/// A plugin loads each module of a package, as pytest-django loads migrations.
#[test]
fn a_module_that_a_plugin_would_find_reaches_the_tests() {
    let plugin = "import importlib, pkgutil, pytest\n@pytest.fixture(scope='session')\ndef steps():\n    \
                  return [it.name for it in pkgutil.iter_modules(['shop/steps'])]\n";
    let tests = "def test_steps(steps): assert steps == ['first']\n";
    let mut project = shop::shop(&[(TEST, tests), ("shop/steps/first.py", "")]);
    project.write("../plugins/stepper.py", plugin);
    project.set("PYTHONPATH", project.outside("plugins"));
    project.set("PYTEST_PLUGINS", "stepper");
    record(&project, &[]);
    project.write("shop/steps/second.py", "");
    assert!(holds(&targets(&project, &[]), TEST));
}

#[cfg(target_os = "linux")]
fn with_a_file_that_c_opens() -> Sandbox {
    let tests =
        "import ctypes\ndef test_c(): assert ctypes.CDLL(None).open(b'docs/rates.md', 0) > 0\n";
    shop::shop(&[
        (TEST, tests),
        OTHER,
        ("docs/rates.md", "1"),
        ("docs/other.md", ""),
    ])
}

#[test]
#[cfg(target_os = "linux")]
fn a_document_that_c_code_opens_reaches_its_test_with_or_without_workers() {
    for flags in [&[][..], &["--", "-p", "xdist", "-n", "2"]] {
        let project = with_a_file_that_c_opens();
        record(&project, flags);
        project.write("docs/other.md", "2");
        assert!(targets(&project, flags).is_empty());
        project.write("docs/rates.md", "2");
        assert!(holds(&targets(&project, flags), TEST));
    }
}

#[test]
fn a_variable_reaches_its_reader_until_that_is_recorded_again() {
    let reads = "import os\ndef test_region(): assert os.environ.get('REGION') != 'south'\n";
    let mut project = shop::shop(&[(TEST, reads), OTHER]);
    record(&project, &[]);
    project.set("UNREAD", "1");
    assert!(targets(&project, &[]).is_empty());
    project.set("REGION", "north");
    assert_eq!(targets(&project, &[]), [TEST]);
    assert_eq!(record(&project, &[]).json()["tests_recorded"], 1);
    assert!(targets(&project, &[]).is_empty());
}

#[test]
#[cfg(target_os = "linux")]
fn a_variable_that_a_loaded_c_library_spells_runs_everything() {
    // Bash needs this library, so it is there. It asks for the variable below in C.
    let test = "import ctypes\ndef test_loads(): ctypes.CDLL('libtinfo.so.6')\n";
    let mut project = shop::shop(&[(TEST, test), OTHER]);
    record(&project, &[]);
    project.set("SHOP_UNREAD", "1");
    assert!(targets(&project, &[]).is_empty());
    project.set("TERMINFO_DIRS", "elsewhere");
    assert_eq!(targets(&project, &[]), ["."]);
}

#[test]
#[cfg(target_os = "linux")]
fn whoever_calls_getenv_through_ctypes_may_read_any_variable() {
    let test = "import ctypes\ndef test_region(): assert not ctypes.CDLL(None).getenv(b'REGION')\n";
    let mut project = shop::shop(&[(TEST, test), OTHER]);
    record(&project, &[]);
    project.set("REGION", "north");
    assert_eq!(targets(&project, &[]), [TEST]);
}

#[test]
fn what_the_test_command_builds_is_an_input() {
    let command = "review-gate: {test_command: 'mkdir -p build; cp rate.md build; python -m pytest {targets}'}";
    let reads = "def test_built(): assert open('build/rate.md').read() == '1'\n";
    let project = shop::shop(&[
        (".gatewright.yml", command),
        ("rate.md", "1"),
        (TEST, reads),
        OTHER,
    ]);
    record(&project, &[]);
    assert!(targets(&project, &[]).is_empty());
    project.write("rate.md", "2");
    assert_eq!(targets(&project, &[]), ["."]);
}

#[test]
fn a_module_that_the_settings_of_pytest_import_is_recorded_like_any_other() {
    let source = "class Notice(Warning): pass\ndef net(): return 1\ndef gross(): return 2\n";
    let tests = "from shop import price\n\
                 def test_net(): assert price.net() == 1\n\
                 def test_gross(): assert price.gross() == 2\n";
    for setting in [
        "filterwarnings = error::shop.price.Notice",
        "addopts = -p shop.price",
    ] {
        let settings = format!("[pytest]\npythonpath = .\n{setting}\n");
        let project = shop(&[(SOURCE, source), (TEST, tests), ("pytest.ini", &settings)]);
        record(&project, &[]);
        let broken = source.replace("return 2", "return 3");
        let run = assert_after(&project, SOURCE, &broken, "new_failures new=test_gross");
        assert_eq!(run.json()["tests_run"], 1, "{}", run.transcript());
    }
}

#[test]
fn losing_a_class_that_the_settings_of_pytest_name_is_not_green() {
    let source = "class Notice(Warning): pass\ndef net(): return 1\n";
    let tests = "from shop import price\ndef test_net(): assert price.net() == 1\n";
    let settings = "[pytest]\npythonpath = .\nfilterwarnings = error::shop.price.Notice\n";
    let project = shop(&[(SOURCE, source), (TEST, tests), ("pytest.ini", settings)]);
    record(&project, &[]);
    assert_after(
        &project,
        SOURCE,
        &source.replace("Notice", "Other"),
        "incomplete",
    );
}

#[test]
fn it_waits_for_a_snapshot_that_outlives_pytest() {
    // The snapshot is taken in the first copy of a copy.
    let slow_copies = "import atexit, os, time\natexit.register(os._exit, 0)\nforks = []\n\
                       def in_copy():\n    forks.append(1)\n    if len(forks) == 2 and not os.path.exists('../held'):\n        \
                       open('../held', 'w').close(); time.sleep(3)\nos.register_at_fork(after_in_child=in_copy)\n";
    let project = shop::shop(&[("conftest.py", slow_copies), OTHER]);
    record(&project, &[]);
    project.write(OTHER.0, format!("{}def test_new(): pass\n", OTHER.1));
    assert!(!holds(&targets(&project, &[]), TEST));
}
