//! Reads the calls by which a module binds features: `scenarios(..)` and `@scenario(..)`.

use std::collections::HashMap;
use std::path::Path;

use gw_python::ast::{AnyNodeRef, Expr, ExprCall, Stmt};
use gw_python::{ImportedNames, Node, Nodes, last_name};

use crate::definitions::PythonConstants;
use crate::python::path_of;
use crate::runners::binding::{Binding, Scenarios};

/// A mark that can keep a test from failing.
const SKIPPING_MARKS: [&str; 3] = ["skip", "skipif", "xfail"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Binder {
    Scenario,
    Scenarios,
}

pub(super) fn read(module: &Path, nodes: &Nodes<'_>) -> Vec<Binding> {
    let constants = PythonConstants::of([nodes], None);
    let names = Names::of(nodes);
    let mut statements = nodes.all().filter(|node| node.is_statement());
    let skips_all = nodes.has_word("importorskip")
        || statements.any(|it| {
            it.header_has_word(&["pytestmark", "allow_module_level"])
                && it.header_has_word(&SKIPPING_MARKS)
        });

    let mut bindings = Vec::new();
    for node in nodes.all() {
        let Some(binder) = names.binder_at(node) else {
            continue;
        };
        let statement = node.statement();
        let call = node.parent().filter(|_| node.is_called());
        let decorated = statement.as_function();
        let unknown = Binding {
            why_lost: why_lost(binder, call, statement, &names),
            has_odd_name: decorated.is_some_and(|it| !it.name.starts_with("test")),
            line: node.line(),
            // Any of a function's decorators may skip it.
            may_be_skipped: skips_all || statement.header_has_word(&SKIPPING_MARKS),
            is_nested: !node.is_at_top_level(),
            ..Binding::default()
        };
        match call.and_then(Node::as_call) {
            Some(call) => bindings.extend(of_call(binder, call, unknown, module, &constants)),
            // `partial(scenario, "a.feature")` binds whatever its result is called with.
            None if statement.header_has_word(&["partial"]) => bindings.push(unknown),
            None => {}
        }
    }
    bindings
}

fn why_lost(
    binder: Binder,
    call: Option<Node<'_, '_>>,
    statement: Node<'_, '_>,
    names: &Names<'_>,
) -> Option<&'static str> {
    let is_bare_call = call
        .and_then(Node::parent)
        .is_some_and(|it| it.syntax().is_stmt_expr());
    let function = statement
        .as_function()
        .filter(|_| statement.is_at_top_level());
    let is_replaced = function
        .is_some_and(|it| names.last_lines.get(it.name.as_str()) != Some(&statement.line()));
    match binder {
        Binder::Scenarios if !statement.runs_on_import() => {
            Some("it does not run in the module itself when that is imported")
        }
        Binder::Scenario if is_bare_call => Some("it decorates nothing"),
        Binder::Scenario if is_replaced => Some("a later function of the same name replaces it"),
        _ => None,
    }
}

fn of_call(
    binder: Binder,
    call: &ExprCall,
    unknown: Binding,
    module: &Path,
    constants: &PythonConstants<'_>,
) -> Vec<Binding> {
    let arguments = &call.arguments;
    let path = |expression: &Expr| path_of(expression, module, constants);
    let base = arguments
        .find_keyword("features_base_dir")
        .map(|it| path(&it.value));
    let unpacks = arguments.args.iter().any(Expr::is_starred_expr)
        || arguments.keywords.iter().any(|it| it.arg.is_none());
    if base == Some(None) || unpacks {
        return vec![unknown];
    }
    let binding = |path, scenarios| Binding {
        path,
        scenarios,
        base: base.clone().flatten(),
        ..unknown.clone()
    };
    if binder == Binder::Scenarios {
        return arguments
            .args
            .iter()
            .map(|it| binding(path(it), Scenarios::All))
            .collect();
    }
    let feature = arguments.find_argument_value("feature_name", 0);
    let name = arguments
        .find_argument_value("scenario_name", 1)
        .and_then(|name| constants.value(name));
    vec![binding(
        feature.and_then(path),
        name.map_or(Scenarios::Unknown, Scenarios::Named),
    )]
}

/// What the module calls pytest-bdd's two functions, and the package itself.
struct Names<'t> {
    imported: ImportedNames<'t>,
    /// The line of the last function or assignment of each name at the top level. A `scenario` among
    /// them is the module's own.
    last_lines: HashMap<&'t str, usize>,
}

impl<'t> Names<'t> {
    fn of(nodes: &Nodes<'t>) -> Self {
        let defined = nodes.tree.body().iter().filter_map(|statement| {
            let name = match statement {
                Stmt::FunctionDef(function) => function.name.as_str(),
                Stmt::Assign(assignment) => assignment.targets[0].as_name_expr()?.id.as_str(),
                _ => return None,
            };
            Some((name, nodes.tree.line_of(statement)))
        });
        Self {
            imported: ImportedNames::of(nodes),
            last_lines: defined.collect(),
        }
    }

    fn binder_at(&self, node: Node<'_, 't>) -> Option<Binder> {
        let name = match node.syntax() {
            AnyNodeRef::ExprAttribute(it)
                if self.imported.original(last_name(&it.value)?) == "pytest_bdd" =>
            {
                it.attr.as_str()
            }
            AnyNodeRef::ExprName(it) if it.ctx.is_load() => self.imported.original(&it.id),
            _ => return None,
        };
        let binder = match name {
            "scenario" => Binder::Scenario,
            "scenarios" => Binder::Scenarios,
            _ => return None,
        };
        let is_own = node.words().any(|word| self.last_lines.contains_key(word));
        (!is_own || node.statement().header_has_word(&["partial"])).then_some(binder)
    }
}
