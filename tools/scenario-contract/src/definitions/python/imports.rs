//! What a Python file's imports say about the names in it.

use std::collections::HashMap;

use crate::definitions::definition::Runner;
use crate::definitions::token::{Token, has_word};

pub(super) struct Imports<'a> {
    /// The runner whose package the file mentions.
    pub runner: Option<Runner>,
    /// Whether `given` in this file is Hypothesis's decorator, which defines no step.
    pub given_is_hypothesis: bool,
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
        Self {
            runner,
            given_is_hypothesis: runner.is_none() && has_word(tokens, "hypothesis"),
            originals,
        }
    }

    /// Returns what `name` was called before it was imported.
    pub fn original(&self, name: &'a str) -> &'a str {
        self.originals.get(name).copied().unwrap_or(name)
    }
}
