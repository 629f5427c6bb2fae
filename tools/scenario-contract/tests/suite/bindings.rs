//! Each runner's own rules for what a step binds to.

use gw_testkit::Sandbox;

use crate::{check, findings};

/// Returns the findings for `steps`, which start on line 3. Those about unused definitions, and about a
/// feature that no test binds, are left out.
fn bind(file: &str, source: &str, steps: &[&str]) -> Vec<String> {
    let project = Sandbox::default();
    project.write(
        "features/a.feature",
        format!("Feature: f\nScenario: s\n{}\n", steps.join("\n")),
    );
    project.write(format!("steps/{file}"), source);
    findings(&check(&project))
        .into_iter()
        .filter(|finding| {
            !finding.contains("UNUSED_DEFINITION") && !finding.contains("UNBOUND_SCENARIO")
        })
        .collect()
}

#[track_caller]
fn only_the_first_is_unbound(file: &str, source: &str, steps: &[&str]) {
    assert_eq!(bind(file, source, steps), ["error UNBOUND_STEP 3"]);
}

#[test]
fn rust() {
    let source = r##"
        /* /* nested */ #[given("hidden")] */
        #[derive(Parameter)] #[param(regex = "red|blue")] struct MyColor(String);
        #[cucumber::given(expr = "a {mycolor} cart")] #[when(regex = r#"pay "\d+""#)]
        fn a<'a>(world: &'a mut Shop) {}
        #[given("a red cart")] fn b(world: &mut Depot) {}
        #[then("{int} left")] fn c(world: &mut Shop) {}
    "##;
    only_the_first_is_unbound(
        "a.rs",
        source,
        &[
            "Given hidden",
            "And a red cart",
            "When I pay \"3\" now",
            "Then {int} left",
        ],
    );
}

#[test]
fn java() {
    let source = r#"
        import io.cucumber.java.fr.Soit;
        class Steps {
            static final String CART = "a " + "cart";
            String text = "@Given(\"hidden\")"; // @Given("hidden")
            @ParameterType("red|blue") public Color color(String name) {}
            @io.cucumber.java.en.Given(value = CART + " that is {color}") void a() {}
            @When("^I pay (?!never)(\\w+)$") @Soit("il reste {long} article(s)") void b() {}
        }"#;
    only_the_first_is_unbound(
        "A.java",
        source,
        &[
            "Given hidden",
            "Then a cart that is red",
            "* I pay now",
            "* il reste 2 articles",
        ],
    );
}

#[test]
fn kotlin() {
    let source = r#"
        class Steps : En { init {
            Given("""^I pay (\d+)""") { n: Int -> }; Then("it costs \${int}") { }
        } }"#;
    only_the_first_is_unbound(
        "A.kt",
        source,
        &["Given I pay 3 twice", "Given I pay 3", "Then it costs $4"],
    );
}

#[test]
fn typescript() {
    let source = r#"
        import { Given as G, Then, defineParameterType } from "@cucumber/cucumber";
        const half = total / 2, note = `Then("hidden", f)`;
        defineParameterType({ name: "color", regexp: [/red/, "blue"] });
        G("a {color} cart/basket", { timeout: 5 }, async function (this: World, color) {});
        Then(/PAY [/]/i, () => {});
    "#;
    only_the_first_is_unbound(
        "a.ts",
        source,
        &["Given hidden", "When a blue basket", "And I pay / now"],
    );
}

#[test]
fn behave() {
    let source = r#"
import parse
from behave import *
@parse.with_pattern(r"red|blue")
def color(text): ...
register_type(Color=color)
@given(u"a {shade:Color} " "cart")
def a(context, shade): """@given("a green cart")"""
use_step_matcher("re")
@step(r"I pay (?P<n>\d+)")
def b(context): ...
"#;
    only_the_first_is_unbound(
        "a.py",
        source,
        &["Given a green cart", "And a red cart", "When I pay 3"],
    );
}

#[test]
fn behave_takes_the_narrower_definition_only_if_it_comes_first() {
    let define = |patterns: [&str; 2]| {
        patterns
            .map(|pattern| format!("@given('{pattern}')\ndef a(context): ...\n"))
            .concat()
    };
    assert_eq!(
        bind("a.py", &define(["a cart", "a {thing}"]), &["Given a cart"]),
        [""; 0]
    );
    assert_eq!(
        bind("a.py", &define(["a {thing}", "a cart"]), &["Given a cart"]),
        ["error AMBIGUOUS_STEP 3"]
    );
}

#[test]
fn pytest_bdd() {
    let source = r#"
from pytest_bdd import given, when, then, parsers as p
amount = r"(?P<n>\d+)"
@given("a {thing}")
@when(p.re(rf"I pay {amount}\.\d{{2}}"))
@then(p.parse("IT HOLDS {n:d} items"))
def a(): ...
"#;
    only_the_first_is_unbound(
        "a.py",
        source,
        &["Given a cart", "When I pay 3.50", "Then it holds 2 items"],
    );
}

#[test]
fn pytest_bdd_settles_a_tie_itself_and_may_hide_a_type() {
    let source = |second: &str| {
        format!(
            "import pytest_bdd\n@given(parse('a {{x}}'))\n@given(parse({second}))\ndef a(): ...\n"
        )
    };
    for (second, want) in [
        ("'{y} cart'", "warning AMBIGUOUS_STEP 3"),
        ("'a {x}'", "warning AMBIGUOUS_STEP 3"),
        ("'a {x:Thing}', TYPES", "info UNSUPPORTED_EXPRESSION 3"),
    ] {
        assert_eq!(bind("a.py", &source(second), &["Given a cart"]), [want]);
    }
}

#[test]
fn a_regex_that_would_backtrack_for_ever_is_reported() {
    let step = format!("Given {}c", "a".repeat(60));
    assert_eq!(
        bind("a.js", r"Given(/^(a|aa)+\1b/, () => {})", &[&step]),
        ["error UNSUPPORTED_EXPRESSION 1"]
    );
}
