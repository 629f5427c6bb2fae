//! Step definitions, read from source code without running it.

mod constant;
mod index;
mod javascript;
mod jvm;
mod lexer;
mod literal;
mod pattern;
mod prefixes;
mod python;
mod rust;

use std::collections::HashMap;
use std::path::Path;

use clap::ValueEnum;
use constant::Constants;
pub use index::Index;
use lexer::{Language, Token};

use crate::gherkin::StepKind;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, ValueEnum)]
pub enum Runner {
    #[value(alias = "cucumber-rs", alias = "cucumber-rust")]
    Rust,
    #[value(alias = "jvm", alias = "java", alias = "kotlin")]
    CucumberJvm,
    #[value(alias = "js")]
    CucumberJs,
    Behave,
    PytestBdd,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Literal,
    Expression,
    /// With the anchors that the runner implies.
    Regex {
        start: bool,
        end: bool,
    },
    /// The format strings of the `parse` package.
    Parse,
}

#[derive(Debug, Clone)]
pub struct Definition {
    pub file: String,
    pub line: usize,
    pub runner: Runner,
    /// `None` takes any keyword.
    pub kind: Option<StepKind>,
    pub syntax: Syntax,
    /// `None` if it is computed.
    pub text: Option<String>,
    /// Definitions of different scopes do not compete: the World in Rust, the file in pytest-bdd.
    pub scope: String,
}

/// What some files define.
#[derive(Debug, Default)]
pub struct Glue {
    pub definitions: Vec<Definition>,
    /// Parameter types by name, each with its regular expression unless that is computed.
    pub types: HashMap<String, Option<String>>,
    /// Files that cannot be read, each with the line and the reason.
    pub unreadable: Vec<(String, usize, String)>,
}

/// One file, as the readers see it.
struct Source<'a> {
    file: &'a str,
    tokens: &'a [Token<'a>],
    constants: &'a Constants<'a>,
}

impl Source<'_> {
    fn define(
        &self,
        runner: Runner,
        at: &Token<'_>,
        kind: Option<StepKind>,
        syntax: Syntax,
        text: Option<String>,
    ) -> Definition {
        Definition {
            file: self.file.into(),
            line: at.line,
            runner,
            kind,
            syntax,
            text,
            scope: String::new(),
        }
    }
}

fn step_kind(name: &str) -> Option<StepKind> {
    let kinds = [
        ("given", StepKind::Given),
        ("when", StepKind::When),
        ("then", StepKind::Then),
    ];
    kinds
        .into_iter()
        .find(|(own, _)| name.eq_ignore_ascii_case(own))
        .map(|(_, kind)| kind)
}

pub fn is_step_file(path: &Path, runner: Option<Runner>) -> bool {
    Language::of(path).is_some_and(|language| runner.is_none_or(|runner| language.serves(runner)))
}

impl Glue {
    pub fn read(files: &[(String, String)], runner: Option<Runner>) -> Self {
        let mut glue = Self::default();
        let mut lexed = Vec::new();
        for (file, text) in files {
            let Some(language) = Language::of(Path::new(file)) else {
                continue;
            };
            match lexer::tokens(text, language) {
                Ok(tokens) => lexed.push((file, language, tokens)),
                Err((line, why)) => glue.unreadable.push((file.clone(), line, why)),
            }
        }
        let everywhere = Constants::of(lexed.iter().map(|(_, _, tokens)| &tokens[..]), None);
        let mut python = python::Reader::new(
            runner,
            lexed
                .iter()
                .map(|(file, _, tokens)| (file.as_str(), &tokens[..])),
        );
        for (file, language, tokens) in &lexed {
            let source = Source {
                file,
                tokens,
                constants: &Constants::of([&tokens[..]], Some(&everywhere)),
            };
            match language {
                Language::Rust => rust::read(&source, &mut glue),
                Language::Java | Language::Kotlin => jvm::read(&source, &mut glue),
                Language::JavaScript => javascript::read(&source, &mut glue),
                Language::Python => python.read(&source, &mut glue),
            }
        }
        python.finish(&mut glue);
        glue
    }
}
