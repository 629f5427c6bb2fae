//! The value of an option reaches no map, log or output.

use crate::shop::*;

const OPTION: &str = "--database=postgres://ci:madeupword@db/shop";

#[test]
fn an_options_value_is_kept_nowhere_however_it_is_given() {
    let conftest = "import pytest\ndef pytest_addoption(parser): parser.addoption('--database')\n\
                    @pytest.fixture\ndef url(request): return request.config.option.database\n";
    let tests = "from shop.price import RATE\ndef test_rate(url):\n    print(url)\n    assert RATE == 1, url\n";
    let command = format!("--test-command=python -m pytest {OPTION} {{targets}}");
    let (name, value) = OPTION.split_once('=').unwrap();
    for (variable, flags) in [
        (OPTION, &[][..]),
        ("", &["--", name, value]),
        ("", &[&command]),
    ] {
        let mut project = shop(&[("conftest.py", conftest), (TEST, tests)]);
        project.set("PYTEST_ADDOPTS", variable);
        let mut seen = record(&project, flags).transcript();
        project.write(SOURCE, BREAK);
        let red = run(&project, flags);
        assert_eq!(red.json()["scope_source"], "recorded");
        seen += &red.says("test_rate").transcript();
        project.set("PYTEST_ADDOPTS", "");
        seen += &project
            .run("review-gate", &["scope"])
            .says("`--database`")
            .transcript();
        seen += &project
            .shell("cat .git/gatewright/*.jsonl; tr -cd '[:print:]' < .git/gatewright/test-map");
        assert!(!seen.contains("madeupword"), "{seen}");
    }
}

#[test]
fn record_replaces_nothing_but_a_map() {
    let project = shop(&[]);
    project
        .run("review-gate", &["record", "--map", SOURCE])
        .exits(2)
        .says("is no test map");
    assert_eq!(project.read(SOURCE), "RATE = 1\n");
    for start in ["", "gatewright te", "gatewright test map 1\ndamaged"] {
        project.write("../map", start);
        record(&project, &["--map=../map"]);
    }
}
