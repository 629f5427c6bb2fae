//! Definitions for cucumber-js, in JavaScript or TypeScript.

use super::lexer::{Token, arguments, named, word_at};
use super::{Glue, Runner, Source, Syntax};

const DEFINERS: [&str; 4] = ["Given", "When", "Then", "defineStep"];

pub(super) fn read(source: &Source<'_>, glue: &mut Glue) {
    let tokens = source.tokens;
    // `import { Given as G }`, or `const { Given: G } = require(..)`.
    let renamed = tokens
        .windows(3)
        .filter(|it| DEFINERS.contains(&it[0].word()) && matches!(it[1].word(), "as" | ":"));
    let names: Vec<&str> = renamed
        .map(|it| it[2].word())
        .filter(|name| name.starts_with(char::is_alphabetic))
        .chain(DEFINERS)
        .collect();
    for (at, token) in tokens.iter().enumerate().filter(|(at, _)| {
        word_at(tokens, at + 1) == "(" && word_at(tokens, at.wrapping_sub(1)) != "function"
    }) {
        if token.word() == "defineParameterType" {
            glue.types.extend(parameter_type(source, at + 2));
        } else if names.contains(&token.word())
            && let Some([pattern, _, ..]) = arguments(tokens, at + 1).map(|it| it.0).as_deref()
        {
            let syntax = if source.constants.is_regex(pattern) {
                Syntax::Regex {
                    start: false,
                    end: false,
                }
            } else {
                Syntax::Expression
            };
            glue.definitions.push(source.define(
                Runner::CucumberJs,
                token,
                None,
                syntax,
                source.constants.value(pattern),
            ));
        }
    }
}

fn parameter_type(source: &Source<'_>, object: usize) -> Option<(String, Option<String>)> {
    let (fields, _) = arguments(source.tokens, object)?;
    let any_of = |regexp: &[Token<'_>]| {
        let listed = arguments(regexp, 0).map_or_else(|| vec![regexp], |(items, _)| items);
        Some(
            listed
                .into_iter()
                .map(|it| source.constants.value(it))
                .collect::<Option<Vec<_>>>()?
                .join("|"),
        )
    };
    Some((
        source.constants.value(named(&fields, "name")?)?,
        named(&fields, "regexp").and_then(any_of),
    ))
}
