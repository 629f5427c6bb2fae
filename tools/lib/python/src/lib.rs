//! Python source as tokens, comments and docstrings. The parsers live here and nowhere else.
//!
//! [`Source`] decodes a file's bytes. [`Lexer`] splits the text into tokens; it keeps their
//! spelling and can stop early. [`CodeTokens`] labels each token as code, comment or docstring, and
//! [`Statements`] groups them into logical lines.
//!
//! [`outline`] parses, to check the syntax and to locate docstrings, and so does [`definitions`],
//! to find what each statement binds and reads. Nothing compares the
//! parsers' trees, because they are equal for some programs that CPython tells apart.

mod code_tokens;
mod complexity;
mod cursor;
mod definitions;
mod error;
mod lexer;
pub mod limits;
mod lines;
mod literal;
mod outline;
mod pieces;
mod ruff;
mod rustpython;
mod scan;
mod scope;
mod source;
mod statements;
mod token;

pub use code_tokens::{CodeTokens, Role};
pub use complexity::check_complexity;
pub use definitions::{
    Action, Definition, Definitions, Fingerprint, Fingerprints, Import, Kind, LineRange, Reference,
    Reflection, Root, Uses, definitions,
};
pub use error::{Error, ErrorKind};
pub use lexer::Lexer;
pub use lines::Lines;
pub use literal::{Escape, invalid_escapes};
pub use outline::outline;
pub use scope::{Docstring, Scope, ScopeKind};
pub use source::Source;
pub use statements::{Statement, Statements};
pub use token::{Span, Token, TokenKind};
