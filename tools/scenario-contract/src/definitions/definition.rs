//! One step definition, whatever language it is written in.

use clap::ValueEnum;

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

/// The notation of a definition's pattern.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// Plain text, which must equal the step.
    Literal,
    /// A Cucumber expression, such as `I pay {int} coin(s)`.
    Expression,
    Regex(Anchoring),
    /// A format string of Python's `parse` package, such as `I pay {amount:d}`.
    Parse,
}

/// Where the runner requires a regular expression to match, whether or not it has `^` and `$`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Anchoring {
    Anywhere,
    AtStart,
    WholeStep,
}

#[derive(Debug, Clone)]
pub struct Definition {
    pub file: String,
    pub line: usize,
    pub runner: Runner,
    /// The keyword that it serves, or `None` if it serves any.
    pub kind: Option<StepKind>,
    pub syntax: Syntax,
    /// The pattern, or `None` if that is computed at run time.
    pub text: Option<String>,
    /// Definitions compete only within a scope. That is the `World` type in Rust and the file in
    /// pytest-bdd. The other runners have one scope, whose name is empty.
    pub scope: String,
}
