//! What keeps a runner from loading its step files, and which files it loads.

use gw_testkit::Sandbox;

use crate::findings;

const FEATURE: (&str, &str) = (
    "features/a.feature",
    "Feature: f\nScenario: s\nGiven a cart\n",
);

fn errors(files: &[(&str, &str)]) -> Vec<String> {
    let project = Sandbox::default();
    for (path, text) in files {
        project.write(path, text);
    }
    let mut found = findings(&project.run("scenario-contract", &["check", "--json"]));
    // A file that does not load leaves the suite without definitions, which says nothing new.
    let is_consequence = |finding: &str| finding.contains("NO_STEP_DEFINITIONS");
    found.retain(|finding| finding.starts_with("error") && !is_consequence(finding));
    found
}

#[test]
fn a_python_step_file_must_compile_and_find_its_names() {
    for (first_line, expected) in [
        ("from helpers import fill", ""),
        ("from helpers import empty", "error MISSING_NAME 1"),
        ("from .gone import fill", "error MISSING_NAME 1"),
        ("import some_library", ""),
        ("LIMIT = limit()", "error MISSING_NAME 1"),
        ("return", "error STEP_FILE_UNREADABLE 1"),
        ("lazy import json", ""),
        ("import helpers; helpers.fill()", ""),
        ("import helpers as h; h.empty()", "error MISSING_NAME 1"),
        ("import helpers; helpers.empty = 1; helpers.empty", ""),
        ("import helpers; helpers = 1; helpers.real", ""),
        ("LIMIT = cart", "error MISSING_NAME 1"),
        (
            "if TYPE_CHECKING: import a\nfrom typing import TYPE_CHECKING",
            "error MISSING_NAME 1",
        ),
        (
            "import typing\nif typing.TYPE_CHECKING: import a\na.b",
            "error MISSING_NAME 3",
        ),
        (
            "import os; from __future__ import annotations",
            "error STEP_FILE_UNREADABLE 1",
        ),
    ] {
        let steps = format!("{first_line}\n@given('a cart')\ndef cart(context): ...\n");
        let helper = ("features/steps/helpers.py", "def fill(): ...\n");
        let found = errors(&[FEATURE, helper, ("features/steps/a.py", &steps)]);
        assert_eq!(
            found.first().map_or("", String::as_str),
            expected,
            "{first_line}"
        );
    }
}

#[test]
fn a_script_must_parse_and_find_its_imports() {
    let coins = "defineParameterType({name: 'coins', regexp: /x/});";
    for (first_line, expected) in [
        ("import { fill } from './helpers';", ""),
        (
            "import { empty } from './helpers'; empty();",
            "error MISSING_NAME 1",
        ),
        (
            "import { fill } from './gone'; fill();",
            "error MISSING_NAME 1",
        ),
        ("const limit: number = ;", "error STEP_FILE_UNREADABLE 1"),
        ("const limit = /[b-a]/;", "error STEP_FILE_UNREADABLE 1"),
        ("import { fill } from './all'; fill();", ""),
        (
            "import { empty } from './all'; empty();",
            "error MISSING_NAME 1",
        ),
        ("export { empty } from './helpers';", "error MISSING_NAME 1"),
        ("import { fill } from '@own/all'; fill();", ""),
        (
            "import { empty } from '@own/all'; empty();",
            "error MISSING_NAME 1",
        ),
        (
            "import { fill } from '@own/gone'; fill();",
            "error MISSING_NAME 1",
        ),
        (
            "import { empty } from '#all'; empty();",
            "error MISSING_NAME 1",
        ),
        ("import { fill } from '@own/library'; fill();", ""),
        (coins, ""),
        (&coins.repeat(2), "error DUPLICATE_PARAMETER_TYPE 1"),
    ] {
        let steps = format!(
            "{first_line}\nimport {{ Given, defineParameterType }} from '@cucumber/cucumber';\nGiven('a cart', () => {{}});\n"
        );
        let helper = ("features/helpers.ts", "export function fill() {}\n");
        let manifest =
            r##"{"imports": {"#*": "./features/*.ts"}, "dependencies": {"@own/library": "1"}}"##;
        let found = errors(&[
            FEATURE,
            helper,
            ("features/all.ts", "export * from './helpers';"),
            ("package.json", manifest),
            (
                "tsconfig.json",
                r#"{"extends": "./config/base", /* Shared. */}"#,
            ),
            (
                "config/base.json",
                r#"{"compilerOptions": {"paths": {"@own/*": ["../features/*"]}}}"#,
            ),
            ("features/a.ts", &steps),
        ]);
        assert_eq!(
            found.first().map_or("", String::as_str),
            expected,
            "{first_line}"
        );
    }
}

#[test]
fn cucumber_jvm_loads_its_glue_from_the_main_sources_too() {
    let steps = |package: &str| {
        format!(
            "package {package};\nimport io.cucumber.java.en.Given;\nclass Steps {{ @Given(\"a cart\") void cart() {{}} }}"
        )
    };
    let suite = |glue: &str| {
        let runner = format!(
            "package run;\nimport io.cucumber.junit.*;\n@CucumberOptions(glue = {{{glue}}}) class RunTest {{}}"
        );
        errors(&[
            ("src/test/resources/a.feature", FEATURE.1),
            ("src/test/java/run/RunTest.java", &runner),
            ("src/main/java/shop/Steps.java", &steps("shop")),
            ("src/test/java/depot/Steps.java", &steps("depot")),
        ])
    };
    assert_eq!(suite("\"shop\""), [""; 0]);
    assert!(
        suite("\"shop\", \"depot\"")
            .iter()
            .any(|finding| finding.contains("AMBIGUOUS_STEP"))
    );
}

#[test]
fn a_function_must_take_what_its_step_passes() {
    let wrong = "error WRONG_PARAMETERS 1";
    for (file, steps, expected) in [
        (
            "a.py",
            "@given('a {thing}')\ndef f(context, thing, size=1): ...",
            "",
        ),
        (
            "a.py",
            "@given('a {thing}')\ndef f(context, item): ...",
            wrong,
        ),
        ("a.py", "@given('a cart')\ndef f(context, item): ...", wrong),
        ("a.py", "@given('a {}')\ndef f(context, item): ...", ""),
        (
            "a.py",
            "@given('a cart')\n@staticmethod\ndef f(context, item): ...",
            "",
        ),
        (
            "a.ts",
            "Given('a {word}', async function (this: World, thing: string) {});",
            "",
        ),
        ("a.ts", "Given('a {word}', (thing, done) => done());", ""),
        ("a.ts", "Given('a {word}', () => {});", wrong),
        ("a.ts", "Given('a {word}', (...all) => {});", ""),
        ("a.ts", "Given('a {word}', wrapped());", ""),
    ] {
        let found = errors(&[FEATURE, (&format!("features/steps/{file}"), steps)]);
        assert_eq!(found.concat(), expected, "{steps}");
    }
}

#[test]
fn a_module_is_missing_only_if_nothing_else_can_supply_it() {
    let missing = "error MISSING_NAME 1";
    for (first_line, other, expected) in [
        ("from shop.carts import fill", ("x", ""), missing),
        (
            "from shop.carts import fill",
            (".gitignore", "carts.py"),
            "",
        ),
        (
            "from helpers import fill",
            ("features/steps/tools.py", "def fill(): ..."),
            missing,
        ),
        (
            "from helpers import fill",
            ("features/steps/tools.py", "def other(): ..."),
            "",
        ),
        (
            "LIMIT = 1",
            ("behave.ini", "[behave]\npaths = gone"),
            "error NO_FEATURES 1",
        ),
    ] {
        let steps = format!("{first_line}\n@given('a cart')\ndef cart(context): ...\n");
        let found = errors(&[
            FEATURE,
            other,
            ("src/shop/__init__.py", ""),
            ("features/steps/a.py", &steps),
        ]);
        assert_eq!(found.concat(), expected, "{first_line} with {other:?}");
    }
}

#[test]
fn a_parameter_type_from_a_package_may_have_any_name() {
    let steps = "defineParameterType(Imported);\nGiven('a {thing}', (thing) => {});";
    assert_eq!(errors(&[FEATURE, ("features/a.js", steps)]), [""; 0]);
}

#[test]
fn two_runners_of_cucumber_jvm_do_not_share_their_glue() {
    let class = |package: &str| {
        format!(
            "package {package};\nimport io.cucumber.java.en.Given;\n@CucumberOptions(glue = \"{package}\")\nclass Steps {{ @Given(\"a cart\") void cart() {{}} }}"
        )
    };
    let found = errors(&[
        ("src/test/resources/a.feature", FEATURE.1),
        ("src/test/java/shop/Steps.java", &class("shop")),
        ("src/test/java/depot/Steps.java", &class("depot")),
    ]);
    assert_eq!(found, [""; 0]);
}

#[test]
fn an_annotation_needs_its_name_only_where_python_evaluates_it() {
    let steps = "@given('a cart')\ndef cart(context: Context): ...\n";
    for (first_line, python, expected) in [
        ("", "3.13", "error MISSING_NAME 3"),
        ("", "3.14.1", ""),
        ("from __future__ import annotations", "3.13", ""),
    ] {
        let steps = format!("{first_line}\n{steps}");
        let found = errors(&[
            FEATURE,
            (".python-version", python),
            ("features/steps/a.py", &steps),
        ]);
        assert_eq!(found.concat(), expected, "{first_line} on {python}");
    }
}

#[test]
fn two_profiles_of_cucumber_js_do_not_share_their_scripts() {
    let steps = "defineParameterType({name: 'coins', regexp: /x/});\nGiven('a cart', () => {});";
    let config = r#"{"default": {"require": ["api/*.js"]}, "ui": {"require": ["ui/*.js"]}}"#;
    let found = errors(&[
        FEATURE,
        ("cucumber.json", config),
        ("api/a.js", steps),
        ("ui/a.js", steps),
    ]);
    assert_eq!(found, [""; 0]);
}

#[test]
fn what_the_steps_load_from_elsewhere_must_load_too() {
    let in_python = (
        "features/steps/a.py",
        "from shop import basket\n@given('a cart')\ndef cart(context): ...",
    );
    let in_javascript = (
        "features/a.mjs",
        "import '../lib/basket';\nGiven('a cart', () => {});",
    );
    for (steps, other, expected) in [
        (in_python, ("shop/basket.py", ""), ""),
        (in_python, ("shop/cart.py", ""), "error MISSING_NAME 1"),
        (
            in_python,
            ("shop/basket.py", "def"),
            "error STEP_FILE_UNREADABLE 1",
        ),
        (in_javascript, ("lib/basket.js", ""), "error MISSING_NAME 1"),
    ] {
        assert_eq!(
            errors(&[FEATURE, ("shop/__init__.py", ""), steps, other]).concat(),
            expected,
            "{other:?}"
        );
    }
    let hook = (
        "features/environment.py",
        "def before_all(context):\n    os.getcwd()",
    );
    let found = errors(&[FEATURE, ("shop/__init__.py", "basket = 1"), in_python, hook]);
    assert_eq!(found, ["error MISSING_NAME 2"]);
}

#[test]
fn an_es_module_has_no_require() {
    for (file, first_line, expected) in [
        ("a.mjs", "const fs = require('fs');", "error MISSING_NAME 1"),
        ("a.cjs", "const fs = require('fs');", ""),
        (
            "a.mjs",
            "const here = typeof __dirname === 'string' ? __dirname : '.';",
            "",
        ),
    ] {
        let steps = format!("{first_line}\nGiven('a cart', () => {{}});");
        let found = errors(&[FEATURE, (&format!("features/{file}"), &steps)]);
        assert_eq!(found.concat(), expected, "{first_line} in {file}");
    }
}

#[test]
fn cucumber_jvm_reads_a_feature_in_the_encoding_that_it_declares() {
    let project = Sandbox::default();
    let steps =
        "import io.cucumber.java.en.Given;\nclass Steps { @Given(\"a café\") void cart() {} }";
    project.write("src/test/java/Steps.java", steps);
    for (comment, exit) in [("# Encoding: ISO-8859-1", 0), ("# Latin", 1)] {
        let feature = [
            comment.as_bytes(),
            b"\nFeature: f\nScenario: s\nGiven a caf\xe9\n",
        ];
        project.write("src/test/resources/a.feature", feature.concat());
        project.run("scenario-contract", &["check"]).exits(exit);
    }
}

#[test]
fn an_old_release_withdraws_only_the_errors_that_it_may_not_share() {
    let behave = (
        "features/steps/a.py",
        "@given('a cart')\ndef cart(context): ...",
    );
    let pytest_bdd = (
        "features/test_a.py",
        "from pytest_bdd import *\nscenarios('a.feature')\n@given(parsers.parse('a cart\\n{items}'))\ndef cart(items): ...",
    );
    for (steps, lines, old, new) in [
        (
            behave,
            "Given a cart:\n| a |",
            "behave==1.2.6",
            "behave==1.3.3",
        ),
        (
            pytest_bdd,
            "Given a cart\n  of pears",
            "pytest-bdd<8",
            "pytest-bdd>=7",
        ),
    ] {
        let fails = |lines: &str, requirement| {
            let feature = format!("Feature: f\nScenario: s\n{lines}\n");
            !errors(&[
                (FEATURE.0, &feature),
                steps,
                ("requirements.txt", requirement),
            ])
            .is_empty()
        };
        assert!(!fails(lines, old) && fails(lines, new), "{old}");
        assert!(fails("Given a basket", old), "{old}");
    }
}
