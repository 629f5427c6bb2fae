//! Step definitions, read from source code without running it.
//!
//! One reader for each language finds the definitions: `python` in the syntax tree, and `rust`, `jvm`
//! and `javascript` among the tokens that `lexer` gives. `pattern` turns each definition into a regular
//! expression, and `index` matches steps against those.

mod arguments;
mod constant;
mod definition;
mod escapes;
mod glue;
mod index;
mod javascript;
mod jvm;
mod language;
mod lexer;
mod literal;
mod literal_index;
mod matcher;
mod parameters;
mod pattern;
mod plain_text;
mod python;
mod rust;
mod source;
mod token;

use std::path::Path;

use constant::Constants;
pub use definition::{Anchoring, Definition, Presence, Syntax};
pub use glue::{BUILT_IN_TYPES, Glue, StepFile, UnreadableFile};
pub use index::{Index, TooSlow};
use language::Language;
pub use python::{PythonConstants, assume_unknown_types};
use source::{LexedFile, Source};

use crate::runner::Runner;

/// Whether the file is in a language of `runner`, or of any runner if none is given.
pub fn is_step_file(path: &Path, runner: Option<Runner>) -> bool {
    let Some(language) = Language::of(path) else {
        return false;
    };
    runner.is_none_or(|runner| language.is_used_by(runner))
}

/// Finds everything that `files` define. `runner` is that of the Python files that name none.
pub fn read(files: &[StepFile], runner: Runner) -> Glue {
    let mut glue = Glue::default();
    let mut lexed = Vec::new();
    let mut in_python = Vec::new();
    for file @ StepFile { path, text } in files {
        let Some(language) = Language::of(Path::new(path)) else {
            continue;
        };
        if language == Language::Python {
            in_python.push(file);
        } else {
            let tokens = lexer::tokens(text, language);
            lexed.push(LexedFile {
                path,
                language,
                tokens,
            });
        }
    }
    python::read(&in_python, runner, &mut glue);

    // Imports are not followed. A name that a file does not define is looked up in all of them.
    let all_constants = Constants::of(lexed.iter().map(|file| &file.tokens[..]), None);
    for file in &lexed {
        let source = Source {
            path: file.path,
            tokens: &file.tokens,
            constants: &Constants::of([&file.tokens[..]], Some(&all_constants)),
        };
        match file.language {
            Language::Rust => rust::read(&source, &mut glue),
            Language::Java | Language::Kotlin => jvm::read(&source, &mut glue),
            Language::JavaScript => javascript::read(&source, &mut glue),
            Language::Python => {}
        }
    }
    glue
}
