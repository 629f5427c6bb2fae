//! Spots changed docstrings that a program probably reads at run time.
//!
//! This is a heuristic, so it gives notes. They become refusals only if the project asks for that.

use std::collections::HashSet;

use gw_python::{Scope, ScopeKind, Span, TokenKind};

use crate::docstrings::Edit;
use crate::side::Side;
use crate::verdict::Note;

/// These decorators make a docstring a command's help text.
const COMMAND_DECORATORS: &[&str] = &[
    "command",  // click and Typer
    "group",    // click
    "callback", // Typer
    "task",     // Invoke
];

/// These decorators put a docstring into the description of a web API.
const ROUTE_DECORATORS: &[&str] = &[
    "get",       // FastAPI and Flask
    "post",      // FastAPI and Flask
    "put",       // FastAPI and Flask
    "patch",     // FastAPI and Flask
    "delete",    // FastAPI and Flask
    "head",      // FastAPI
    "options",   // FastAPI
    "route",     // Flask
    "api_route", // FastAPI
    "websocket", // FastAPI
    "api_view",  // Django REST framework
];

/// These decorators send a docstring to a language model.
const TOOL_DECORATORS: &[&str] = &[
    "tool",          // MCP, LangChain and Pydantic AI
    "tool_plain",    // Pydantic AI
    "function_tool", // OpenAI Agents SDK
    "resource",      // MCP
    "prompt",        // MCP
];

/// A class that descends from one of these has its docstring in its JSON schema.
const MODEL_BASES: &[&str] = &[
    "BaseModel",    // pydantic
    "BaseSettings", // pydantic-settings
    "RootModel",    // pydantic 2
    "GenericModel", // pydantic 1
    "SQLModel",     // SQLModel
];

/// Each of these opens an example that a test may extract and run.
const EXAMPLE_MARKERS: &[&str] = &[
    "```",                // Markdown
    "~~~py",              // Markdown
    ".. testcode::",      // Sphinx
    ".. doctest::",       // Sphinx
    ".. code-block:: py", // Sphinx
];

/// Returns a note for each of `edits` whose docstring is probably read. `scopes` are the head's.
pub(crate) fn notes(head: &Side<'_>, scopes: &[Scope], edits: &[Edit<'_>]) -> Vec<Note> {
    if edits.is_empty() {
        return Vec::new();
    }
    let module = Module::read(head, scopes);
    let mut notes = Vec::new();
    for edit in edits {
        let Some(usage) = module.usage_of(edit) else {
            continue;
        };
        let owner = match edit.scope.kind {
            ScopeKind::Module => "the module".to_owned(),
            ScopeKind::Class | ScopeKind::Function => format!("`{}`", edit.scope.name),
        };
        let why = usage.description();
        notes.push(Note {
            line: edit.line,
            message: format!("the docstring of {owner} is probably read at run time: {why}"),
        });
    }
    notes
}

/// What a program does with a docstring.
#[derive(Clone, Copy)]
enum Usage {
    CommandHelp,
    WebRoute,
    ModelTool,
    PydanticSchema,
    PlyRule,
    ReadInThisFile,
    Example,
}

impl Usage {
    fn description(self) -> &'static str {
        match self {
            Self::CommandHelp => "it is a command's help text",
            Self::WebRoute => "it describes a web route",
            Self::ModelTool => "it describes a tool to a model",
            Self::PydanticSchema => "it goes into a pydantic model's schema",
            Self::PlyRule => "it is a PLY grammar rule",
            Self::ReadInThisFile => "this file reads `__doc__`",
            Self::Example => "it holds an example that a test may run",
        }
    }
}

/// What the code of the head version shows about its use of docstrings.
struct Module<'a> {
    text: &'a str,
    /// Every identifier in the code.
    names: HashSet<&'a str>,
    /// The [`MODEL_BASES`], and the classes in this file that descend from them.
    model_classes: HashSet<&'a str>,
    /// Whether the code may read the module's docstring.
    reads_module_doc: bool,
    /// Whether the code may read the docstring of a class or function.
    reads_definition_docs: bool,
}

impl<'a> Module<'a> {
    fn read(side: &'a Side<'a>, scopes: &'a [Scope]) -> Self {
        let mut names = HashSet::new();
        for token in &side.code {
            if token.kind == TokenKind::Name {
                names.insert(token.text(side.text));
            }
        }
        let calls_getdoc = names.contains("getdoc");
        Self {
            text: side.text,
            names,
            model_classes: model_classes(side.text, scopes),
            reads_module_doc: calls_getdoc || any_token_contains(side, "__doc__"),
            reads_definition_docs: calls_getdoc || reads_doc_attribute(side),
        }
    }

    fn usage_of(&self, edit: &Edit<'_>) -> Option<Usage> {
        let scope = edit.scope;
        if self.has_decorator(scope, COMMAND_DECORATORS) || self.is_run_by_typer(scope) {
            Some(Usage::CommandHelp)
        } else if self.has_decorator(scope, ROUTE_DECORATORS) {
            Some(Usage::WebRoute)
        } else if self.has_decorator(scope, TOOL_DECORATORS) {
            Some(Usage::ModelTool)
        } else if self.is_model_class(scope) {
            Some(Usage::PydanticSchema)
        } else if self.is_ply_rule(scope) {
            Some(Usage::PlyRule)
        } else if self.may_read_doc_of(scope) {
            Some(Usage::ReadInThisFile)
        } else if edit.values().any(holds_example) {
            Some(Usage::Example)
        } else {
            None
        }
    }

    fn has_decorator(&self, scope: &Scope, names: &[&str]) -> bool {
        scope.decorators.iter().any(|decorator| {
            let expression = text_of(self.text, decorator);
            // `unittest.mock.patch` has the same name as the decorator for HTTP's PATCH.
            let is_mock = expression.starts_with("patch") || expression.contains("mock.");
            !is_mock && names.contains(&last_name(expression))
        })
    }

    /// Whether the file calls `typer.run` with this function.
    fn is_run_by_typer(&self, scope: &Scope) -> bool {
        scope.kind == ScopeKind::Function
            && self.names.contains("typer")
            && self.text.contains(&format!("run({})", scope.name))
    }

    fn is_model_class(&self, scope: &Scope) -> bool {
        scope.kind == ScopeKind::Class && self.model_classes.contains(scope.name.as_str())
    }

    /// The parser generator PLY takes its grammar from the docstrings of functions named `p_*`, and
    /// its tokens from those named `t_*`.
    fn is_ply_rule(&self, scope: &Scope) -> bool {
        scope.kind == ScopeKind::Function
            && (self.names.contains("yacc") || self.names.contains("lex"))
            && (scope.name.starts_with("p_") || scope.name.starts_with("t_"))
    }

    fn may_read_doc_of(&self, scope: &Scope) -> bool {
        match scope.kind {
            ScopeKind::Module => self.reads_module_doc,
            ScopeKind::Class | ScopeKind::Function => self.reads_definition_docs,
        }
    }
}

/// A base is defined before the classes that use it, so one pass in source order finds them all.
fn model_classes<'a>(text: &'a str, scopes: &'a [Scope]) -> HashSet<&'a str> {
    let mut models: HashSet<&str> = MODEL_BASES.iter().copied().collect();
    for scope in scopes {
        for base in &scope.bases {
            if models.contains(last_name(text_of(text, base))) {
                models.insert(&scope.name);
            }
        }
    }
    models
}

/// Whether the code reads the `__doc__` of some object.
fn reads_doc_attribute(side: &Side<'_>) -> bool {
    for [dot, name] in side.code.array_windows() {
        if dot.text(side.text) == "." && name.text(side.text) == "__doc__" {
            return true;
        }
    }
    // The name can also be inside one token, as in `f"{f.__doc__}"` or `getattr(f, "__doc__")`.
    any_token_contains(side, ".__doc__")
        || any_token_contains(side, "\"__doc__")
        || any_token_contains(side, "'__doc__")
}

fn any_token_contains(side: &Side<'_>, needle: &str) -> bool {
    side.code
        .iter()
        .any(|token| token.text(side.text).contains(needle))
}

fn holds_example(docstring: &str) -> bool {
    EXAMPLE_MARKERS
        .iter()
        .any(|marker| docstring.contains(marker))
}

fn text_of<'a>(text: &'a str, span: &Span) -> &'a str {
    text.get(span.clone()).unwrap_or_default()
}

/// Returns the name that an expression calls or refers to: `command` for `app.command(name="x")`.
fn last_name(expression: &str) -> &str {
    let dotted_name = expression.split(['(', '[']).next().unwrap_or_default();
    dotted_name.rsplit('.').next().unwrap_or_default().trim()
}
