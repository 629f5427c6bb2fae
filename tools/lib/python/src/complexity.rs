//! Refuses text whose syntax tree could be too deep or too large, before a parser sees it.
//!
//! Both parsers recurse over their trees, and a stack overflow aborts the process. Flat text can
//! make a deep tree: `a + b + c` nests once for each operator, and an `if` once for each `elif`.

use std::mem;

use crate::error::{Error, ErrorKind};
use crate::lexer::Lexer;
use crate::limits::{MAX_CHAIN, MAX_TOKENS};
use crate::token::{Token, TokenKind};

/// Checks that `text` is within the [`crate::limits`] on tokens and chains.
pub fn check_complexity(text: &str) -> Result<(), Error> {
    // Each of these two counters has a stack beside it, with its values in the enclosing levels.
    let mut depth = ExpressionDepth::default();
    let mut outer_depths = Vec::new();
    let mut elif_count = 0;
    let mut outer_elif_counts = Vec::new();
    let mut starts_line = true;

    for (index, token) in Lexer::new(text).enumerate() {
        let token = token.map_err(|error| *error)?;
        if index == MAX_TOKENS {
            let message = format!("it has over {MAX_TOKENS} tokens");
            return Err(too_complex(text, token, message));
        }
        match (token.kind, token.text(text)) {
            (TokenKind::Comment, _) => continue,
            // Adjacent strings make one node, however many there are.
            (TokenKind::String | TokenKind::Bytes | TokenKind::Interpolated, _) => {}

            (TokenKind::Indent, _) => outer_elif_counts.push(elif_count),
            (TokenKind::Dedent, _) => elif_count = outer_elif_counts.pop().unwrap_or_default(),
            (_, "elif") => elif_count += 1,
            // A new `if` statement is only as deep as the branches around its block.
            (_, "if") if starts_line => {
                elif_count = outer_elif_counts.last().copied().unwrap_or_default();
            }

            (TokenKind::Newline, _) | (_, ";") => depth = ExpressionDepth::default(),
            (_, "(" | "[" | "{") => outer_depths.push(mem::take(&mut depth)),
            (_, ")" | "]" | "}") => {
                let deepest_inside = depth.deepest;
                depth = outer_depths.pop().unwrap_or_default();
                depth.current = depth.current.max(deepest_inside) + 1;
            }
            (_, ",") => depth.current = depth.lambdas,
            (_, "lambda") => {
                depth.lambdas += 1;
                depth.current += 1;
            }
            _ => depth.current += 1,
        }
        starts_line = token.is_layout();
        depth.deepest = depth.deepest.max(depth.current);
        if depth.deepest > MAX_CHAIN || elif_count > MAX_CHAIN {
            let message = format!("an expression or `elif` chain is over {MAX_CHAIN} links long");
            return Err(too_complex(text, token, message));
        }
    }
    Ok(())
}

/// An upper bound on the depth of the tree that is built inside one pair of brackets. It assumes
/// that each token adds a level, until a comma starts the next item.
#[derive(Default)]
struct ExpressionDepth {
    /// The bound for the item that is being read.
    current: usize,
    /// The greatest bound of any item so far.
    deepest: usize,
    /// A lambda's parameters hold commas, so lambdas keep nesting across them.
    lambdas: usize,
}

fn too_complex(text: &str, token: Token, message: String) -> Error {
    Error::at(ErrorKind::TooComplex, text.as_bytes(), token.start, message)
}
