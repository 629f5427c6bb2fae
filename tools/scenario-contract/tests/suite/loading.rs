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
    found.retain(|finding| finding.starts_with("error"));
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
        ("import { empty } from './helpers';", "error MISSING_NAME 1"),
        ("import { fill } from './gone';", "error MISSING_NAME 1"),
        ("const limit: number = ;", "error STEP_FILE_UNREADABLE 1"),
        (coins, ""),
        (&coins.repeat(2), "error DUPLICATE_PARAMETER_TYPE 1"),
    ] {
        let steps = format!(
            "{first_line}\nimport {{ Given, defineParameterType }} from '@cucumber/cucumber';\nGiven('a cart', () => {{}});\n"
        );
        let helper = ("features/helpers.ts", "export function fill() {}\n");
        let found = errors(&[FEATURE, helper, ("features/a.ts", &steps)]);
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
