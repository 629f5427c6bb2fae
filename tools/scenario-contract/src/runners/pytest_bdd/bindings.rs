//! Reads the calls by which a module binds features: `scenarios(..)` and `@scenario(..)`.

use std::collections::HashMap;
use std::path::Path;

use crate::definitions::token::{Token, has_word, word_at, word_before};
use crate::definitions::{Arguments, Constants};
use crate::python::{Statement, path_of, runs_on_import};
use crate::runners::binding::{Binding, Scenarios};

/// A mark that can keep a test from failing.
const SKIPPING_MARKS: [&str; 3] = ["skip", "skipif", "xfail"];

pub(super) fn read(
    module: &Path,
    tokens: Statement<'_>,
    statements: &[Statement<'_>],
) -> Vec<Binding> {
    let constants = Constants::of([tokens], None);
    let names = Names::of(tokens, statements);
    let has_skipping_mark =
        |statement: &Statement<'_>| SKIPPING_MARKS.iter().any(|mark| has_word(statement, mark));
    let skips_all = has_word(tokens, "importorskip")
        || statements
            .iter()
            .filter(|statement| {
                has_word(statement, "pytestmark") || has_word(statement, "allow_module_level")
            })
            .any(has_skipping_mark);

    let mut bindings = Vec::new();
    // A function's decorators are read together, since any of them may skip it.
    let runs = runs_on_import(statements);
    let mut last_lines = HashMap::new();
    for statement in statements
        .iter()
        .filter(|statement| statement[0].depth == 0)
    {
        last_lines.extend(function_name(statement).map(|name| (name, statement[0].line)));
    }
    let mut position = 0;
    for group in statements.chunk_by(|above, _| word_at(above, 0) == "@") {
        let runs = runs[position];
        position += group.len();
        let last = group[group.len() - 1];
        let decorated = function_name(last);
        let is_replaced =
            last[0].depth == 0 && decorated.is_some_and(|name| last_lines[name] != last[0].line);
        for statement in group
            .iter()
            .filter(|statement| !has_word(statement, "import"))
        {
            for at in 0..statement.len() {
                let Some(function) = names.function_at(statement, at) else {
                    continue;
                };
                let is_bare_call = at <= 2
                    && !matches!(word_at(statement, 0), "@" | "return")
                    && word_at(statement, 1) != "="
                    && Arguments::at(statement, at + 1)
                        .is_some_and(|arguments| arguments.after.is_empty());
                let why_lost = match function {
                    "scenarios" if !runs => {
                        Some("it does not run in the module itself when that is imported")
                    }
                    "scenario" if is_bare_call => Some("it decorates nothing"),
                    "scenario" if is_replaced => {
                        Some("a later function of the same name replaces it")
                    }
                    _ => None,
                };
                let unknown = Binding {
                    why_lost,
                    has_odd_name: decorated.is_some_and(|name| !name.starts_with("test")),
                    line: statement[at].line,
                    may_be_skipped: skips_all || group.iter().any(has_skipping_mark),
                    is_nested: statement[at].depth > 0,
                    ..Binding::default()
                };
                match Arguments::at(statement, at + 1).filter(|_| word_at(statement, at + 1) == "(")
                {
                    Some(arguments) => {
                        bindings.extend(of_call(function, &arguments, unknown, module, &constants))
                    }
                    // `partial(scenario, "a.feature")` binds whatever its result is called with.
                    None if has_word(statement, "partial") => bindings.push(unknown),
                    None => {}
                }
            }
        }
    }
    bindings
}

fn function_name<'a>(statement: Statement<'a>) -> Option<&'a str> {
    (word_at(statement, 0) == "def").then(|| word_at(statement, 1))
}

fn of_call(
    function: &str,
    arguments: &Arguments<'_, '_>,
    unknown: Binding,
    module: &Path,
    constants: &Constants<'_>,
) -> Vec<Binding> {
    let path = |expression: &[Token<'_>]| path_of(expression, module, constants);
    let base = arguments.named("features_base_dir").map(path);
    let positional: Vec<_> = arguments
        .items
        .iter()
        .copied()
        .filter(|item| word_at(item, 1) != "=")
        .collect();
    if base == Some(None)
        || positional
            .iter()
            .any(|item| matches!(word_at(item, 0), "*" | "**"))
    {
        return vec![unknown];
    }
    let binding = |path, scenarios| Binding {
        path,
        scenarios,
        base: base.clone().flatten(),
        ..unknown.clone()
    };
    if function == "scenarios" {
        return positional
            .into_iter()
            .map(|item| binding(path(item), Scenarios::All))
            .collect();
    }
    let feature = arguments
        .named("feature_name")
        .or(positional.first().copied());
    let name = arguments
        .named("scenario_name")
        .or(positional.get(1).copied());
    let scenarios = name
        .and_then(|name| constants.value(name))
        .map_or(Scenarios::Unknown, Scenarios::Named);
    vec![binding(feature.and_then(path), scenarios)]
}

/// What the module calls pytest-bdd's two functions, and the package itself.
struct Names<'a> {
    aliases: Vec<(&'a str, &'a str)>,
    /// Whether the module has a `scenario` of its own, which then is not pytest-bdd's.
    redefined: Vec<&'a str>,
}

impl<'a> Names<'a> {
    fn of(tokens: Statement<'a>, statements: &[Statement<'a>]) -> Self {
        let mut aliases = Vec::new();
        for [original, keyword, alias] in tokens.array_windows() {
            if keyword.word() == "as"
                && matches!(original.word(), "scenario" | "scenarios" | "pytest_bdd")
            {
                aliases.push((alias.word(), original.word()));
            }
        }
        let mut redefined = Vec::new();
        for statement in statements
            .iter()
            .filter(|statement| statement[0].depth == 0)
        {
            match [word_at(statement, 0), word_at(statement, 1)] {
                ["def", name @ ("scenario" | "scenarios")]
                | [name @ ("scenario" | "scenarios"), "="] => redefined.push(name),
                _ => {}
            }
        }
        Self { aliases, redefined }
    }

    fn original(&self, name: &'a str) -> &'a str {
        let alias = self.aliases.iter().find(|(alias, _)| *alias == name);
        alias.map_or(name, |(_, original)| original)
    }

    /// Returns `scenario` or `scenarios`, if the token at `at` means that function.
    fn function_at(&self, statement: Statement<'a>, at: usize) -> Option<&'a str> {
        let word = statement[at].word();
        let is_ours = match word_before(statement, at, 1) {
            "." => self.original(word_before(statement, at, 2)) == "pytest_bdd",
            "def" => false,
            _ => !self.redefined.contains(&word) || has_word(statement, "partial"),
        };
        Some(self.original(word))
            .filter(|name| is_ours && matches!(*name, "scenario" | "scenarios"))
    }
}
