//! Spots changed docstrings that a program probably reads. This is a heuristic, so it notes and does not refuse.

use std::collections::HashSet;

use gw_python::{Scope, ScopeKind, Span, TokenKind};

use crate::Note;
use crate::docstrings::Edit;
use crate::side::Side;

const COMMAND_DECORATORS: &[&str] = &["command", "group", "callback", "task"];
const ROUTE_DECORATORS: &[&str] = &[
    "get",
    "post",
    "put",
    "patch",
    "delete",
    "head",
    "options",
    "route",
    "api_route",
    "websocket",
    "api_view",
];
const TOOL_DECORATORS: &[&str] = &["tool", "tool_plain", "function_tool", "resource", "prompt"];
const MODEL_BASES: &[&str] = &[
    "BaseModel",
    "BaseSettings",
    "RootModel",
    "GenericModel",
    "SQLModel",
];
const EXAMPLE_MARKERS: &[&str] = &[
    "```",
    "~~~py",
    ".. testcode::",
    ".. doctest::",
    ".. code-block:: py",
];

pub(crate) fn notes(head: &Side<'_>, scopes: &[Scope], edits: &[Edit<'_>]) -> Vec<Note> {
    if edits.is_empty() {
        return Vec::new();
    }
    let module = Module::read(head, scopes);
    let note = |edit: &Edit<'_>| {
        let owner = match edit.scope.kind {
            ScopeKind::Module => "the module".into(),
            _ => format!("`{}`", edit.scope.name),
        };
        let message = format!(
            "the docstring of {owner} is probably read at run time: {}",
            module.reader_of(edit)?
        );
        Some(Note {
            line: edit.line,
            message,
        })
    };
    edits.iter().filter_map(note).collect()
}

struct Module<'a> {
    text: &'a str,
    names: HashSet<&'a str>,
    /// Pydantic's base classes, and the classes here that descend from them.
    models: HashSet<&'a str>,
    reads_own_doc: bool,
    reads_other_docs: bool,
}

impl<'a> Module<'a> {
    fn read(side: &'a Side<'a>, scopes: &'a [Scope]) -> Self {
        let text = side.text;
        let names: HashSet<&str> = side
            .code
            .iter()
            .filter(|token| token.kind == TokenKind::Name)
            .map(|token| token.text(text))
            .collect();
        let mut models: HashSet<&str> = MODEL_BASES.iter().copied().collect();
        for scope in scopes {
            if scope
                .bases
                .iter()
                .any(|base| models.contains(last_name(text, base)))
            {
                models.insert(&scope.name);
            }
        }
        // Searching inside tokens also finds f-string fields and `getattr(f, "__doc__")`.
        let reads = |needle: &str| {
            side.code
                .iter()
                .any(|token| token.text(text).contains(needle))
        };
        let is_attribute = |pair: &[gw_python::Token]| {
            pair[0].text(text) == "." && pair[1].text(text) == "__doc__"
        };
        let reads_other_docs = side.code.windows(2).any(is_attribute)
            || [".__doc__", "\"__doc__", "'__doc__"].into_iter().any(reads)
            || names.contains("getdoc");
        Self {
            text,
            reads_own_doc: reads("__doc__") || names.contains("getdoc"),
            reads_other_docs,
            names,
            models,
        }
    }

    fn reader_of(&self, edit: &Edit<'_>) -> Option<&'static str> {
        let scope = edit.scope;
        let is_function = scope.kind == ScopeKind::Function;
        let uses = |name: &str| self.names.contains(name);
        let typer_runs_it =
            is_function && uses("typer") && self.text.contains(&format!("run({})", scope.name));
        if self.decorated(scope, COMMAND_DECORATORS) || typer_runs_it {
            Some("it is a command's help text")
        } else if self.decorated(scope, ROUTE_DECORATORS) {
            Some("it describes a web route")
        } else if self.decorated(scope, TOOL_DECORATORS) {
            Some("it describes a tool to a model")
        } else if scope.kind == ScopeKind::Class && self.models.contains(scope.name.as_str()) {
            Some("it goes into a pydantic model's schema")
        } else if is_function
            && (uses("yacc") || uses("lex"))
            && matches!(scope.name.get(..2), Some("p_" | "t_"))
        {
            Some("it is a PLY grammar rule")
        } else if if scope.kind == ScopeKind::Module {
            self.reads_own_doc
        } else {
            self.reads_other_docs
        } {
            Some("this file reads `__doc__`")
        } else if edit
            .values()
            .any(|value| EXAMPLE_MARKERS.iter().any(|marker| value.contains(marker)))
        {
            Some("it holds an example that a test may run")
        } else {
            None
        }
    }

    fn decorated(&self, scope: &Scope, names: &[&str]) -> bool {
        scope.decorators.iter().any(|decorator| {
            let from_mock = self
                .text
                .get(decorator.clone())
                .is_some_and(|it| it.starts_with("patch") || it.contains("mock."));
            names.contains(&last_name(self.text, decorator)) && !from_mock
        })
    }
}

/// `command` for `app.command(name="x")`.
fn last_name<'a>(text: &'a str, expression: &Span) -> &'a str {
    let dotted = text
        .get(expression.clone())
        .and_then(|it| it.split(['(', '[']).next())
        .unwrap_or_default();
    dotted.rsplit('.').next().unwrap_or_default().trim()
}
