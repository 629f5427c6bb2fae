//! Generates a feature whose steps are `a cart`, `I pay N coins` and `it is done`.

use fastrand::Rng;

use crate::{pick, rarely};

/// The first scenario is named `One`. A plain last one keeps the suite from running nothing.
pub fn feature(random: &mut Rng) -> String {
    let mut lines = vec![rarely(
        random,
        "Feature: Shop",
        &["\u{feff}Feature: Shop", "Feature: Shop\nExamples: of use"],
    )];
    let is_outline = random.bool();
    if random.bool() {
        let step = rarely(
            random,
            "Given a cart",
            &["And a cart", "When I pay <n> coins", "* a cart"],
        );
        lines.extend(["Background:", step]);
    }
    lines.push(rarely(
        random,
        "",
        &["Rule: Paying", "@skip", "@slow", "@skip @slow"],
    ));
    let heading = if is_outline {
        "Scenario Outline: One"
    } else {
        "Scenario: One"
    };
    lines.push(rarely(
        random,
        heading,
        &["Scenario: One", "Scenario Outline: One"],
    ));
    lines.push(rarely(
        random,
        "Given a cart",
        &[
            "given a cart",
            "And a cart",
            "* a cart",
            "When a cart",
            "Given A Cart",
            "Given a basket",
        ],
    ));
    let attachments = [
        "  \"\"\"\n  text\n  \"\"\"",
        "'''\ntext\n'''",
        "```\ntext\n```",
        "  \"\"\"\ntext\n  \"\"\"",
        "| a |\n| b | c |",
        "| a | # b\n| c |",
    ];
    lines.push(rarely(random, "", &attachments));
    lines.push(if is_outline {
        "When I pay <n> coins"
    } else {
        pick(random, &["When I pay 3 coins", "When I pay 12 coins"])
    });
    lines.push(rarely(
        random,
        "Then it is done",
        &[
            "then it is done",
            "And it is done",
            "But I pay 1 coins",
            "Then it is done twice",
        ],
    ));
    if is_outline {
        let tables = [
            "",
            "Examples:\n| n |",
            "Examples:\nof coins\n| n |\n| 1 |",
            "Examples:\n| n |\n| x |",
            "Examples:\n| n |\n| 1 |\nThen it is done",
            "@skip\nExamples:\n| n |\n| x |",
        ];
        lines.push(rarely(random, "Examples:\n| n |\n| 1 |\n| 20 |", &tables));
    }
    lines.extend([
        "Scenario: Two",
        "Given a cart",
        rarely(random, "", &["@orphan"]),
    ]);
    lines.join("\n") + "\n"
}
