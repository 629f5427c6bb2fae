//! Definitions for cucumber-jvm, in Java or Kotlin: annotations and lambdas, in any spoken language.

use std::collections::HashSet;

use super::lexer::{Token, arguments, named, word_at};
use super::{Glue, Runner, Source, Syntax};
use crate::gherkin::Keywords;

pub(super) fn read(source: &Source<'_>, glue: &mut Glue) {
    let tokens = source.tokens;
    let names = step_names(tokens);
    let has_lambdas = tokens
        .iter()
        .any(|token| matches!(token.word(), "java8" | "En"));
    for (at, token) in tokens
        .iter()
        .enumerate()
        .filter(|(_, it)| names.contains(it.word()) || it.word() == "ParameterType")
    {
        let Some((args, end)) = arguments(tokens, at + 1) else {
            continue;
        };
        let mut start = at;
        while word_at(tokens, start.wrapping_sub(1)) == "." {
            start = start.saturating_sub(2);
        }
        let is_annotation = word_at(tokens, start.wrapping_sub(1)) == "@";
        let is_lambda =
            has_lambdas && !is_annotation && (args.len() > 1 || word_at(tokens, end) == "{");
        let value = |tokens: Option<&[Token<'_>]>| source.constants.value(tokens?);
        let first = value(named(&args, "value").or(args.first().copied()));
        match token.word() {
            "ParameterType" if is_annotation => glue.types.extend(
                value(named(&args, "name"))
                    .or_else(|| method_name(&tokens[end..]))
                    .map(|name| (name, first)),
            ),
            "ParameterType" if is_lambda => glue
                .types
                .extend(first.map(|name| (name, value(args.get(1).copied())))),
            _ if is_annotation || is_lambda => {
                let between_slashes = first
                    .as_deref()
                    .and_then(|text| text.strip_prefix('/')?.strip_suffix('/'))
                    .map(String::from);
                let is_regex = between_slashes.is_some()
                    || first
                        .as_ref()
                        .is_some_and(|text| text.starts_with('^') || text.ends_with('$'));
                let syntax = if is_regex {
                    Syntax::Regex {
                        start: true,
                        end: true,
                    }
                } else {
                    Syntax::Expression
                };
                glue.definitions.push(source.define(
                    Runner::CucumberJvm,
                    token,
                    None,
                    syntax,
                    between_slashes.or(first),
                ));
            }
            _ => {}
        }
    }
}

/// English, and each language whose package or interface the file names.
fn step_names(tokens: &[Token<'_>]) -> HashSet<String> {
    let plain = |code: &str| code.to_lowercase().replace(['-', '_'], "");
    let imported = tokens
        .windows(3)
        .filter(|it| matches!(it[0].word(), "java" | "java8") && it[1].word() == ".");
    let codes: HashSet<String> = imported
        .map(|it| plain(it[2].word()))
        .chain(["en".into()])
        .collect();
    let keywords = Keywords::all()
        .filter(|it| codes.contains(&plain(&it.language)))
        .flat_map(|it| &it.steps);
    keywords
        .map(|(word, _)| word.replace(|c: char| c.is_whitespace() || "',!’".contains(c), ""))
        .filter(|name| name != "*")
        .collect()
}

fn method_name(tokens: &[Token<'_>]) -> Option<String> {
    let is_method =
        |at: &usize| word_at(tokens, at + 1) == "(" && word_at(tokens, at.wrapping_sub(1)) != "@";
    (0..tokens.len().min(200))
        .find(is_method)
        .map(|at| tokens[at].word().into())
}
