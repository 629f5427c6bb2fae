//! Reads definitions for cucumber-js, in JavaScript or TypeScript: calls such as
//! `Given("a cart", () => {})`, and `defineParameterType`.

use super::arguments::Arguments;
use super::definition::{Anchoring, Definition, Parameters, Syntax};
use super::glue::Glue;
use super::source::{Source, known_start};
use super::token::{Token, word_at, word_before};
use crate::runner::Runner;

const STEP_FUNCTIONS: [&str; 4] = ["Given", "When", "Then", "defineStep"];

pub(super) fn read(source: &Source<'_>, glue: &mut Glue) {
    let tokens = source.tokens;
    let step_functions = step_function_names(tokens);
    for (at, token) in tokens.iter().enumerate() {
        let is_call = word_at(tokens, at + 1) == "(" && word_before(tokens, at, 1) != "function";
        if !is_call {
            continue;
        }
        if token.word() == "defineParameterType" {
            // The one argument is an object, whose `{` follows the `(`.
            match Arguments::at(tokens, at + 2) {
                Some(fields) => add_parameter_type(source, at, &fields, glue),
                None => glue.has_unread_types = true,
            }
        } else if step_functions.contains(&token.word())
            && let Some(definition) = definition(source, at)
        {
            glue.definitions.push(definition);
        }
    }
}

/// Returns the usual names and any that the file gives them, as in `import { Given as G }` or
/// `const { Given: G } = require(..)`.
fn step_function_names<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    let mut names = Vec::from(STEP_FUNCTIONS);
    for [original, separator, alias] in tokens.array_windows() {
        if STEP_FUNCTIONS.contains(&original.word())
            && matches!(separator.word(), "as" | ":")
            && alias.word().starts_with(char::is_alphabetic)
        {
            names.push(alias.word());
        }
    }
    names
}

/// Reads the call at `at`. It defines a step only if something follows the pattern.
fn definition(source: &Source<'_>, at: usize) -> Option<Definition> {
    let arguments = Arguments::at(source.tokens, at + 1)?;
    let [pattern, .., function] = arguments.items[..] else {
        return None;
    };
    let syntax = if source.constants.is_regex(pattern) {
        Syntax::Regex(Anchoring::Anywhere)
    } else {
        Syntax::Expression
    };
    let text = source.constants.value(pattern);
    Some(Definition {
        known_start: known_start(pattern),
        parameters: parameters_of(function),
        ..source.definition(at, Runner::CucumberJs, syntax, text)
    })
}

/// Counts the parameters of a function that is written in place, as JavaScript's `length` does.
fn parameters_of(function: &[Token<'_>]) -> Option<Parameters> {
    let open = function
        .iter()
        .position(|token| !matches!(token.word(), "async" | "function"))?;
    let list = Arguments::at(function, open).filter(|_| word_at(function, open) == "(")?;
    let is_function = word_before(function, open, 1) == "function"
        || matches!(word_at(list.after, 0), "=" | "=>");
    // A default or a rest parameter is counted as the compiler sees fit, and a generic type can hold a comma.
    let is_unclear = |token: &Token<'_>| matches!(token.word(), "=" | "." | "..." | "<");
    if !is_function || list.items.iter().copied().flatten().any(is_unclear) {
        return None;
    }
    // TypeScript's `this` only gives a type.
    let counted = list.items.iter().filter(|item| word_at(item, 0) != "this");
    Some(Parameters::Counted(counted.count()))
}

fn add_parameter_type(source: &Source<'_>, at: usize, fields: &Arguments<'_, '_>, glue: &mut Glue) {
    let Some(name) = source.value_of(fields.named("name")) else {
        glue.has_unread_types = true;
        return;
    };
    let regex = fields
        .named("regexp")
        .and_then(|regexp| type_regex(source, regexp));
    source.add_type(at, name, regex, glue);
}

/// Evaluates a type's `regexp`, which is one pattern or a list of alternatives.
fn type_regex(source: &Source<'_>, regexp: &[Token<'_>]) -> Option<String> {
    let Some(list) = Arguments::at(regexp, 0) else {
        return source.constants.value(regexp);
    };
    let mut alternatives = Vec::new();
    for item in list.items {
        alternatives.push(source.constants.value(item)?);
    }
    Some(alternatives.join("|"))
}
