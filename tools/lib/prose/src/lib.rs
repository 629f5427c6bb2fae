//! The prose-only proof: two byte strings in, a verdict out. It touches no file and never panics.
//!
//! Two versions of a file are prose-only when their code tokens are spelled alike, both parse, and
//! no guard finds a change to a comment or docstring that a tool acts on. Start reading at `proof`,
//! which runs the guards in order.

mod directive_words;
mod directives;
mod docstrings;
mod header;
mod notebooks;
mod other_files;
mod patterns;
mod proof;
mod reader_names;
mod runtime_reads;
mod side;
mod tokens;
mod uses;
mod verdict;
mod whole_text;

pub use gw_python::limits::MAX_SOURCE_BYTES;
pub use other_files::DocstringReaders;
pub use patterns::Directives;
pub use proof::{Rules, classify, prove};
pub use verdict::{EditedDocstring, Note, Reason, Refusal, Verdict};
