//! Reads definitions for cucumber-jvm, in Java or Kotlin and in any spoken language.
//!
//! A definition is an annotation such as `@Given("a cart")`, or a call with a lambda such as
//! `Given("a cart", () -> {})`. A `ParameterType` has the same two forms.

use std::collections::HashSet;

use super::arguments::Arguments;
use super::definition::{Anchoring, Definition, Syntax};
use super::glue::Glue;
use super::source::Source;
use super::token::{Token, has_word, word_at, word_before};
use crate::gherkin::Keywords;
use crate::runner::Runner;

/// A method's name is looked for within this many tokens of its annotation.
const MAX_TOKENS_TO_METHOD: usize = 200;

#[derive(Clone, Copy)]
enum Form {
    Annotation,
    Lambda,
}

pub(super) fn read(source: &Source<'_>, glue: &mut Glue) {
    let tokens = source.tokens;
    let step_names = step_names(tokens);
    // The lambdas come from the package `io.cucumber.java8`, whose English interface is `En`.
    let may_have_lambdas = has_word(tokens, "java8") || has_word(tokens, "En");
    let has_old_api = tokens
        .array_windows()
        .any(|[first, _, second]| (first.word(), second.word()) == ("cucumber", "api"));
    for (at, token) in tokens.iter().enumerate() {
        let is_type = token.word() == "ParameterType";
        if !is_type && !step_names.contains(token.word()) {
            continue;
        }
        let Some(arguments) = Arguments::at(tokens, at + 1) else {
            continue;
        };
        let form = if is_annotation(tokens, at) {
            Form::Annotation
        } else if may_have_lambdas && passes_lambda(&arguments) {
            Form::Lambda
        } else {
            continue;
        };
        if is_type {
            add_parameter_type(source, at, &arguments, form, glue);
        } else {
            glue.definitions
                .push(definition(source, at, &arguments, has_old_api));
        }
    }
}

/// Whether the name at `at` follows an `@`, perhaps with its package in between.
fn is_annotation(tokens: &[Token<'_>], at: usize) -> bool {
    let mut start = at;
    while word_before(tokens, start, 1) == "." {
        start = start.saturating_sub(2);
    }
    word_before(tokens, start, 1) == "@"
}

/// Java passes the lambda as a second argument, and Kotlin puts it after the brackets.
fn passes_lambda(arguments: &Arguments<'_, '_>) -> bool {
    arguments.items.len() > 1 || word_at(arguments.after, 0) == "{"
}

/// Evaluates the argument named `value`, or else the first.
fn main_argument(source: &Source<'_>, arguments: &Arguments<'_, '_>) -> Option<String> {
    source.value_of(arguments.named("value").or(arguments.first()))
}

/// cucumber-jvm takes a pattern for a regular expression if it has an anchor or lies between
/// slashes, and otherwise for a Cucumber expression.
fn definition(
    source: &Source<'_>,
    at: usize,
    arguments: &Arguments<'_, '_>,
    has_old_api: bool,
) -> Definition {
    let mut text = main_argument(source, arguments);
    let mut syntax = Syntax::Expression;
    if let Some(pattern) = &text {
        if let Some(regex) = between_slashes(pattern) {
            syntax = Syntax::Regex(Anchoring::WholeStep);
            text = Some(regex.into());
        } else if pattern.starts_with('^') || pattern.ends_with('$') {
            syntax = Syntax::Regex(Anchoring::WholeStep);
        } else if has_old_api
            && ["(\\", "(.", "([", "(?"]
                .iter()
                .any(|group| pattern.contains(group))
        {
            // Before version 5, whose package is `cucumber.api`, a group was enough.
            syntax = Syntax::Regex(Anchoring::AtStart);
        }
    }
    source.definition(at, Runner::CucumberJvm, syntax, text)
}

fn between_slashes(pattern: &str) -> Option<&str> {
    pattern.strip_prefix('/')?.strip_suffix('/')
}

fn add_parameter_type(
    source: &Source<'_>,
    at: usize,
    arguments: &Arguments<'_, '_>,
    form: Form,
    glue: &mut Glue,
) {
    let (name, regex) = match form {
        // In `@ParameterType("red|blue") Color color(..)`, the method gives the default name.
        Form::Annotation => {
            let name = source.value_of(arguments.named("name"));
            let name = name.or_else(|| method_name(arguments.after));
            (name, main_argument(source, arguments))
        }
        // In `ParameterType("color", "red|blue", ..)`, the name comes first.
        Form::Lambda => {
            let regex = source.value_of(arguments.items.get(1).copied());
            (main_argument(source, arguments), regex)
        }
    };
    if let Some(name) = name {
        source.add_type(at, name, regex, glue);
    }
}

/// Finds the first name that is followed by `(` and is not another annotation.
fn method_name(tokens: &[Token<'_>]) -> Option<String> {
    for (at, token) in tokens.iter().enumerate().take(MAX_TOKENS_TO_METHOD) {
        if word_at(tokens, at + 1) == "(" && word_before(tokens, at, 1) != "@" {
            return Some(token.word().into());
        }
    }
    None
}

/// Returns the names that define a step in English and in each language that the file imports, as
/// in `io.cucumber.java.fr.Soit` or `io.cucumber.java8.Fr`.
fn step_names(tokens: &[Token<'_>]) -> HashSet<String> {
    let mut languages = HashSet::from([String::from("en")]);
    for [package, dot, language] in tokens.array_windows() {
        if matches!(package.word(), "java" | "java8") && dot.word() == "." {
            languages.insert(comparable_language(language.word()));
        }
    }

    let mut names = HashSet::new();
    for keywords in Keywords::all() {
        if languages.contains(&comparable_language(&keywords.language)) {
            names.extend(keywords.steps.iter().map(|step| identifier(&step.word)));
        }
    }
    names.remove("*");
    names
}

/// Gherkin's `zh-CN` is `zh_cn` as a package.
fn comparable_language(code: &str) -> String {
    code.to_lowercase().replace(['-', '_'], "")
}

/// A keyword loses its spaces and punctuation to become the name of an annotation.
fn identifier(keyword: &str) -> String {
    keyword.replace(|c: char| c.is_whitespace() || "',!’".contains(c), "")
}
