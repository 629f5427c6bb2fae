//! A selected test leaves something new behind, where the recorded tests leave things too.

use gw_testkit::Sandbox;

use crate::shop::*;

/// The change reaches only `test_first`, and `test_last` if that is about `fill`. It breaks `test_victim`.
struct Leak {
    /// The start of the module, and the body of its function `fill`.
    source: &'static str,
    fill: &'static str,
    /// The line that the change adds to `fill`.
    leak: &'static str,
    victim: &'static str,
    last: &'static str,
}

const TABLE: Leak = Leak {
    source: "TABLE = {}",
    fill: "TABLE['a'] = 1",
    leak: "TABLE['debug'] = 'on'",
    victim: "assert 'debug' not in price.TABLE",
    last: "pass",
};

impl Leak {
    fn source_with(&self, line: &str) -> String {
        let Self { source, fill, .. } = self;
        format!("{source}\ndef fill():\n    {fill}\n    {line}\n")
    }

    fn recorded(&self, import: Import) -> Sandbox {
        let Self { victim, last, .. } = self;
        let (at_top, in_test) = match import {
            Import::AtTop => ("from shop import price", "pass"),
            Import::InEachTest => ("", "from shop import price"),
        };
        let tests = format!(
            "import mimetypes, os\n{at_top}\n\
             def test_first():\n    {in_test}\n    price.fill()\n\
             def test_victim():\n    {in_test}\n    {victim}\n\
             def test_last():\n    {in_test}\n    {last}\n"
        );
        let project = shop(&[(SOURCE, &self.source_with("pass")), (TEST, &tests)]);
        record(&project, &[]);
        project
    }

    fn assert_is_caught(&self, import: Import) {
        let project = self.recorded(import);
        let harmless = self.source_with("return 1");
        let run = assert_after(&project, SOURCE, &harmless, "no_new_failures");
        assert!(
            run.json()["tests_run"].as_u64() < Some(3),
            "{}",
            run.transcript()
        );

        let leaking = self.source_with(self.leak);
        project.write(SOURCE, &leaking);
        assert!(
            !holds(&targets(&project, &[]), &format!("{TEST}::test_victim")),
            "{}",
            self.leak
        );
        assert_after(&project, SOURCE, &leaking, "new_failures new=test_victim");
        project.run("review-gate", &["record", "--block"]).exits(1);
    }
}

#[derive(Clone, Copy)]
enum Import {
    AtTop,
    InEachTest,
}

#[test]
fn a_new_key_beside_the_usual_ones_is_caught() {
    TABLE.assert_is_caught(Import::AtTop);
    TABLE.assert_is_caught(Import::InEachTest);
}

#[test]
fn a_new_member_of_a_set_or_a_second_item_of_a_list_is_caught() {
    let set = Leak {
        source: "TABLE = set()",
        fill: "TABLE.add('a')",
        leak: "TABLE.add('debug')",
        ..TABLE
    };
    set.assert_is_caught(Import::AtTop);
    let list = Leak {
        source: "TABLE = []",
        fill: "TABLE.append('a')",
        leak: "TABLE.append('a')",
        victim: "assert len(price.TABLE) < 2",
        last: "pass",
    };
    list.assert_is_caught(Import::AtTop);
}

#[test]
fn what_a_later_recorded_test_leaves_too_is_caught() {
    let same_key = Leak {
        last: "price.TABLE['debug'] = 'on'",
        ..TABLE
    };
    same_key.assert_is_caught(Import::AtTop);
    let same_number = Leak {
        source: "TABLE = {'limit': 5}",
        fill: "pass",
        leak: "TABLE['limit'] = 7",
        victim: "assert price.TABLE['limit'] == 5",
        last: "price.TABLE['limit'] = 7",
    };
    same_number.assert_is_caught(Import::AtTop);
}

#[test]
fn what_a_later_selected_test_clears_away_is_caught() {
    let key = Leak {
        last: "price.fill(); price.TABLE.clear()",
        ..TABLE
    };
    key.assert_is_caught(Import::AtTop);
    let removal = Leak {
        source: "TABLE = {'a': 1}",
        fill: "pass",
        leak: "TABLE.pop('a', None)",
        victim: "assert price.TABLE",
        last: "price.fill(); price.TABLE['a'] = 1",
    };
    removal.assert_is_caught(Import::AtTop);
    let variable = Leak {
        source: "import os",
        fill: "pass",
        leak: "os.environ['SHOP_DEBUG'] = 'on'",
        victim: "assert 'SHOP_DEBUG' not in os.environ",
        last: "price.fill(); os.environ.pop('SHOP_DEBUG', None)",
    };
    variable.assert_is_caught(Import::AtTop);
}

#[test]
fn a_new_key_or_value_in_a_table_of_a_library_is_caught() {
    let key = Leak {
        source: "import mimetypes",
        fill: "mimetypes.suffix_map['.a'] = '.txt'",
        leak: "mimetypes.suffix_map['.debug'] = '.txt'",
        victim: "assert '.debug' not in mimetypes.suffix_map",
        last: "pass",
    };
    key.assert_is_caught(Import::AtTop);
    let value = Leak {
        leak: "mimetypes.suffix_map['.a'] = '.png'",
        victim: "assert mimetypes.suffix_map.get('.a') != '.png'",
        ..key
    };
    value.assert_is_caught(Import::AtTop);
}

#[test]
fn a_leak_into_a_library_that_loads_during_a_test_is_caught() {
    let value = Leak {
        source: "",
        fill: "import colorsys",
        leak: "colorsys.ONE_THIRD = 0",
        victim: "import colorsys; assert colorsys.ONE_THIRD",
        last: "pass",
    };
    value.assert_is_caught(Import::AtTop);
    let attribute_of_class = Leak {
        source: "import wsgiref.handlers",
        fill: "pass",
        leak: "wsgiref.handlers.BaseHandler.error_headers.clear()",
        victim: "import wsgiref.handlers as it; assert it.BaseHandler.error_headers",
        last: "pass",
    };
    attribute_of_class.assert_is_caught(Import::InEachTest);
}

#[test]
fn a_new_key_among_very_many_usual_ones_is_caught() {
    let large = Leak {
        fill: "TABLE.update(dict.fromkeys(range(250), 'on'))",
        ..TABLE
    };
    large.assert_is_caught(Import::AtTop);
    large.assert_is_caught(Import::InEachTest);
    let filled_by_another_test = Leak {
        last: "price.TABLE.update(dict.fromkeys(range(250), 'on'))",
        ..TABLE
    };
    filled_by_another_test.assert_is_caught(Import::AtTop);
}

#[test]
fn another_result_in_a_cache_with_very_many_keys_is_caught() {
    let poisoned = Leak {
        source: "import functools\n@functools.lru_cache(None)\ndef look_up(key): return [key]",
        fill: "pass",
        leak: "look_up(7).append('debug')",
        victim: "assert [price.look_up(key) for key in range(250)][7] == [7]",
        last: "pass",
    };
    let project = poisoned.recorded(Import::AtTop);
    let leaking = poisoned.source_with(poisoned.leak);
    assert_after(&project, SOURCE, &leaking, "new_failures new=test_victim");
}

#[test]
fn what_a_handler_clears_in_each_fork_is_caught() {
    let cleared = Leak {
        source: "import os\nTABLE = {}\nos.register_at_fork(after_in_child=TABLE.clear)",
        ..TABLE
    };
    cleared.assert_is_caught(Import::InEachTest);
}

#[test]
fn a_new_test_that_fills_a_cache_brings_in_only_the_readers_that_never_had_its_key() {
    let source = "CACHE = {}\ndef look_up(key): return CACHE.setdefault(key, key)\n";
    let test = |name: &str, key: &str| format!("def test_{name}(): look_up('{key}')\n");
    let import = "from shop.price import look_up\n";
    let earlier = [import, &test("early", "a")].concat();
    let later = [
        import,
        &test("between", "b"),
        "def test_no_reader(): pass\n",
        &test("setter", "c"),
        &test("after", "d"),
    ]
    .concat();
    let project = shop(&[
        (SOURCE, source),
        (TEST, &earlier),
        ("tests/test_z.py", &later),
    ]);
    record(&project, &[]);

    let run = assert_after(
        &project,
        TEST,
        &(earlier + &test("new", "c")),
        "no_new_failures",
    );
    // These are `test_new`, `test_between` and `test_setter`.
    assert_eq!(run.json()["tests_run"], 3, "{}", run.transcript());
}

#[test]
fn what_a_shared_fixture_sets_is_there_from_its_first_user_to_the_end_of_its_file() {
    let source = "MODES = {}\ndef start(): MODES['on'] = 1\ndef stop(): MODES.clear(); MODES['done'] = 1\n\
                  def total(): return 1\n";
    let tests = "import pytest\nfrom shop import price\n\
                 @pytest.fixture(scope='module')\ndef started():\n    price.start()\n    yield\n    price.stop()\n\
                 def test_user(started): assert price.total()\n\
                 def test_victim(): assert 'debug' not in price.MODES\n";
    let project = shop(&[(SOURCE, source), (TEST, tests)]);
    record(&project, &[]);

    let harmless = source.replace("return 1", "return 2");
    let run = assert_after(&project, SOURCE, &harmless, "no_new_failures");
    assert_eq!(run.json()["tests_run"], 1, "{}", run.transcript());
    let leaking = source.replace("return 1", "return MODES.setdefault('debug', 1)");
    assert_after(&project, SOURCE, &leaking, "new_failures new=test_victim");
}

#[test]
fn what_a_test_no_longer_clears_away_is_caught() {
    let source =
        "PLUGINS = {}\ndef add(): PLUGINS['a'] = 'on'\ndef remove(): return PLUGINS.pop('a')\n";
    let tests = "from shop import price\ndef test_add(): price.add()\n\
                 def test_remove(): assert price.remove()\n\
                 def test_victim(): assert not price.PLUGINS\n";
    let project = shop(&[(SOURCE, source), (TEST, tests)]);
    record(&project, &[]);
    assert_after(
        &project,
        SOURCE,
        &source.replace(".pop(", ".get("),
        "new_failures new=test_victim",
    );
}

#[test]
fn a_leak_that_was_mended_is_caught_when_it_comes_back() {
    let leaking = "TABLE = {}\ndef fill(): TABLE['debug'] = 'on'\n";
    let tests = "from shop import price\ndef test_first(): price.fill()\ndef test_other(): pass\n";
    let project = shop(&[(SOURCE, leaking), (TEST, tests)]);
    record(&project, &[]);

    project.write(SOURCE, "TABLE = {}\ndef fill(): pass\n");
    project.write(
        TEST,
        format!("{tests}def test_victim(): assert not price.TABLE\n"),
    );
    project.commit();
    record(&project, &[]);
    assert_after(&project, SOURCE, leaking, "new_failures new=test_victim");
}

#[test]
fn a_leak_is_not_hidden_by_an_earlier_test_that_sets_the_same() {
    let source = "MODE = {'debug': False}\ndef work(): pass\n";
    let tests = "from shop import price\n\
                 def test_sets(): price.work(); price.MODE['debug'] = True\n\
                 def test_clears(): price.MODE['debug'] = False\n\
                 def test_leaks(): price.work()\n\
                 def test_victim(): assert not price.MODE['debug']\n";
    let project = shop(&[(SOURCE, source), (TEST, tests)]);
    record(&project, &[]);
    let leaking = source.replace("pass", "MODE['debug'] = True");
    assert_after(&project, SOURCE, &leaking, "new_failures new=test_victim");
}

#[test]
fn numbered_names_that_tests_generate_bring_in_no_test() {
    let source = "import itertools\nNUMBERS = itertools.count()\n\
                  def generate(): globals()[f'made_{next(NUMBERS)}'] = len\n\
                  def rare(): return 1\n";
    // With this many tests, they are repeated in reverse and not each alone.
    let mut tests = String::from("from shop import price\n");
    for number in 0..240 {
        let more = if number == 20 { "; price.rare()" } else { "" };
        tests += &format!("def test_{number}(): price.generate(){more}\n");
    }
    let project = shop(&[(SOURCE, source), (TEST, &tests)]);
    record(&project, &[]);
    let run = assert_after(
        &project,
        SOURCE,
        &source.replace("return 1", "return 2"),
        "no_new_failures",
    );
    assert_eq!(run.json()["tests_run"], 1, "{}", run.transcript());
}
