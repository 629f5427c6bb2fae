//! What `list` makes of Gherkin.

use gw_testkit::{Run, Sandbox};
use serde_json::json;

use crate::findings;

fn list(text: &str, tags: &str) -> Run {
    let project = Sandbox::default();
    project.write("a.feature", text);
    project.run(
        "scenario-contract",
        &["list", "--features=a.feature", "--json", "--tags", tags],
    )
}

const SHOP: &str = r#"# language: fr
@a
Fonctionnalité: Boutique
  Contexte:
    Soit un panier
  Règle: Prix
    Contexte:
      Etant donné qu'il pleut
    Plan du scénario: Payer <n>
      Quand je paie <n> <autre>
        ```
        Scénario: du texte
        ```
      @b
      Exemples:
        | n    |
        | 1\|2 |
      Exemples:
        | n |
        | 3 |
"#;

#[test]
fn outlines_expand_with_backgrounds_and_inherited_tags_however_the_file_is_saved() {
    let want = json!([{
        "file": "a.feature", "line": 17, "name": "Payer 1|2", "tags": ["@a", "@b"],
        "steps": ["un panier", "il pleut", "je paie 1|2 <autre>"],
    }]);
    for text in [
        SHOP.into(),
        format!("\u{feff}{}", SHOP.replace('\n', "\r\n")),
        SHOP.replace("  ", "\u{a0}\u{a0}"),
    ] {
        assert_eq!(
            list(&text, "@a and not (not @b)").exits(0).json()["scenarios"],
            want
        );
    }
}

#[test]
fn every_error_has_its_line() {
    let text = r#"text
Feature: f
Scenario: s
Given a
| 1 |
| 1 | 2 |
@a b
Wehn c
Then d
"""
open
"#;
    assert_eq!(
        findings(list(text, "").exits(1)),
        [1, 6, 7, 8, 10].map(|line| format!("error PARSE_ERROR {line}"))
    );
}

#[test]
fn expansion_is_bounded() {
    let text = format!(
        "Feature: f\nScenario Outline: s\n{}Examples:\n| n |\n{}",
        "* x\n".repeat(2000),
        "| 1 |\n".repeat(2000)
    );
    list(&text, "").exits(1).says("expand to over 64 MiB");
}

#[test]
fn a_malformed_tag_expression_is_refused() {
    list(SHOP, "@a and").exits(2).says("fix the tag expression");
    list(SHOP, &"(".repeat(10_000)).exits(2);
}
