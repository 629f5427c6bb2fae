//! What one Python module means to pytest-bdd, besides the steps that it defines.

use std::path::Path;

use super::bindings;
use crate::definitions::token::{Kind, Token, has_word, word_at};
use crate::python::{self, Facts, Import, Statement};
use crate::runners::binding::Binding;
use crate::skips::Skips;

#[derive(Default)]
pub(super) struct TestModule {
    pub bindings: Vec<Binding>,
    /// The modules in its `pytest_plugins`.
    pub plugins: Vec<Import>,
    /// Whether that list is made at run time, so that any module may be in it.
    pub computes_plugins: bool,
    /// Whether it has a literal `__all__`. Steps have generated names, so `*` then takes none.
    pub hides_its_steps: bool,
    /// Whether it defines steps for its callers, or copies them between modules.
    pub moves_steps: bool,
    pub skips: Skips,
    /// Whether a hook decides what the tag `@skip` means.
    pub applies_tags: bool,
}

impl Facts for TestModule {
    fn of(path: &Path, tokens: Statement<'_>, statements: &[Statement<'_>]) -> Self {
        let mut module = Self {
            skips: python::tags_that_hooks_skip(statements, |name| name.starts_with("pytest_")),
            applies_tags: has_word(tokens, "pytest_bdd_apply_tag"),
            moves_steps: has_word(tokens, "pytest_bdd")
                && (has_word(tokens, "stacklevel")
                    || statements.iter().any(|statement| {
                        word_at(statement, 0) == "def"
                            && matches!(word_at(statement, 1), "given" | "when" | "then")
                    })),
            ..Self::default()
        };
        if has_word(tokens, "pytest_bdd")
            || statements
                .iter()
                .any(|statement| is_star_or_names_a_binder(statement))
        {
            module.bindings = bindings::read(path, tokens, statements);
        }
        for statement in statements {
            let value = statement
                .iter()
                .skip_while(|token| !token.word().ends_with('='))
                .skip(1);
            let is_literal =
                word_at(statement, 1) != "." && value.clone().all(is_part_of_a_literal);
            match word_at(statement, 0) {
                "__all__" => module.hides_its_steps = is_literal && word_at(statement, 1) == "=",
                "pytest_plugins" => {
                    module.computes_plugins |= !is_literal;
                    for token in value {
                        if let (true, Kind::Text(Some(name))) = (is_literal, &token.kind) {
                            module.plugins.push(Import::of_module(name, token.line));
                        }
                    }
                }
                "globals" | "locals" => module.moves_steps = true,
                _ => module.computes_plugins |= has_word(statement, "import_plugin"),
            }
        }
        module
    }

    /// Steps are fixtures with generated names, which only `*` can import.
    fn is_followed(import: &Import) -> bool {
        import.is_star()
    }
}

/// A module can get `scenarios` through another module, without naming pytest-bdd.
fn is_star_or_names_a_binder(statement: Statement<'_>) -> bool {
    word_at(statement, 0) == "from"
        && ["*", "scenario", "scenarios"]
            .iter()
            .any(|name| has_word(statement, name))
}

fn is_part_of_a_literal(token: &Token<'_>) -> bool {
    matches!(
        token.kind,
        Kind::Text(Some(_)) | Kind::Word("[" | "]" | "(" | ")" | ",")
    )
}
