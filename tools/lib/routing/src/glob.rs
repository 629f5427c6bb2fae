//! Translates the globs of dorny/paths-filter into regular expressions.
//!
//! The dialect is picomatch's with `dot: true`. The aim is to match exactly what the action
//! matches, so picomatch's oddities are kept; `testdata/ci-lanes/globs.jsonl` records its answers.
//! Paths come from git, so none has an empty, `.` or `..` part, and the guards that picomatch has
//! against those are left out.
//!
//! `parse` reads a pattern into a tree, and `emit` writes the tree as an expression.

mod class;
mod emit;
mod parse;

use parse::{ParseError, Syntax};

const MAX_BYTES: usize = 4096;

#[derive(Debug, Clone)]
pub struct Pattern {
    /// The pattern as it was written. A path that is spelled the same always matches.
    pub text: String,
    pub line: usize,
    pub negated: bool,
    /// The expression for the pattern without its negation. It is `None` where picomatch builds a
    /// broken expression, which matches nothing.
    pub(crate) regex: Option<String>,
}

impl Pattern {
    /// Translates the pattern `text`, which was found on `line`. The error is for the user.
    pub fn new(text: &str, line: usize) -> Result<Self, String> {
        if text.is_empty() || text.len() > MAX_BYTES {
            return Err(format!(
                "a pattern must have 1 to {MAX_BYTES} bytes; remove or shorten this one"
            ));
        }
        // Each leading `!` flips the meaning, but `!(` opens an extglob.
        let mut body = text.strip_prefix("./").unwrap_or(text);
        let mut negated = false;
        while body.starts_with('!') && !body.starts_with("!(") {
            body = &body[1..];
            negated = !negated;
        }
        let regex = match translate(text, body) {
            Ok(regex) => Some(format!("^(?:{regex})$")),
            Err(ParseError::Broken) => None,
            Err(ParseError::Unsupported(why)) => {
                return Err(format!("the pattern {text:?} cannot be translated: {why}"));
            }
        };
        Ok(Self {
            text: text.into(),
            line,
            negated,
            regex,
        })
    }

    /// Whether the pattern is broken, so that it matches only a path that is spelled like it.
    pub fn is_dead(&self) -> bool {
        self.regex.is_none()
    }
}

/// Translates `body`, which is the pattern `text` without its negation.
///
/// picomatch has two shortcuts that differ from its full parser, and it chooses them by the whole
/// text.
fn translate(text: &str, body: &str) -> Result<String, ParseError> {
    if let Some(extensions) = any_depth_extensions(text) {
        return Ok(format!(
            r"{}\.{}",
            emit::ANY_DEPTH,
            regex::escape(extensions)
        ));
    }
    let syntax = if is_bare_name(text) {
        Syntax::BareName
    } else {
        Syntax::Full
    };
    let parts = parse::parse(body.trim_start_matches("./"), syntax)?;
    Ok(emit::whole(&parts))
}

/// Returns `py` for `**.py`, and `tar.gz` for `**.tar.gz`. A pattern of just this shape crosses
/// folders, although `**.{js,ts}` and `src/**.py` do not.
fn any_depth_extensions(text: &str) -> Option<&str> {
    let text = text.strip_prefix("./").unwrap_or(text);
    let extensions = text.strip_prefix("**.")?;
    if extensions.split('.').all(is_word) {
        Some(extensions)
    } else {
        None
    }
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Whether picomatch takes the pattern for a simple file name, such as `setup.*`.
fn is_bare_name(text: &str) -> bool {
    const FULL_SYNTAX: [char; 8] = ['/', '(', ')', '[', ']', '{', '}', '"'];
    !text.starts_with(['*', '!']) && !text.trim_start_matches("./").contains(FULL_SYNTAX)
}
