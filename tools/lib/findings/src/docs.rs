//! Rules as documentation: the table of a program's page, and the answer to `--explain`.

use crate::rule::{Rule, RuleSet};

pub fn markdown_table(rules: RuleSet) -> String {
    let mut table = String::from("| Rule | Default | Fires when | Fix |\n|---|---|---|---|\n");
    for rule in rules.iter() {
        table += &format!(
            "| `{}` | {} | {} | {} |\n",
            rule.id,
            rule.severity.word(),
            rule.reason.replace('|', r"\|"),
            rule.fix.replace('|', r"\|")
        );
    }
    table
}

pub fn explanation(rule: &Rule) -> String {
    format!(
        "{} ({} by default)\n\n{}\n\nFix: {}\n",
        rule.id,
        rule.severity.word(),
        rule.reason,
        rule.fix
    )
}
