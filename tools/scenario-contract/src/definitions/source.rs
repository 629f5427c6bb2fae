//! One step file, as the reader of its language sees it.

use super::constant::Constants;
use super::definition::{Definition, Syntax};
use super::glue::{Glue, TypePlace};
use super::language::Language;
use super::plain_text::plain_words_at_start;
use super::token::{Kind, Token};
use crate::gherkin::StepKind;
use crate::runner::Runner;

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
        Definition::new(self.path, self.tokens[at].line, runner, syntax, text)
    }

    /// Adds a parameter type that is defined at the token `at`.
    pub fn add_type(&self, at: usize, name: String, regex: Option<String>, glue: &mut Glue) {
        glue.types.insert(name.clone(), regex);
        glue.type_places.push(TypePlace {
            name,
            file: self.path.into(),
            line: self.tokens[at].line,
        });
    }
}

/// The plain words that a computed pattern starts with, such as `I pay` in `"I pay " + coins()`.
pub(super) fn known_start(expression: &[Token<'_>]) -> String {
    let [first, rest @ ..] = expression else {
        return String::new();
    };
    // A method, or an `if` after the string, could give any other text.
    let may_change = |token: &Token<'_>| matches!(token.word(), "if" | "?" | "replace" | "join");
    match &first.kind {
        Kind::Text(Some(text)) if !text.contains('|') && !rest.iter().any(may_change) => {
            plain_words_at_start(text).to_owned()
        }
        _ => String::new(),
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
