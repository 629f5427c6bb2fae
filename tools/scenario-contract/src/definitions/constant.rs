//! The value of an expression that is only strings, named constants and `+`.

use std::cell::Cell;
use std::collections::HashMap;

use super::lexer::{Kind, Token, word_at};

const MAX_LOOKUPS: usize = 200;
const MAX_TOKENS: usize = 200;

pub(super) struct Constants<'a> {
    /// A name that is given two different values has none.
    by_name: HashMap<&'a str, Option<&'a [Token<'a>]>>,
    outer: Option<&'a Constants<'a>>,
}

impl<'a> Constants<'a> {
    pub fn of(files: impl IntoIterator<Item = &'a [Token<'a>]>, outer: Option<&'a Self>) -> Self {
        let mut by_name = HashMap::new();
        for tokens in files {
            for at in (1..tokens.len()).filter(|&at| tokens[at].word() == "=") {
                let before = &tokens[at.saturating_sub(6)..at];
                // `NAME: Type = ...`, or a plain `NAME = ...`.
                let typed = before
                    .iter()
                    .rposition(|it| it.word() == ":")
                    .filter(|colon| {
                        before[*colon..]
                            .iter()
                            .any(|it| matches!(it.word(), "str" | "String" | "string"))
                    });
                let name = typed.map_or(at - 1, |colon| {
                    (at - before.len() + colon).saturating_sub(1)
                });
                let rest = &tokens[at + 1..tokens.len().min(at + MAX_TOKENS)];
                let continues = |index: usize| {
                    index == 0
                        || rest[index].line == rest[index - 1].line
                        || [index - 1, index]
                            .iter()
                            .any(|it| matches!(rest[*it].word(), "+" | "(" | ")"))
                };
                let value = &rest[..(0..rest.len())
                    .take_while(|&index| rest[index].word() != ";" && continues(index))
                    .count()];
                if !matches!(word_at(tokens, name.wrapping_sub(1)), "(" | "," | ".") {
                    let is_same = |known: &&[Token<'_>]| {
                        known
                            .iter()
                            .map(|it| &it.kind)
                            .eq(value.iter().map(|it| &it.kind))
                    };
                    by_name
                        .entry(tokens[name].word())
                        .and_modify(|known: &mut Option<_>| *known = known.filter(is_same))
                        .or_insert(Some(value));
                }
            }
        }
        Self { by_name, outer }
    }

    /// A regex literal counts as its source.
    pub fn value(&self, expression: &[Token<'_>]) -> Option<String> {
        self.evaluate(expression, &Cell::new(MAX_LOOKUPS))
    }

    pub fn is_regex(&self, expression: &[Token<'_>]) -> bool {
        let direct = |tokens: &[Token<'_>]| {
            tokens
                .iter()
                .any(|it| matches!(it.kind, Kind::Regex(_)) || it.word() == "RegExp")
        };
        direct(expression)
            || expression
                .last()
                .and_then(|name| self.find(name.word()))
                .is_some_and(|(_, value)| direct(value))
    }

    fn find(&self, name: &str) -> Option<(&Self, &'a [Token<'a>])> {
        self.by_name
            .get(name)
            .map_or_else(|| self.outer?.find(name), |value| Some((self, (*value)?)))
    }

    fn evaluate(&self, expression: &[Token<'_>], lookups: &Cell<usize>) -> Option<String> {
        let mut value = None::<String>;
        for (at, token) in expression.iter().enumerate() {
            let part = match &token.kind {
                Kind::Text(text) => text.clone()?,
                Kind::Regex(source) => source.clone(),
                Kind::Word("+" | "(" | ")" | "." | "new" | "RegExp") => continue,
                // The class or module before a constant's name.
                Kind::Word(_)
                    if word_at(expression, at + 1) == "." && word_at(expression, at + 3) != "(" =>
                {
                    continue;
                }
                Kind::Word(name) => {
                    lookups.set(lookups.get().checked_sub(1)?);
                    let (scope, tokens) = self
                        .find(name)
                        .filter(|_| word_at(expression, at + 1) != "(")?;
                    scope.evaluate(tokens, lookups)?
                }
            };
            *value.get_or_insert_default() += &part;
        }
        value
    }
}
