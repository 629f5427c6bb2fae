//! Reads definitions for behave and pytest-bdd, which both use decorators such as `@given(..)`.

mod imports;
mod types;

use super::arguments::Arguments;
use super::definition::{Anchoring, Definition, Presence, Syntax};
use super::glue::Glue;
use super::source::{Source, known_start, step_kind};
use super::token::{Token, has_word, word_at, word_before};
use crate::runner::Runner;
use imports::Imports;
use types::Types;
pub use types::assume_unknown_types;

/// Python's name for each flag of a regular expression that changes what one line matches.
const REGEX_FLAGS: [(&str, &str, &str); 3] = [
    ("I", "IGNORECASE", "(?i)"),
    ("S", "DOTALL", "(?s)"),
    ("X", "VERBOSE", "(?x)"),
];

/// Reads all the Python files of a suite, which share parameter types.
pub(super) struct Reader {
    /// The runner of a file that imports neither.
    default_runner: Runner,
    types: Types,
}

impl Reader {
    pub fn new(default_runner: Runner) -> Self {
        Self {
            default_runner,
            types: Types::default(),
        }
    }

    /// behave's definitions are all read as `parse` formats. Which matcher is really in use
    /// depends on the order of loading, which `runners::behave` works out.
    pub fn read<'a>(&mut self, source: &Source<'a>, glue: &mut Glue) {
        let tokens = source.tokens;
        let imports = Imports::of(tokens);
        let runner = imports.runner.unwrap_or(self.default_runner);
        for (at, token) in tokens.iter().enumerate() {
            if word_at(tokens, at + 1) != "(" {
                continue;
            }
            let name = imports.original(token.word());
            let is_relevant = matches!(
                name,
                "with_pattern" | "register_type" | "ParameterType" | "define_parameter_type_with"
            ) || is_step_name(name, &imports);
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
            } else if !is_step_name(name, &imports) {
                self.types.assume(source.constants.value(pattern));
            } else if is_returned(tokens, at) {
                // The function makes decorators of its own, whose patterns are not known here.
                glue.definitions.push(Definition {
                    kind: step_kind(name),
                    presence: Presence::Possible,
                    ..source.definition(at, runner, Syntax::Literal, None)
                });
            } else if decorates_a_function(tokens, at, &arguments, &imports) {
                let mut definition = if runner == Runner::Behave {
                    Definition {
                        known_start: known_start(pattern),
                        ..source.definition(
                            at,
                            runner,
                            Syntax::Parse,
                            source.constants.value(pattern),
                        )
                    }
                } else {
                    self.pytest_bdd_definition(source, at, pattern, &imports)
                };
                if token.depth > 0 {
                    definition.presence = Presence::Possible;
                }
                definition.kind = step_kind(name);
                glue.definitions.push(definition);
            }
        }
    }

    /// Adds the parameter types, which are known only after the last file.
    pub fn finish(self, glue: &mut Glue) {
        self.types.add_to(&mut glue.types);
    }

    /// `pattern` is a bare string, a parser such as `parsers.parse("..")`, or a name for either.
    fn pytest_bdd_definition<'a>(
        &mut self,
        source: &Source<'a>,
        at: usize,
        mut pattern: &'a [Token<'a>],
        imports: &Imports<'a>,
    ) -> Definition {
        if let [name] = pattern {
            pattern = source.constants.expression(name.word()).unwrap_or(pattern);
        }
        let mut definition = Definition {
            scope: source.path.into(),
            ..source.definition(at, Runner::PytestBdd, Syntax::Literal, None)
        };
        // A bracket at the very start only groups, and calls nothing.
        let call = match pattern.iter().position(|token| token.word() == "(") {
            Some(open @ 1..) => Arguments::at(pattern, open)
                .map(|arguments| (imports.original(pattern[open - 1].word()), arguments)),
            _ => None,
        };
        let Some((parser @ ("parse" | "cfparse" | "re" | "string"), arguments)) = call else {
            definition.text = source.constants.value(pattern);
            definition.known_start = known_start(pattern);
            return definition;
        };
        let expression = arguments
            .named("name")
            .or(arguments.first())
            .unwrap_or_default();
        definition.text = source.constants.value(expression);
        definition.known_start = known_start(expression);
        let options = arguments.items.get(1..).unwrap_or_default();
        match parser {
            "re" => {
                definition.syntax = Syntax::Regex(Anchoring::WholeStep);
                definition.text = definition.text.map(|text| regex_flags(options) + &text);
            }
            "parse" | "cfparse" => {
                definition.syntax = Syntax::Parse;
                let case_sensitive = arguments
                    .named("case_sensitive")
                    .or(options.get(1).copied());
                definition.ignores_case =
                    case_sensitive.is_none_or(|value| word_at(value, 0) != "True");
                // `parse = partial(parsers.cfparse, extra_types=..)` brings types with it.
                let is_partial = source.constants.expression(parser).is_some();
                if is_partial {
                    self.types
                        .assume_those_in(definition.text.as_deref().unwrap_or_default());
                }
                for extra_types in options {
                    self.types.register_extra(extra_types);
                    // The types may be in a dictionary that is made elsewhere.
                    self.types
                        .assume_those_in(definition.text.as_deref().unwrap_or_default());
                }
            }
            _ => {}
        }
        definition
    }
}

/// Writes the flags in the further arguments of `parsers.re` as a regular expression would.
fn regex_flags(options: &[&[Token<'_>]]) -> String {
    let mut flags = String::new();
    for (short, long, inline) in REGEX_FLAGS {
        let is_given = |option: &&[Token<'_>]| has_word(option, short) || has_word(option, long);
        // Flags that are named elsewhere most often ignore case, which matches the most.
        let is_unknown = |option: &&[Token<'_>]| {
            short == "I"
                && !has_word(option, ".")
                && !REGEX_FLAGS.iter().any(|flag| has_word(option, flag.1))
        };
        if options.iter().any(is_given) || options.iter().any(is_unknown) {
            flags += inline;
        }
    }
    flags
}

fn is_step_name(name: &str, imports: &Imports<'_>) -> bool {
    if imports.is_foreign(name) {
        return false;
    }
    step_kind(name).is_some() || name.eq_ignore_ascii_case("step")
}

/// Whether the call at `at` is `return given(..)` or `return behave.given(..)`.
fn is_returned(tokens: &[Token<'_>], at: usize) -> bool {
    let before = [3, 2, 1].map(|distance| word_before(tokens, at, distance));
    matches!(
        before,
        [_, _, "return"] | ["return", "behave" | "pytest_bdd" | "bdd", "."]
    )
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
