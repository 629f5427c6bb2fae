//! One step file, as the reader of its language sees it.

use super::constant::Constants;
use super::definition::{Definition, Runner, Syntax};
use super::language::Language;
use super::token::Token;
use crate::gherkin::StepKind;

pub(super) struct LexedFile<'a> {
    pub path: &'a str,
    pub language: Language,
    pub tokens: Vec<Token<'a>>,
}

/// A file's tokens, with the constants that they can refer to.
pub(super) struct Source<'a> {
    pub path: &'a str,
    pub tokens: &'a [Token<'a>],
    pub constants: &'a Constants<'a>,
}

impl Source<'_> {
    /// Evaluates an argument, if it was given and its value can be known.
    pub fn value_of(&self, argument: Option<&[Token<'_>]>) -> Option<String> {
        self.constants.value(argument?)
    }

    /// Makes a definition on the line of the token at `at`, for any keyword and with no scope.
    pub fn definition(
        &self,
        at: usize,
        runner: Runner,
        syntax: Syntax,
        text: Option<String>,
    ) -> Definition {
        Definition {
            file: self.path.into(),
            line: self.tokens[at].line,
            runner,
            kind: None,
            syntax,
            text,
            scope: String::new(),
        }
    }
}

/// Returns the keyword that an attribute or a decorator of this name defines steps for.
pub(super) fn step_kind(name: &str) -> Option<StepKind> {
    if name.eq_ignore_ascii_case("given") {
        Some(StepKind::Given)
    } else if name.eq_ignore_ascii_case("when") {
        Some(StepKind::When)
    } else if name.eq_ignore_ascii_case("then") {
        Some(StepKind::Then)
    } else {
        None
    }
}
