//! Python source as tokens, comments and docstrings. The parsers live here and nowhere else.
//!
//! Tokens come from a small lexer that keeps spelling and can stop early. The parsers only check the syntax and
//! locate docstrings: their trees equate programs that CPython tells apart, so nothing compares trees.

mod code_tokens;
mod error;
mod lexer;
pub mod limits;
mod literal;
mod outline;
mod pieces;
mod ruff;
mod rustpython;
mod source;
mod statements;

pub use code_tokens::{CodeTokens, Role};
pub use error::{Error, ErrorKind};
pub use lexer::{Lexer, Token, TokenKind};
pub use literal::invalid_escapes;
pub use outline::{Docstring, Scope, ScopeKind, outline};
pub use source::{Lines, Source};
pub use statements::{Statement, Statements};

/// Byte offsets into [`Source::text`].
pub type Span = std::ops::Range<usize>;
