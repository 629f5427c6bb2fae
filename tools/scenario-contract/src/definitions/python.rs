//! Reads definitions for behave and pytest-bdd, which both use decorators such as `@given(..)`.

mod imports;
mod types;

use super::arguments::Arguments;
use super::definition::{Anchoring, Definition, Runner, Syntax};
use super::glue::Glue;
use super::source::{LexedFile, Source, step_kind};
use super::token::{Kind, Token, has_word, word_at, word_before};
use imports::Imports;
use types::Types;

/// Reads all the Python files of a suite, which share settings and parameter types.
pub(super) struct Reader {
    /// The runner that the user named, which overrides what a file imports.
    chosen_runner: Option<Runner>,
    /// The runner of a file that imports neither.
    default_runner: Runner,
    /// The syntax that behave starts each file with, which `environment.py` can set.
    default_matcher: Syntax,
    types: Types,
}

impl Reader {
    pub fn new(chosen_runner: Option<Runner>, files: &[LexedFile<'_>]) -> Self {
        let mut default_runner = Runner::Behave;
        let mut default_matcher = Syntax::Parse;
        for file in files {
            if has_word(&file.tokens, "pytest_bdd") {
                default_runner = Runner::PytestBdd;
            }
            if file.path.ends_with("environment.py") {
                for at in 0..file.tokens.len() {
                    default_matcher = matcher_set_at(&file.tokens, at).unwrap_or(default_matcher);
                }
            }
        }
        Self {
            chosen_runner,
            default_runner,
            default_matcher,
            types: Types::default(),
        }
    }

    pub fn read(&mut self, source: &Source<'_>, glue: &mut Glue) {
        let tokens = source.tokens;
        let imports = Imports::of(tokens);
        let runner = self
            .chosen_runner
            .or(imports.runner)
            .unwrap_or(self.default_runner);
        let mut matcher = self.default_matcher;
        for (at, token) in tokens.iter().enumerate() {
            if word_at(tokens, at + 1) != "(" {
                continue;
            }
            matcher = matcher_set_at(tokens, at).unwrap_or(matcher);

            let name = imports.original(token.word());
            let is_relevant =
                matches!(name, "with_pattern" | "register_type") || is_step_name(name, &imports);
            if !is_relevant || word_before(tokens, at, 1) == "def" {
                continue;
            }
            let Some(arguments) = Arguments::at(tokens, at + 1) else {
                continue;
            };
            // pytest-bdd's parameter for the pattern is called `name`.
            let pattern = arguments
                .named("name")
                .or(arguments.first())
                .unwrap_or_default();

            if name == "with_pattern" {
                let regex = source.constants.value(pattern);
                self.types.add_converter(regex, arguments.after);
            } else if name == "register_type" {
                self.types.register(&arguments);
            } else if decorates_a_function(tokens, at, &arguments, &imports) {
                let mut definition = if runner == Runner::Behave {
                    source.definition(at, runner, matcher, source.constants.value(pattern))
                } else {
                    self.pytest_bdd_definition(source, at, runner, pattern, &imports)
                };
                definition.kind = step_kind(name);
                glue.definitions.push(definition);
            }
        }
    }

    /// Adds the parameter types, which are known only after the last file.
    pub fn finish(self, glue: &mut Glue) {
        self.types.add_to(&mut glue.types);
    }

    fn pytest_bdd_definition<'a>(
        &mut self,
        source: &Source<'_>,
        at: usize,
        runner: Runner,
        pattern: &[Token<'a>],
        imports: &Imports<'a>,
    ) -> Definition {
        let (syntax, expression) = self.unwrap_parser(pattern, imports);
        let mut definition = source.definition(at, runner, syntax, source.value_of(expression));
        if runner == Runner::PytestBdd {
            definition.scope = source.path.into();
            // A comma means that `extra_types` follows the pattern, and it may not be a literal.
            if syntax == Syntax::Parse
                && has_word(pattern, ",")
                && let Some(text) = &definition.text
            {
                self.types.assume_those_in(text);
            }
        }
        definition
    }

    /// Reads a pytest-bdd pattern such as `parsers.parse("..")`, or a bare string. Returns its
    /// syntax and the expression for its text, which is `None` if the parser is the suite's own.
    fn unwrap_parser<'t, 'a>(
        &mut self,
        pattern: &'t [Token<'a>],
        imports: &Imports<'a>,
    ) -> (Syntax, Option<&'t [Token<'a>]>) {
        let bare_string = (Syntax::Literal, Some(pattern));
        // A bracket at the very start only groups, and calls nothing.
        let Some(open @ 1..) = pattern.iter().position(|token| token.word() == "(") else {
            return bare_string;
        };
        let Some(arguments) = Arguments::at(pattern, open) else {
            return bare_string;
        };
        let syntax = match imports.original(pattern[open - 1].word()) {
            "parse" | "cfparse" => Syntax::Parse,
            "re" => Syntax::Regex(Anchoring::WholeStep),
            "string" => Syntax::Literal,
            _ => return (Syntax::Literal, None),
        };
        for extra_types in arguments.items.iter().skip(1) {
            self.types.register_extra(extra_types);
        }
        (syntax, arguments.first())
    }
}

fn is_step_name(name: &str, imports: &Imports<'_>) -> bool {
    if name == "given" && imports.given_is_hypothesis {
        return false;
    }
    step_kind(name).is_some() || name.eq_ignore_ascii_case("step")
}

/// Whether the call at `at` is `@given(..)`, `@behave.given(..)` or `given(..)(function)`.
fn decorates_a_function<'a>(
    tokens: &[Token<'a>],
    at: usize,
    arguments: &Arguments<'_, '_>,
    imports: &Imports<'a>,
) -> bool {
    match word_before(tokens, at, 1) {
        "@" => true,
        "." => {
            let module = imports.original(word_before(tokens, at, 2));
            word_before(tokens, at, 3) == "@" && matches!(module, "behave" | "pytest_bdd")
        }
        _ => word_at(arguments.after, 0) == "(",
    }
}

/// Returns the syntax that behave switches to, if the call at `at` is one that switches it.
fn matcher_set_at(tokens: &[Token<'_>], at: usize) -> Option<Syntax> {
    let [function, open, argument, ..] = &tokens[at..] else {
        return None;
    };
    if open.word() != "(" {
        return None;
    }
    match (function.word(), &argument.kind) {
        ("use_step_matcher_for_cucumber_expressions", _) => Some(Syntax::Expression),
        (
            "use_step_matcher" | "step_matcher" | "use_default_step_matcher",
            Kind::Text(Some(name)),
        ) => Some(matcher_named(name)),
        _ => None,
    }
}

fn matcher_named(name: &str) -> Syntax {
    match name {
        "re" => Syntax::Regex(Anchoring::WholeStep),
        "re0" => Syntax::Regex(Anchoring::AtStart),
        "cucumber_expressions" => Syntax::Expression,
        _ => Syntax::Parse,
    }
}
