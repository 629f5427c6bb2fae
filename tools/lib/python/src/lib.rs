//! Python source as tokens, comments and docstrings. The parsers live here and nowhere else.
//!
//! [`Source`] decodes a file's bytes. [`Lexer`] splits the text into tokens; it keeps their
//! spelling and can stop early. [`CodeTokens`] labels each token as code, comment or docstring, and
//! [`Statements`] groups them into logical lines.
//!
//! [`Tree`] is the syntax tree, which [`Nodes`] makes easy to search, and from which [`definitions`]
//! finds what each statement binds and reads. The prose proof has [`outline`], to check the syntax
//! and to locate docstrings. Nothing compares trees, because they are equal for some programs that
//! CPython tells apart.

mod code_tokens;
mod compile_errors;
mod complexity;
mod cursor;
mod definitions;
mod error;
mod imported_names;
mod lexer;
pub mod limits;
mod lines;
mod literal;
mod nodes;
mod outline;
mod pieces;
mod ruff;
mod rustpython;
mod scan;
mod scope;
mod source;
mod standard;
mod statements;
mod token;
mod tree;
mod unbound;

pub use code_tokens::{CodeTokens, Role};
pub use compile_errors::check_compiles;
pub use complexity::check_complexity;
pub use definitions::{
    Action, Definition, Definitions, Fingerprint, Fingerprints, Import, Kind, LineRange,
    NestedBodies, Reference, Reflection, Root, Uses, definitions,
};
pub use error::{Error, ErrorKind};
pub use imported_names::ImportedNames;
pub use lexer::Lexer;
pub use lines::Lines;
pub use literal::{Escape, invalid_escapes};
pub use nodes::{Node, Nodes, first_name, last_name};
pub use outline::outline;
pub use ruff_python_ast as ast;
pub use ruff_text_size::Ranged;
pub use scope::{Docstring, Scope, ScopeKind};
pub use source::Source;
pub use standard::is_standard_module;
pub use statements::{Statement, Statements};
pub use token::{Span, Token, TokenKind};
pub use tree::{Tree, with_stack_for_trees};
pub use unbound::Bindings;
