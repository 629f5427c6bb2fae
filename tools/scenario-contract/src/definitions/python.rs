//! Definitions for behave and pytest-bdd.

use std::collections::HashMap;

use super::lexer::{Kind, Token, arguments, named, word_at};
use super::{Definition, Glue, Runner, Source, Syntax, step_kind};

const WHOLE: Syntax = Syntax::Regex {
    start: true,
    end: true,
};

pub(super) struct Reader {
    chosen: Option<Runner>,
    /// For a file that imports neither runner.
    usual: Runner,
    /// What environment.py sets.
    default_matcher: Syntax,
    /// Functions marked `with_pattern`, and their patterns.
    converters: HashMap<String, Option<String>>,
    /// Each type's name, and its function's.
    registered: Vec<(String, String)>,
    /// Types that a pattern uses and that its `extra_types` may hold, although that is no literal.
    assumed: Vec<String>,
}

fn mentions(tokens: &[Token<'_>], name: &str) -> bool {
    tokens.iter().any(|token| token.word() == name)
}

/// Those after a `:` in a field. The built-in ones have one or two letters.
fn type_names(pattern: &str) -> impl Iterator<Item = &str> {
    let fields = pattern
        .split('{')
        .skip(1)
        .filter_map(|rest| rest.split_once('}')?.0.split_once(':'));
    fields
        .map(|(_, name)| name.trim_end_matches(['?', '*', '+']))
        .filter(|name| name.len() > 2)
}

/// The matcher that a call at `at` switches to.
fn matcher_at(tokens: &[Token<'_>], at: usize) -> Option<Syntax> {
    match (
        word_at(tokens, at),
        word_at(tokens, at + 1),
        &tokens.get(at + 2)?.kind,
    ) {
        ("use_step_matcher_for_cucumber_expressions", "(", _) => Some(Syntax::Expression),
        (
            "use_step_matcher" | "step_matcher" | "use_default_step_matcher",
            "(",
            Kind::Text(Some(name)),
        ) => Some(match name.as_str() {
            "re" => WHOLE,
            "re0" => Syntax::Regex {
                start: true,
                end: false,
            },
            "cucumber_expressions" => Syntax::Expression,
            _ => Syntax::Parse,
        }),
        _ => None,
    }
}

impl Reader {
    pub fn new<'a>(
        chosen: Option<Runner>,
        files: impl Iterator<Item = (&'a str, &'a [Token<'a>])> + Clone,
    ) -> Self {
        let usual = if files
            .clone()
            .any(|(_, tokens)| mentions(tokens, "pytest_bdd"))
        {
            Runner::PytestBdd
        } else {
            Runner::Behave
        };
        let environments = files.filter(|(file, _)| file.ends_with("environment.py"));
        let default_matcher = environments
            .flat_map(|(_, tokens)| (0..tokens.len()).filter_map(|at| matcher_at(tokens, at)))
            .last();
        Self {
            chosen,
            usual,
            default_matcher: default_matcher.unwrap_or(Syntax::Parse),
            converters: HashMap::new(),
            registered: Vec::new(),
            assumed: Vec::new(),
        }
    }

    pub fn read(&mut self, source: &Source<'_>, glue: &mut Glue) {
        let tokens = source.tokens;
        let imported = [
            ("pytest_bdd", Runner::PytestBdd),
            ("behave", Runner::Behave),
        ]
        .into_iter()
        .find(|(name, _)| mentions(tokens, name));
        let runner = self
            .chosen
            .or(imported.map(|(_, runner)| runner))
            .unwrap_or(self.usual);
        let aliases: HashMap<&str, &str> = tokens
            .windows(3)
            .filter(|it| it[1].word() == "as")
            .map(|it| (it[2].word(), it[0].word()))
            .collect();
        let real = |name: &str| aliases.get(name).map_or(name, |real| real).to_owned();
        // Hypothesis has a `given` too.
        let is_foreign =
            |name: &str| name == "given" && imported.is_none() && mentions(tokens, "hypothesis");
        let mut matcher = self.default_matcher;
        for (at, token) in tokens
            .iter()
            .enumerate()
            .filter(|(at, _)| word_at(tokens, at + 1) == "(")
        {
            matcher = matcher_at(tokens, at).unwrap_or(matcher);
            let (name, before) = (real(token.word()), word_at(tokens, at.wrapping_sub(1)));
            let is_decorator = before == "@"
                || (before == "."
                    && word_at(tokens, at.wrapping_sub(3)) == "@"
                    && matches!(&*real(word_at(tokens, at - 2)), "behave" | "pytest_bdd"));
            let is_step = (step_kind(&name).is_some() || name.eq_ignore_ascii_case("step"))
                && !is_foreign(&name);
            if !(is_step || matches!(&*name, "with_pattern" | "register_type")) || before == "def" {
                continue;
            }
            let Some((args, end)) = arguments(tokens, at + 1) else {
                continue;
            };
            let first = named(&args, "name")
                .or(args.first().copied())
                .unwrap_or_default();
            if name == "with_pattern" {
                let function = tokens[end..]
                    .iter()
                    .take(200)
                    .position(|it| it.word() == "def")
                    .map(|def| word_at(tokens, end + def + 1));
                self.converters.extend(
                    function.map(|function| (function.into(), source.constants.value(first))),
                );
            } else if name == "register_type" {
                self.registered.extend(
                    args.iter()
                        .map(|it| (word_at(it, 0).into(), word_at(it, it.len() - 1).into())),
                );
            } else if is_decorator || (before != "." && word_at(tokens, end) == "(") {
                let (syntax, pattern) = if runner == Runner::Behave {
                    (matcher, Some(first))
                } else {
                    self.parser_call(first, &real)
                };
                let scope = if runner == Runner::PytestBdd {
                    source.file.into()
                } else {
                    String::new()
                };
                let text = pattern.and_then(|it| source.constants.value(it));
                // A comma sets `extra_types` off from the pattern.
                if runner == Runner::PytestBdd && syntax == Syntax::Parse && mentions(first, ",") {
                    self.assumed.extend(
                        text.iter()
                            .flat_map(|text| type_names(text))
                            .map(String::from),
                    );
                }
                glue.definitions.push(Definition {
                    scope,
                    ..source.define(runner, token, step_kind(&name), syntax, text)
                });
            }
        }
    }

    /// pytest-bdd's `parsers.parse("..")` and its kin. A bare string is a literal.
    fn parser_call<'t, 'a>(
        &mut self,
        argument: &'t [Token<'a>],
        real: &dyn Fn(&str) -> String,
    ) -> (Syntax, Option<&'t [Token<'a>]>) {
        let open = argument
            .iter()
            .position(|token| token.word() == "(")
            .filter(|open| *open > 0);
        let Some((open, (args, _))) =
            open.and_then(|open| Some((open, arguments(argument, open)?)))
        else {
            return (Syntax::Literal, Some(argument));
        };
        let syntax = match &*real(argument[open - 1].word()) {
            "parse" | "cfparse" => Syntax::Parse,
            "re" => WHOLE,
            "string" => Syntax::Literal,
            _ => return (Syntax::Literal, None),
        };
        for entry in args
            .iter()
            .skip(1)
            .flat_map(|it| it.windows(3))
            .filter(|it| matches!(it[1].word(), ":" | "="))
        {
            let name = if let Kind::Text(Some(name)) = &entry[0].kind {
                name
            } else {
                entry[0].word()
            };
            self.registered.push((name.into(), entry[2].word().into()));
        }
        (syntax, args.first().copied())
    }

    pub fn finish(self, glue: &mut Glue) {
        glue.types
            .extend(self.assumed.into_iter().map(|name| (name, None)));
        for (name, function) in self.registered {
            glue.types
                .insert(name, self.converters.get(&function).cloned().flatten());
        }
    }
}
