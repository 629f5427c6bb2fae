//! What a Python file's imports say about the names in it.

use std::collections::HashMap;

use crate::definitions::token::{Token, has_word, word_at};
use crate::runner::Runner;

/// These have a `given` or a `step` decorator of their own.
const FOREIGN_LIBRARIES: [&str; 4] = ["hypothesis", "allure", "allure_commons", "testit"];

pub(super) struct Imports<'a> {
    /// The runner whose package the file mentions.
    pub runner: Option<Runner>,
    /// The names such as `given` and `step` that come from another library, and define no step.
    foreign: Vec<&'a str>,
    /// The original of each name that is imported `as` another, by its new name.
    originals: HashMap<&'a str, &'a str>,
}

impl<'a> Imports<'a> {
    pub fn of(tokens: &[Token<'a>]) -> Self {
        let runner = if has_word(tokens, "pytest_bdd") {
            Some(Runner::PytestBdd)
        } else if has_word(tokens, "behave") {
            Some(Runner::Behave)
        } else {
            None
        };
        let mut originals = HashMap::new();
        for [original, keyword, alias] in tokens.array_windows() {
            if keyword.word() == "as" {
                originals.insert(alias.word(), original.word());
            }
        }
        let mut foreign = Vec::new();
        for statement in tokens.split(|token| token.word() == ";") {
            if word_at(statement, 0) == "from" && FOREIGN_LIBRARIES.contains(&word_at(statement, 1))
            {
                let names = statement.iter().map(Token::word);
                foreign.extend(
                    names.filter(|name| !originals.values().any(|original| original == name)),
                );
            }
        }
        Self {
            runner,
            foreign,
            originals,
        }
    }

    pub fn is_foreign(&self, name: &str) -> bool {
        self.foreign.contains(&name)
    }

    /// Returns what `name` was called before it was imported.
    pub fn original(&self, name: &'a str) -> &'a str {
        self.originals.get(name).copied().unwrap_or(name)
    }
}
