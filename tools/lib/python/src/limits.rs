//! Bounds checked before a parser runs. Both parsers recurse over their trees, and a stack overflow aborts.

use crate::{Error, ErrorKind, Lexer, TokenKind};

pub const MAX_SOURCE_BYTES: usize = 16 << 20;
/// CPython's own limit, like the next two.
pub const MAX_BRACKETS: usize = 200;
pub const MAX_INDENTS: usize = 99;
pub const MAX_DECIMAL_DIGITS: usize = 4300;
/// Tokens in one expression with no comma between them, and branches of one `if`.
pub const MAX_CHAIN: usize = 10_000;
/// In one file. A parser needs a few hundred bytes for each.
pub const MAX_TOKENS: usize = 1_000_000;

/// An upper bound on the depth of the tree built inside one pair of brackets.
#[derive(Default)]
struct Depth {
    /// The item being read.
    current: usize,
    deepest: usize,
    /// A lambda's parameters hold commas, so lambdas keep nesting across them.
    lambdas: usize,
}

pub fn check(text: &str) -> Result<(), Error> {
    let (mut inner, mut outer) = (Depth::default(), Vec::new());
    let (mut branches, mut outer_branches) = (0, Vec::new());
    let mut starts_line = true;
    for (index, token) in Lexer::new(text).enumerate() {
        let token = token.map_err(|error| *error)?;
        let refuse = |message: String| {
            Err(Error::at(
                ErrorKind::TooComplex,
                text.as_bytes(),
                token.start,
                message,
            ))
        };
        if index == MAX_TOKENS {
            return refuse(format!("it has over {MAX_TOKENS} tokens"));
        }
        match (token.kind, token.text(text)) {
            (TokenKind::Comment, _) => continue,
            (TokenKind::String | TokenKind::Bytes | TokenKind::Interpolated, _) => {}
            (TokenKind::Indent, _) => outer_branches.push(branches),
            (TokenKind::Dedent, _) => branches = outer_branches.pop().unwrap_or_default(),
            (_, "elif") => branches += 1,
            (_, "if") if starts_line => {
                branches = outer_branches.last().copied().unwrap_or_default()
            }
            (TokenKind::Newline, _) | (_, ";") => inner = Depth::default(),
            (_, "(" | "[" | "{") => outer.push(std::mem::take(&mut inner)),
            (_, ")" | "]" | "}") => {
                let closed = std::mem::replace(&mut inner, outer.pop().unwrap_or_default());
                inner.current = inner.current.max(closed.deepest) + 1;
            }
            (_, ",") => inner.current = inner.lambdas,
            (_, word) => {
                inner.lambdas += usize::from(word == "lambda");
                inner.current += 1;
            }
        }
        starts_line = token.is_layout();
        inner.deepest = inner.deepest.max(inner.current);
        if inner.deepest.max(branches) > MAX_CHAIN {
            return refuse(format!(
                "an expression or `elif` chain is over {MAX_CHAIN} links long"
            ));
        }
    }
    Ok(())
}
