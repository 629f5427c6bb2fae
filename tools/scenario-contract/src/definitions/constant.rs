//! Works out the value of an expression that is made only of strings, named constants and `+`.

use std::collections::HashMap;

use super::token::{Kind, Token, word_at, word_before};

/// This many names are looked up for one expression, which ends any circle of constants.
const MAX_LOOKUPS: usize = 200;
/// This many tokens are read from the `=` of an assignment.
const MAX_VALUE_TOKENS: usize = 200;
/// A type is looked for within this many tokens, which is enough for Rust's `: &'static str`.
const MAX_TYPE_TOKENS: usize = 6;

/// The assignments of some files, found without regard to blocks or functions.
pub struct Constants<'a> {
    /// The tokens that each name is assigned, or `None` if it is assigned two different things.
    by_name: HashMap<&'a str, Option<&'a [Token<'a>]>>,
    /// Where to look for a name that is not assigned here.
    outer: Option<&'a Constants<'a>>,
}

struct Binding<'c, 'a> {
    value: &'a [Token<'a>],
    /// Where the names in `value` are looked up.
    scope: &'c Constants<'a>,
}

impl<'a> Constants<'a> {
    pub fn of(files: impl IntoIterator<Item = &'a [Token<'a>]>, outer: Option<&'a Self>) -> Self {
        let mut by_name = HashMap::new();
        for tokens in files {
            for equals in 1..tokens.len() {
                if tokens[equals].word() != "=" {
                    continue;
                }
                let Some(name) = assigned_name(tokens, equals) else {
                    continue;
                };
                let value = assigned_value(tokens, equals);
                let known = by_name.entry(name).or_insert(Some(value));
                if known.is_some_and(|known| !same_tokens(known, value)) {
                    *known = None;
                }
            }
        }
        Self { by_name, outer }
    }

    /// Returns `None` if the value cannot be known without running the code. The value of a regex
    /// literal is its pattern.
    pub fn value(&self, expression: &[Token<'_>]) -> Option<String> {
        let mut lookups_left = MAX_LOOKUPS;
        self.evaluate(expression, &mut lookups_left)
    }

    /// Whether a JavaScript expression is a regular expression, or names a constant that is one.
    pub fn is_regex(&self, expression: &[Token<'_>]) -> bool {
        if has_regex(expression) {
            return true;
        }
        let Some(name) = expression.last() else {
            return false;
        };
        self.find(name.word())
            .is_some_and(|binding| has_regex(binding.value))
    }

    fn find(&self, name: &str) -> Option<Binding<'_, 'a>> {
        match self.by_name.get(name) {
            Some(Some(value)) => Some(Binding { value, scope: self }),
            Some(None) => None,
            None => self.outer?.find(name),
        }
    }

    fn evaluate(&self, expression: &[Token<'_>], lookups_left: &mut usize) -> Option<String> {
        let mut value = None::<String>;
        for (at, token) in expression.iter().enumerate() {
            let part = match &token.kind {
                Kind::Text(text) => text.clone()?,
                Kind::Regex(pattern) => pattern.clone(),
                Kind::Word("+" | "(" | ")" | "." | "new" | "RegExp") => continue,
                Kind::Word(_) if is_qualifier(expression, at) => continue,
                // The result of a call is not known.
                Kind::Word(_) if word_at(expression, at + 1) == "(" => return None,
                Kind::Word(name) => {
                    *lookups_left = lookups_left.checked_sub(1)?;
                    let binding = self.find(name)?;
                    binding.scope.evaluate(binding.value, lookups_left)?
                }
            };
            value.get_or_insert_default().push_str(&part);
        }
        value
    }
}

/// Finds `NAME` in `NAME = ...` or `NAME: String = ...`, given the position of the `=`. Returns
/// `None` for a keyword argument or a field, which are not constants.
fn assigned_name<'a>(tokens: &[Token<'a>], equals: usize) -> Option<&'a str> {
    let mut name = equals - 1;
    let colon = (equals.saturating_sub(MAX_TYPE_TOKENS)..equals)
        .rev()
        .find(|&at| tokens[at].word() == ":");
    if let Some(colon) = colon
        && tokens[colon..equals].iter().any(is_string_type)
    {
        name = colon.saturating_sub(1);
    }
    match word_before(tokens, name, 1) {
        "(" | "," | "." => None,
        _ => Some(tokens[name].word()),
    }
}

fn is_string_type(token: &Token<'_>) -> bool {
    matches!(token.word(), "str" | "String" | "string")
}

/// Returns the tokens from the `=` to the end of the statement.
fn assigned_value<'a>(tokens: &'a [Token<'a>], equals: usize) -> &'a [Token<'a>] {
    let rest = &tokens[equals + 1..tokens.len().min(equals + MAX_VALUE_TOKENS)];
    for (at, token) in rest.iter().enumerate() {
        if token.word() == ";" || (at > 0 && line_break_ends_statement(&rest[at - 1], token)) {
            return &rest[..at];
        }
    }
    rest
}

/// Kotlin and JavaScript need no `;`, so a new line ends a statement unless a mark joins the two.
fn line_break_ends_statement(previous: &Token<'_>, next: &Token<'_>) -> bool {
    previous.line != next.line && !joins_lines(previous) && !joins_lines(next)
}

fn joins_lines(token: &Token<'_>) -> bool {
    matches!(token.word(), "+" | "(" | ")")
}

fn same_tokens(one: &[Token<'_>], other: &[Token<'_>]) -> bool {
    one.len() == other.len() && std::iter::zip(one, other).all(|(a, b)| a.kind == b.kind)
}

fn has_regex(tokens: &[Token<'_>]) -> bool {
    tokens
        .iter()
        .any(|token| matches!(token.kind, Kind::Regex(_) | Kind::Word("RegExp")))
}

/// Whether the word at `at` is the class or module in `Patterns.NAME`, and not the object in
/// `text.trim()`.
fn is_qualifier(expression: &[Token<'_>], at: usize) -> bool {
    word_at(expression, at + 1) == "." && word_at(expression, at + 3) != "("
}
