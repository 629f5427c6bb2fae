//! One step definition, whatever language it is written in.

use crate::gherkin::StepKind;
use crate::runner::Runner;

/// What a function takes, which its runner must be able to pass.
#[derive(Debug, Clone)]
pub enum Parameters {
    /// behave passes a named field by its name. These are the parameters after `context`.
    Named(Vec<Parameter>),
    /// cucumber-js counts the parameters. One more than it has values is for a callback.
    Counted(usize),
}

#[derive(Debug, Clone)]
pub struct Parameter {
    pub name: String,
    pub has_default: bool,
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
    /// The runner puts `^` and `$` around it with no group, so they hold only the first and the
    /// last of its alternatives.
    MarksAdded,
}

/// Whether the runner comes to know a definition.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Certain,
    /// It stands under a condition or in a function, or its file may be imported at run time.
    Possible,
    /// Nothing loads its file.
    Never,
}

impl Definition {
    /// Makes one for any keyword, and with no scope.
    pub(super) fn new(
        file: &str,
        line: usize,
        runner: Runner,
        syntax: Syntax,
        text: Option<String>,
    ) -> Self {
        Self {
            file: file.into(),
            line,
            runner,
            kind: None,
            syntax,
            text,
            known_start: String::new(),
            ignores_case: false,
            presence: Presence::Certain,
            scope: String::new(),
            parameters: None,
            lacks_types: false,
        }
    }

    pub fn place(&self) -> String {
        format!("{}:{}", self.file, self.line)
    }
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
    /// The plain text that a computed pattern is known to start with.
    pub known_start: String,
    pub ignores_case: bool,
    pub presence: Presence,
    /// Definitions compete only within a scope. That is the `World` type in Rust, the file in
    /// pytest-bdd, and the classes that load it in Cucumber-JVM. The other runners have one scope.
    pub scope: String,
    /// It is `None` unless the source shows exactly what the function takes.
    pub parameters: Option<Parameters>,
    /// Whether the pattern has a type of the suite's own, and its parser is given none.
    pub lacks_types: bool,
}
