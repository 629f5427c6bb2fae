//! What a recording learns by running the tests again, and what that must leave alone.

use serde_json::json;

use crate::shop::*;

const OTHER: (&str, &str) = ("tests/test_other.py", "def test_other(): pass\n");
const CACHED: &str =
    "import functools\ndef load(): return 1\nrate = functools.lru_cache(lambda: load())\n";

fn user_of_cache(name: &str) -> (String, &'static str) {
    let text = "from shop import price\ndef test_rate(): assert price.rate() == 1\n";
    (format!("tests/test_{name}.py"), text)
}

#[test]
fn every_user_of_a_cache_is_reached_in_a_long_run_and_with_workers() {
    let bystanders: String = (0..410)
        .map(|it| format!("def test_{it}(): pass\n"))
        .collect();
    let users = ["b", "m", "y"].map(user_of_cache);
    for options in [&[][..], &["--", "-p", "xdist.plugin", "-n2"]] {
        let mut files = vec![(SOURCE, CACHED), (TEST, bystanders.as_str())];
        files.extend(users.iter().map(|(path, text)| (path.as_str(), *text)));
        files.extend([("tests/test_a.py", OTHER.1), ("tests/test_z.py", OTHER.1)]);
        let project = shop(&files);
        record(&project, options);
        project.write(SOURCE, CACHED.replace("return 1", "return 2"));
        let selected = targets(&project, options);
        for (path, _) in &users {
            assert!(
                holds(&selected, &format!("{path}::test_rate")),
                "{selected:?}"
            );
        }
        assert!(!holds(&selected, "tests/test_a.py::test_other"));
        assert!(!holds(&selected, "tests/test_z.py::test_other"));
    }
}

#[test]
fn a_test_needs_what_an_earlier_one_leaves_in_a_library_although_a_later_one_leaves_the_same() {
    let adds = "import mimetypes\ndef test_add(): mimetypes.add_type('text/x-rates', '.rates')\n";
    let needs = "import mimetypes\ndef test_guess(): assert mimetypes.guess_type('a.rates')[0]\n";
    let bystanders: String = (0..25)
        .map(|it| format!("def test_{it}(): pass\n"))
        .collect();
    let project = shop(&[
        ("tests/test_a.py", adds),
        ("tests/test_b.py", needs),
        (TEST, &bystanders),
        ("tests/test_z.py", adds),
    ]);
    record(&project, &[]);
    project.write("tests/test_a.py", adds.replace(".rates", ".prices"));
    assert_eq!(
        targets(&project, &[]),
        ["tests/test_a.py", "tests/test_b.py"]
    );
}

/// The suite is too large for each test to run alone, and all of its users enter the same function.
#[test]
fn a_test_runs_once_an_earlier_one_no_longer_sets_what_a_later_one_sets_too() {
    let source = "RATES = {}\ndef rates(): return RATES\n";
    let sets =
        "from shop import price\ndef test_set(): price.rates()['eur'] = 1\ndef test_more(): pass\n";
    let needs = "from shop import price\ndef test_need(): assert price.rates()['eur']\n";
    let bystanders: String = (0..410)
        .map(|it| format!("def test_{it}(): pass\n"))
        .collect();
    let project = shop(&[
        (SOURCE, source),
        ("tests/test_a.py", sets),
        ("tests/test_b.py", needs),
        ("tests/test_c.py", sets),
        (TEST, &bystanders),
    ]);
    record(&project, &[]);
    let (harmless, broken) = ("no_new_failures", "new_failures new=tests.test_b.test_need");
    let removed = " removed=tests.test_a.test_set";
    for (old, new, want, tests_run) in [
        ("= 1", "= 1; _ = 2", harmless.to_owned(), 1..3),
        ("test_set", "test_new", [harmless, removed].concat(), 1..3),
        ("['eur'] = 1", "", broken.to_owned(), 3..6),
        ("test_set", "set_up", [broken, removed].concat(), 2..415),
    ] {
        let run = assert_after(&project, "tests/test_a.py", &sets.replace(old, new), &want);
        let ran = run.json()["tests_run"].as_u64().unwrap();
        assert!(tests_run.contains(&ran), "{}", run.transcript());
    }
}

#[test]
fn a_cache_that_collection_fills_reaches_the_tests_that_use_it() {
    let fills = "from shop import price\nFIRST = price.rate()\ndef test_first(): assert FIRST\n";
    let (path, text) = user_of_cache("z");
    let project = shop(&[(SOURCE, CACHED), (TEST, fills), (&path, text), OTHER]);
    record(&project, &[]);
    project.write(SOURCE, CACHED.replace("return 1", "return 2"));
    assert_eq!(targets(&project, &[]), [TEST, &path]);
}

#[test]
fn a_test_brings_along_the_one_of_another_file_that_it_needs() {
    let first = "from shop import price\ndef test_open(): price.CARTS.append(price.rate())\n";
    let second = "from shop import price\ndef test_close(): assert price.CARTS == [price.one()]\n";
    let source = "CARTS = []\ndef rate(): return 1\ndef one(): return +1\n";
    let project = shop(&[
        (SOURCE, source),
        ("tests/test_p.py", first),
        (TEST, second),
        OTHER,
    ]);
    record(&project, &[]);
    for edit in ["return 1", "return +1"] {
        project.write(SOURCE, source.replace(edit, "return 2"));
        assert_eq!(targets(&project, &[]), ["tests/test_p.py", TEST]);
    }
}

#[test]
fn a_test_that_fails_only_when_repeated_or_recorded_is_not_red_and_always_runs() {
    let only_once = "import os\ndef test_once(): os.mkdir('../made')\n";
    let only_unwatched = "import os\ndef test_plain(): assert type(os.stat) is type(len)\n";
    for test in [only_once, only_unwatched] {
        let project = shop(&[(TEST, test), OTHER]);
        let answer = record(&project, &["--block", "--junitxml=../all.xml"]).json();
        assert_eq!(answer["failed"], json!([]));
        assert!(!project.read("../all.xml").contains("<failure"));
        assert_eq!(targets(&project, &[]), [TEST]);
    }
}

#[test]
fn a_failure_that_an_earlier_test_causes_stays_red() {
    let tests = "SEEN = []\ndef test_a(): SEEN.append(1)\ndef test_b(): assert not SEEN\n";
    let project = shop(&[(TEST, tests)]);
    project.run("review-gate", &["record", "--block"]).exits(1);
}

#[test]
fn a_repeat_tears_its_fixtures_down_and_shows_in_no_report() {
    let fixture = "import pytest\ndef log(word): print(word, file=open('../log', 'a'), end=' ')\n\
                   @pytest.fixture(scope='session', autouse=True)\n\
                   def server():\n    log('up')\n    yield\n    log('down')\n\
                   def pytest_runtest_logreport(report): report.when == 'call' and log('report')\n";
    let project = shop(&[("conftest.py", fixture)]);
    record(&project, &[]);
    assert_eq!(project.read("../log"), "up report down up down ");
}

#[test]
fn a_head_start_leaves_the_first_run_alone_and_hides_nothing() {
    let bystanders: String = (0..410)
        .map(|it| format!("def test_{it}(): pass\n"))
        .collect();
    let source = "import os\ndef load(): return '1'\ndef rate():\n    if not os.path.exists('../rate'):\n        \
                  with open('../rate', 'w') as file: file.write(load())\n    with open('../rate') as file: return int(file.read())\n";
    let slow = "import time\ndef test_slow(): print('mine'); time.sleep(0.5)\n";
    let reads = "def test_read():\n    with open('rates.txt') as file: assert file.read()\n";
    let users = ["b", "y"].map(user_of_cache);
    let mut files = vec![(SOURCE, source), (TEST, bystanders.as_str())];
    files.extend(users.iter().map(|(path, text)| (path.as_str(), *text)));
    files.extend([
        ("tests/test_a.py", slow),
        ("tests/test_z.py", reads),
        ("rates.txt", "1"),
    ]);
    let project = shop(&files);
    assert_eq!(
        record(&project, &[]).json()["always_run"]["share"],
        json!(0.0)
    );

    // The repeat of the last test opens this while the first is asleep.
    project.write("rates.txt", "2");
    assert_eq!(targets(&project, &[]), ["tests/test_z.py"]);
    // The repeat of the last user comes before the first run of the first, and must not fill the cache for it.
    project.write("rates.txt", "1");
    project.write(SOURCE, source.replace("'1'", "'2'"));
    let selected = targets(&project, &[]);
    for (path, _) in &users {
        assert!(
            holds(&selected, &format!("{path}::test_rate")),
            "{selected:?}"
        );
    }
}
