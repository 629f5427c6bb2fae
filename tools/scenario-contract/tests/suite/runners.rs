//! What each runner loads, skips and refuses, beyond what the comparison with the real ones plays.

use gw_testkit::{Run, Sandbox};

use crate::findings;

const FEATURE: &str = "Feature: f\n  Scenario: s\n    Given a cart\n";
const WITH_DRAFT: &str =
    "Feature: f\nScenario: s\nGiven a cart\n@wip\nScenario: t\nGiven a basket\n";
const BEHAVE: &str = "@given('a cart')\ndef cart(context): ...\n";
const PYTEST: &str = "from pytest_bdd import *\n@given('a cart')\ndef cart(): ...\n";

fn run(files: &[(&str, &str)], args: &[&str]) -> Run {
    let project = Sandbox::repository();
    for (path, text) in files {
        project.write(path, text);
    }
    project.run("scenario-contract", args)
}

/// Checks with no flag, after writing `files` over a sound suite.
fn check_over(sound: [(&str, &str); 2], files: &[(&str, &str)]) -> Vec<String> {
    let mut found = findings(&run(&[&sound, files].concat(), &["check", "--json"]));
    found.retain(|finding| !finding.contains("UNUSED_DEFINITION"));
    found
}

fn behave(files: &[(&str, &str)]) -> Vec<String> {
    check_over(
        [
            ("features/a.feature", FEATURE),
            ("features/steps/a.py", BEHAVE),
        ],
        files,
    )
}

fn pytest_bdd(test_module: &str, files: &[(&str, &str)]) -> Vec<String> {
    let test_module = format!("{PYTEST}{test_module}\n");
    check_over(
        [
            ("tests/a.feature", FEATURE),
            ("tests/test_a.py", &test_module),
        ],
        files,
    )
}

#[test]
fn each_runners_own_layout_needs_no_flag() {
    let javascript = "Given('a cart', () => {})";
    for (feature, steps, source, other) in [
        (
            "tests/features/a.feature",
            "tests/features/steps/a.py",
            BEHAVE,
            ("x", ""),
        ),
        (
            "spec/a.feature",
            "spec/qa_steps/a.py",
            BEHAVE,
            ("tox.ini", "[behave]\npaths = spec\nstage = qa"),
        ),
        (
            "features/a.feature",
            "features/support/a.js",
            javascript,
            ("x", ""),
        ),
        (
            "e2e/a.feature",
            "glue/a.ts",
            javascript,
            (
                "cucumber.js",
                "exports.default = {paths: ['e2e/**/*.feature'], import: ['glue/*.ts']}",
            ),
        ),
        (
            "src/test/resources/a.feature",
            "src/test/java/A.java",
            "@Given(\"a cart\") void a() {}",
            ("x", ""),
        ),
        (
            "tests/features/a.feature",
            "tests/a.rs",
            "#[given(\"a cart\")] fn a() { q.param(\"k\", 1) }",
            ("Cargo.toml", ""),
        ),
    ] {
        let answer = run(
            &[(feature, FEATURE), (steps, source), other],
            &["check", "--json"],
        )
        .exits(0)
        .json();
        assert_eq!(
            [&answer["scenarios"], &answer["definitions"]],
            [1, 1],
            "{steps}"
        );
    }
    run(&[("a.feature", FEATURE)], &["check"])
        .exits(2)
        .says("--features DIR");
    let two_suites = [
        ("features/a.feature", FEATURE),
        ("features/steps/a.py", BEHAVE),
        ("b/b.feature", FEATURE),
    ];
    run(&two_suites, &["check"])
        .exits(0)
        .says("leaves out 1 feature file");
}

#[test]
fn a_bare_wip_is_the_teams_own_tag_until_the_vocabulary_is_adopted() {
    let draft = ("features/a.feature", WITH_DRAFT);
    assert_eq!(behave(&[draft]), ["error UNBOUND_STEP 6"]);
    assert_eq!(
        behave(&[draft, ("Makefile", "accept:\n\tbehave --tags=-wip\n")]),
        ["warning UNBOUND_STEP 6"]
    );
    let adopted = [
        "error WIP_MISSING_OWNER 5",
        "error WIP_MISSING_SINCE 5",
        "info UNBOUND_STEP 6",
    ];
    assert_eq!(
        behave(&[draft, (".gatewright.yml", "scenario-contract:\n")]),
        adopted
    );
    assert_eq!(
        behave(&[draft, ("features/b.feature", &format!("@qa:A\n{FEATURE}"))]),
        adopted
    );
}

#[test]
fn what_the_source_does_not_settle_is_a_warning() {
    let basket = (
        "features/a.feature",
        "Feature: f\nScenario: s\nGiven a cart\n@windows\nScenario: t\nGiven a red basket\n",
    );
    for (path, source, want) in [
        (
            "features/steps/b.py",
            "import requests",
            "error UNBOUND_STEP 6",
        ),
        (
            "features/steps/b.py",
            "from shop_steps import *",
            "warning UNBOUND_STEP 6",
        ),
        (
            "features/steps/b.py",
            "@given(f'a red {thing()}')\ndef b(c): ...",
            "warning UNBOUND_STEP 6",
        ),
        (
            "features/steps/b.py",
            "@given('a blue ' + thing())\ndef b(c): ...",
            "error UNBOUND_STEP 6",
        ),
        (
            "features/environment.py",
            "def before_scenario(c, s):\n  if 'windows' in s.tags and LINUX:\n    s.skip()",
            "warning UNBOUND_STEP 6",
        ),
    ] {
        assert_eq!(
            behave(&[basket, (path, source)]).last().unwrap(),
            want,
            "{source}"
        );
    }
}

#[test]
fn behave_loads_subfolders_only_when_something_asks_for_them() {
    let module = format!("from behave import given\n{BEHAVE}");
    let moved = [
        ("features/steps/a.py", ""),
        ("features/steps/shop/a.py", module.as_str()),
    ];
    assert_eq!(behave(&moved), ["error UNBOUND_STEP 3"]);
    for asks in [
        ("behave.ini", "[behave]\nuse_nested_step_modules = true"),
        (
            "features/steps/__init__.py",
            "import importlib, pkgutil\nfor _, name, _ in pkgutil.walk_packages(): importlib.import_module(name)",
        ),
        ("features/environment.py", "import steps.shop.a"),
    ] {
        assert_eq!(behave(&[moved[0], moved[1], asks]), [""; 0], "{asks:?}");
    }
}

#[test]
fn behave_takes_its_language_from_its_config() {
    let french = (
        "features/a.feature",
        "Fonctionnalité: f\nScénario: s\nSoit a cart\n",
    );
    assert_eq!(
        behave(&[french, ("pyproject.toml", "[tool.behave]\nlang = 'fr'")]),
        [""; 0]
    );
}

#[test]
fn pytest_bdd_runs_only_what_is_bound_and_named_once() {
    let with_two = |second: &str| format!("{FEATURE}Scenario: {second}\nGiven a cart\n");
    let all = "scenarios('a.feature')";
    assert_eq!(pytest_bdd(all, &[]), [""; 0]);
    assert_eq!(
        pytest_bdd(all, &[("tests/b.feature", FEATURE)]),
        ["error UNBOUND_SCENARIO 1"]
    );
    assert_eq!(
        pytest_bdd(all, &[("tests/a.feature", &with_two("s"))]),
        ["error DUPLICATE_SCENARIO 2"]
    );
    let one = "@scenario('a.feature', 's')\ndef test_s(): ...";
    assert_eq!(
        pytest_bdd(one, &[("tests/a.feature", &with_two("t"))]),
        ["error UNBOUND_SCENARIO 4"]
    );
    assert_eq!(
        pytest_bdd("scenarios(*sorted([]))", &[]),
        ["warning BROKEN_BINDING 4"]
    );
    let skipped = format!("@skip\n{FEATURE}");
    assert_eq!(
        pytest_bdd(all, &[("tests/a.feature", &skipped)]),
        ["error NO_GATING_SCENARIOS 1"]
    );
}

#[test]
fn a_placeholder_needs_a_column_unless_it_is_markup() {
    for (step, header, want) in [
        ("<pasword>", "password", Some("error")),
        ("<password> <pasword>", "password", Some("error")),
        ("<secret>", "password", Some("error")),
        ("<password> <Ctrl-a>", "password", Some("warning")),
        ("<b><password></b><br>", "password | note", None),
        ("<row.id> <ann@example.org>", "password", None),
    ] {
        let feature = format!(
            "Feature: f\nScenario Outline: s\nGiven a {step}\nExamples:\n| {header} |\n| {header} |\n"
        );
        let found = behave(&[
            ("features/a.feature", &feature),
            (
                "features/steps/a.py",
                &BEHAVE
                    .replace("cart'", "{}'")
                    .replace("context", "context, *values"),
            ),
        ]);
        let want = want.map(|severity| format!("{severity} UNKNOWN_PLACEHOLDER 3"));
        assert_eq!(found, Vec::from_iter(want), "{step}");
    }
}

#[test]
fn cucumber_jvm_refuses_a_duplicate_that_no_step_uses() {
    let steps =
        "@Given(\"a cart\") void a() {}\n@When(\"x\") void b() {}\n@Then(\"x\") void c() {}";
    let suite = [
        ("src/test/resources/a.feature", FEATURE),
        ("src/test/java/A.java", steps),
    ];
    assert_eq!(check_over(suite, &[]), ["error AMBIGUOUS_STEP 3"]);
}

#[test]
fn a_tag_without_its_sign_gets_a_hint() {
    run(
        &[("a.feature", FEATURE)],
        &["list", "--features=.", "--tags=smoke"],
    )
    .exits(0)
    .says("write `@smoke`");
}

#[test]
fn a_binding_that_makes_no_test_is_an_error() {
    let named = "@scenario('a.feature', 's')\ndef test_s(): ...\n";
    for lost in [
        &format!("{named}{named}"),
        &named[1..],
        "def test_all():\n    scenarios('a.feature')",
    ] {
        let found = pytest_bdd(lost, &[]);
        assert!(
            found
                .iter()
                .any(|finding| finding.starts_with("error BROKEN_BINDING")),
            "{lost}: {found:?}"
        );
    }
    let ignored = ("pytest.ini", "[pytest]\naddopts = --ignore=tests");
    assert_eq!(
        pytest_bdd(named, &[ignored]),
        [
            "warning NO_GATING_SCENARIOS 1",
            "warning UNBOUND_SCENARIO 1"
        ]
    );
}

#[test]
fn behave_code_that_decides_at_run_time_causes_no_error() {
    let basket = (
        "features/a.feature",
        "Feature: f\nScenario: s\nGiven a cart\nScenario: Later\nGiven a basket\n",
    );
    let library = (
        "lib/x/common.py",
        "from behave import given\n@given('a basket')\ndef b(c): ...",
    );
    for file in [
        (
            "features/steps/b.py",
            "def thing(name):\n    return given('a ' + name)",
        ),
        (
            "features/steps/b.py",
            "import sys\nsys.path.insert(0, 'lib/x')\nimport common",
        ),
        (
            "features/environment.py",
            "def before_scenario(c, s):\n  if 'Later' in s.name:\n    s.skip()",
        ),
        ("behave.ini", "[behave]\nname = s"),
    ] {
        let found = behave(&[basket, library, file]);
        assert!(
            !found.iter().any(|finding| finding.starts_with("error")),
            "{file:?}: {found:?}"
        );
    }
    assert_eq!(
        behave(&[("features/steps/b.py", "from .a import cart")]),
        ["error STEP_FILE_UNREADABLE 1"]
    );
}
