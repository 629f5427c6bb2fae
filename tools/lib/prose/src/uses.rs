//! What one module does with docstrings, and with the functions and classes that have them.

use std::collections::{HashMap, HashSet};

use gw_python::ast::{AnyNodeRef, Expr};
use gw_python::{ImportedNames, Node, Nodes, first_name, last_name};
use rustc_hash::FxHashSet;

use crate::reader_names::{
    COMMAND_DECORATORS, COMMAND_MAKERS, READING_FUNCTIONS, ROUTE_MAKERS, TOOL_DECORATORS,
};

/// A name is the last of a dotted one, as it was before any `import ... as`.
#[derive(Default)]
pub(crate) struct DocstringUses {
    /// The names whose docstring it reads, as in `actions.ship.__doc__`.
    pub read_by_name: HashSet<String>,
    /// Whether it reads that of a parameter or another variable, which may stand for anything.
    pub reads_unknown: bool,
    /// Each name that it uses as a value, with the functions to which it passes it.
    pub handed_on: HashMap<String, HashSet<String>>,
    /// Whether a function passes on what it was given to a library that reads docstrings.
    pub hands_parameters_to_readers: bool,
}

impl DocstringUses {
    pub fn of<'t>(nodes: &Nodes<'t>, imported: &ImportedNames<'t>) -> Self {
        let variables: FxHashSet<&str> = nodes.all().filter_map(variable_bound_by).collect();
        let mut uses = Self::default();
        // Most names come many times, so they are copied only at the end.
        let mut handed_on = FxHashSet::default();
        for node in nodes.all() {
            if let Some(subject) = subject_of_read(node, imported) {
                let is_named = gw_python::ast::helpers::is_dotted_name(subject)
                    && first_name(subject).is_some_and(|it| !variables.contains(it));
                match last_name(subject).filter(|_| is_named) {
                    Some(name) => uses
                        .read_by_name
                        .extend([imported.original(name).to_owned()]),
                    None => uses.reads_unknown |= !is_only_copied(node),
                }
            }
            // A template or a format can read an attribute too.
            uses.reads_unknown |= node.as_text().is_some_and(|text| text.contains(".__doc__"));
            let name = match node.syntax() {
                AnyNodeRef::ExprName(it) if it.ctx.is_load() => imported.original(&it.id),
                AnyNodeRef::ExprAttribute(it) if it.ctx.is_load() => it.attr.as_str(),
                _ => continue,
            };
            if !node.is_called()
                && !node
                    .parent()
                    .is_some_and(|it| it.syntax().is_expr_attribute())
            {
                let callee = callee_around(node).map(|it| imported.original(it));
                let is_reader = callee.is_some_and(|it| is_reading_library(it, nodes));
                uses.hands_parameters_to_readers |=
                    is_reader && node.syntax().is_expr_name() && variables.contains(name);
                handed_on.insert((name, callee));
            }
        }
        for (name, callee) in handed_on {
            uses.handed_on
                .entry(name.into())
                .or_default()
                .extend(callee.map(String::from));
        }
        // In `map(getdoc, items)`, nothing names the subjects.
        uses.reads_unknown |= uses.handed_on.contains_key("getdoc");
        uses
    }

    pub fn reads_any(&self) -> bool {
        self.reads_unknown || !self.read_by_name.is_empty()
    }

    pub fn is_passed_to(&self, name: &str, functions: &[&str]) -> bool {
        let mut callees = self.handed_on.get(name).into_iter().flatten();
        callees.any(|callee| functions.contains(&callee.as_str()))
    }
}

/// Whether a call of this function makes a command, a route or a tool of its argument.
pub(crate) fn is_reading_library(function: &str, nodes: &Nodes<'_>) -> bool {
    let mut names = [
        COMMAND_DECORATORS,
        COMMAND_MAKERS,
        ROUTE_MAKERS,
        TOOL_DECORATORS,
    ]
    .into_iter();
    names.any(|it| it.contains(&function))
        || (matches!(function, "run" | "Typer") && nodes.has_word("typer"))
}

fn variable_bound_by<'t>(node: Node<'_, 't>) -> Option<&'t str> {
    match node.syntax() {
        AnyNodeRef::ExprName(name) if name.ctx.is_store() => Some(&name.id),
        AnyNodeRef::Parameter(parameter) => Some(&parameter.name),
        AnyNodeRef::ExceptHandlerExceptHandler(handler) => handler.name.as_deref(),
        AnyNodeRef::PatternMatchAs(pattern) => pattern.name.as_deref(),
        _ => None,
    }
}

/// The `x` of `x.__doc__`, `getattr(x, "__doc__")`, `inspect.getdoc(x)` and their like.
fn subject_of_read<'t>(node: Node<'_, 't>, imported: &ImportedNames<'t>) -> Option<&'t Expr> {
    let is_doc = |it: &Expr| {
        it.as_string_literal_expr()
            .is_some_and(|it| it.value == *"__doc__")
    };
    // The target of `+=` or `%=` is read as well as written.
    let is_updated = node
        .parent()
        .is_some_and(|it| it.syntax().is_stmt_aug_assign());
    match node.syntax() {
        AnyNodeRef::ExprAttribute(it)
            if &it.attr == "__doc__" && (it.ctx.is_load() || is_updated) =>
        {
            Some(&it.value)
        }
        AnyNodeRef::ExprSubscript(it) if is_doc(&it.slice) && (it.ctx.is_load() || is_updated) => {
            Some(&it.value)
        }
        AnyNodeRef::ExprCall(call) => {
            let function = imported.original(last_name(&call.func)?);
            // A method named `help` is the program's own.
            let reads = READING_FUNCTIONS.contains(&function)
                && (function != "help" || call.func.is_name_expr());
            let mut arguments = call.arguments.args.iter();
            match arguments.position(is_doc) {
                Some(1) if function != "setattr" => call.arguments.args.first(),
                // As in `attrgetter("__doc__")`, nothing names the subject.
                Some(0) => call.arguments.args.first(),
                _ => call.arguments.args.first().filter(|_| reads),
            }
        }
        _ => None,
    }
}

/// In `wrapper.__doc__ = function.__doc__`, it is a read of the wrapper's that counts.
fn is_only_copied(read: Node<'_, '_>) -> bool {
    let assignment = read.parent().and_then(|it| it.syntax().stmt_assign());
    let is_doc = |target: &Expr| {
        target
            .as_attribute_expr()
            .is_some_and(|it| &it.attr == "__doc__")
    };
    assignment.is_some_and(|it| it.targets.iter().all(is_doc))
}

/// The `command` of `app.command()(greet)`. An item of a list or a dictionary counts for the call around that.
fn callee_around<'t>(node: Node<'_, 't>) -> Option<&'t str> {
    let is_packing = |it: &Node<'_, '_>| {
        matches!(
            it.syntax(),
            AnyNodeRef::Arguments(_)
                | AnyNodeRef::Keyword(_)
                | AnyNodeRef::ExprList(_)
                | AnyNodeRef::ExprTuple(_)
                | AnyNodeRef::ExprDict(_)
                | AnyNodeRef::ExprSet(_)
        )
    };
    let is_among_tools = |it: Node<'_, '_>| {
        it.syntax()
            .keyword()
            .is_some_and(|it| it.arg.as_deref() == Some("tools"))
    };
    if node.ancestors().take_while(is_packing).any(is_among_tools) {
        // The libraries for language models all have this name for the functions that they describe.
        return Some("tool");
    }
    last_name(&node.ancestors().find(|it| !is_packing(it))?.as_call()?.func)
}
