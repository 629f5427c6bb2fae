//! An edit that changes nothing must bring in no test, although the tests leave things to chance.

use crate::shop::*;

/// Each of the three tests runs `work`, and the first also calls the function that is edited.
/// Warnings are errors, so review-gate also watches the garbage, and must leave no mark by that.
fn assert_runs_one_test(source: &str, work: &str) {
    let source = format!("{source}\ndef rare(): return 1\n");
    let tests = format!(
        "from shop import price\n\
         def test_first(): {work}; price.rare()\n\
         def test_second(): {work}\n\
         def test_third(): {work}\n"
    );
    let settings = ("pytest.ini", "[pytest]\nfilterwarnings = error\n");
    let project = shop(&[(SOURCE, &source), (TEST, &tests), settings]);
    record(&project, &[]);
    let harmless = source.replace("return 1", "return 2");
    let run = assert_after(&project, SOURCE, &harmless, "no_new_failures");
    assert_eq!(run.json()["tests_run"], 1, "{}", run.transcript());
}

#[test]
fn a_module_that_is_named_after_an_address_brings_in_no_test() {
    let source = "import sys, types\n\
                  def load():\n    module = types.ModuleType('made')\n    sys.modules[f'_made_{id(module):x}'] = module";
    assert_runs_one_test(source, "price.load()");
}

#[test]
fn an_event_loop_that_the_recorded_tests_have_closed_too_brings_in_no_test() {
    let source = "import asyncio\ndef wait(): asyncio.run(asyncio.sleep(0))";
    assert_runs_one_test(source, "price.wait()");
}

#[test]
fn what_the_recorded_tests_leave_in_a_library_that_they_load_brings_in_no_test() {
    let source =
        "def guess():\n    import netrc, tomllib\n    netrc.GUESSED = tomllib.loads('a = 1')";
    assert_runs_one_test(source, "price.guess()");
}

#[test]
fn a_dict_that_the_tests_leave_in_the_place_of_os_environ_brings_in_no_test() {
    let source = "import os\ndef isolate(): os.environ = {'MODE': 'test'}";
    assert_runs_one_test(source, "price.isolate()");
}

#[test]
fn a_recording_widens_only_once_for_what_a_selection_alone_leaves() {
    let source = "import mimetypes\ndef use(name): mimetypes.suffix_map['.last'] = name\ndef rare(): return 1\n";
    let tests = "import mimetypes\nfrom shop import price\n\
                 def test_first(): price.use('a'); price.rare()\n\
                 def test_between(): assert mimetypes.suffix_map.get('.last') != 'debug'\n\
                 def test_last(): price.use('b')\n";
    let project = shop(&[(SOURCE, source), (TEST, tests)]);
    record(&project, &[]);
    for (body, tests_run) in [("return 2", 3), ("return 3", 1)] {
        project.write(SOURCE, source.replace("return 1", body));
        project.commit();
        let run = project.run("review-gate", &["record", "--json"]);
        assert_eq!(
            run.json()["tests_recorded"],
            tests_run,
            "{}",
            run.transcript()
        );
    }
    // Only that one value has become usual.
    let leaking = source.replace("return 1", "use('debug')");
    assert_after(&project, SOURCE, &leaking, "new_failures new=test_between");
}

#[test]
fn what_one_selection_may_leave_is_a_leak_if_another_leaves_it() {
    let source = "import logging\ndef early(): pass\ndef late(): return 1\n";
    let tests = "import logging\nfrom shop import price\n\
                 def test_early(): price.early()\n\
                 def test_reset(): logging.disable(0)\n\
                 def test_late(): price.late()\n\
                 def test_victim(): assert logging.root.isEnabledFor(40)\n";
    let project = shop(&[(SOURCE, source), (TEST, tests)]);
    record(&project, &[]);
    let cleared_later = source.replace("pass", "logging.disable(50)");
    project.write(SOURCE, &cleared_later);
    project.commit();
    record(&project, &[]);
    let leaking = cleared_later.replace("return 1", "logging.disable(50)");
    assert_after(&project, SOURCE, &leaking, "new_failures new=test_victim");
}
