//! Reads definitions for the `cucumber` crate: attributes such as `#[given("a cart")]`, builder
//! calls such as `.given(regex, step)`, and the `#[param(..)]` of a parameter type.

use super::arguments::Arguments;
use super::definition::{Anchoring, Definition, Syntax};
use super::glue::Glue;
use super::source::{Source, step_kind};
use super::token::{Token, after_word, word_at};
use crate::runner::Runner;

/// A keyword such as `fn` is looked for within this many tokens.
const MAX_SEARCHED_TOKENS: usize = 2000;
/// The longest start of an attribute, `#[cucumber::`, has this many tokens.
const ATTRIBUTE_START_TOKENS: usize = 5;

pub(super) fn read(source: &Source<'_>, glue: &mut Glue) {
    let tokens = source.tokens;
    for (at, token) in tokens.iter().enumerate() {
        if !matches!(token.word(), "given" | "when" | "then" | "param") {
            continue;
        }
        let Some(arguments) = Arguments::at(tokens, at + 1) else {
            continue;
        };
        let before: String = tokens[at.saturating_sub(ATTRIBUTE_START_TOKENS)..at]
            .iter()
            .map(Token::word)
            .collect();
        let is_attribute = before.trim_end_matches("cucumber::").ends_with("#[");
        let is_builder = before.ends_with('.') && token.word() != "param";

        if is_attribute && token.word() == "param" {
            add_parameter_type(source, &arguments, glue);
        } else if is_attribute {
            let definition = from_attribute(source, at, &arguments);
            glue.definitions.push(definition);
        } else if is_builder && let [.., regex, _function] = arguments.items[..] {
            glue.definitions.push(from_builder(source, at, regex));
        }
    }
}

fn from_attribute(source: &Source<'_>, at: usize, arguments: &Arguments<'_, '_>) -> Definition {
    let (syntax, pattern) = if let Some(regex) = arguments.named("regex") {
        (Syntax::Regex(Anchoring::Anywhere), Some(regex))
    } else if let Some(expression) = arguments.named("expr") {
        (Syntax::Expression, Some(expression))
    } else {
        (Syntax::Literal, arguments.first())
    };
    Definition {
        kind: step_kind(source.tokens[at].word()),
        scope: world_type(arguments.after).unwrap_or_default().into(),
        ..source.definition(at, Runner::Rust, syntax, source.value_of(pattern))
    }
}

/// `regex` is an expression such as `Regex::new("a cart").unwrap()`.
fn from_builder(source: &Source<'_>, at: usize, regex: &[Token<'_>]) -> Definition {
    let text = source.value_of(argument_of_new(regex));
    Definition {
        kind: step_kind(source.tokens[at].word()),
        ..source.definition(at, Runner::Rust, Syntax::Regex(Anchoring::Anywhere), text)
    }
}

fn argument_of_new<'t, 'a>(expression: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let call = after_word(expression, &["new"], MAX_SEARCHED_TOKENS)?;
    Arguments::at(call, 0)?.first()
}

/// A parameter type with no `name` is known by the name of its struct or enum, in lower case.
fn add_parameter_type(source: &Source<'_>, arguments: &Arguments<'_, '_>, glue: &mut Glue) {
    let Some(regex) = arguments.named("regex") else {
        return;
    };
    let name = source.value_of(arguments.named("name"));
    if let Some(name) = name.or_else(|| next_type_name(arguments.after).map(str::to_lowercase)) {
        glue.types.insert(name, source.constants.value(regex));
    }
}

fn next_type_name<'a>(tokens: &[Token<'a>]) -> Option<&'a str> {
    let declaration = after_word(tokens, &["struct", "enum"], MAX_SEARCHED_TOKENS)?;
    Some(word_at(declaration, 0))
}

/// Returns the type of the next function's first parameter, without its path or generics.
fn world_type<'a>(tokens: &[Token<'a>]) -> Option<&'a str> {
    let function = after_word(tokens, &["fn"], MAX_SEARCHED_TOKENS)?;
    let open = function.iter().position(|token| token.word() == "(")?;
    let parameter = Arguments::at(function, open)?.first()?;
    parameter
        .iter()
        .map(Token::word)
        .take_while(|word| *word != "<")
        .last()
}
