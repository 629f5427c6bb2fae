//! What one Python module means to pytest-bdd, besides the steps that it defines.

use std::path::Path;

use gw_python::ast::{AnyNodeRef, Expr};
use gw_python::{Node, Nodes, first_name};

use super::bindings;
use crate::python::{self, Facts, Import};
use crate::runners::binding::Binding;
use crate::skips::Skips;

#[derive(Default)]
pub(super) struct TestModule {
    pub bindings: Vec<Binding>,
    /// The modules in its `pytest_plugins`.
    pub plugins: Vec<Import>,
    /// Whether that list is made at run time, so that any module may be in it.
    pub computes_plugins: bool,
    /// Whether it has a literal `__all__`. Steps have generated names, so `*` then takes none.
    pub hides_its_steps: bool,
    /// Whether it defines steps for its callers, or copies them between modules.
    pub moves_steps: bool,
    pub skips: Skips,
    /// Whether a hook decides what the tag `@skip` means.
    pub applies_tags: bool,
}

impl Facts for TestModule {
    fn of(path: &Path, nodes: &Nodes<'_>) -> Self {
        let mut functions = nodes.all().filter_map(Node::as_function);
        let has_own_decorators =
            functions.any(|it| matches!(it.name.as_str(), "given" | "when" | "then"));
        let mut module = Self {
            skips: python::tags_that_hooks_skip(nodes, |name| name.starts_with("pytest_")),
            applies_tags: nodes.has_word("pytest_bdd_apply_tag"),
            moves_steps: nodes.has_word("pytest_bdd")
                && (nodes.has_word("stacklevel") || has_own_decorators),
            computes_plugins: nodes.has_word("import_plugin"),
            ..Self::default()
        };
        if nodes.has_word("pytest_bdd")
            || nodes
                .all()
                .flat_map(Import::all_in)
                .any(|it| may_bring_a_binder(&it))
        {
            module.bindings = bindings::read(path, nodes);
        }
        for statement in nodes.all() {
            let (target, value) = match statement.syntax() {
                AnyNodeRef::StmtAssign(it) => (&it.targets[0], Some(&*it.value)),
                AnyNodeRef::StmtAnnAssign(it) => (&*it.target, it.value.as_deref()),
                AnyNodeRef::StmtAugAssign(it) => (&*it.target, Some(&*it.value)),
                AnyNodeRef::StmtExpr(it) => (&*it.value, None),
                _ => continue,
            };
            let names = value
                .filter(|_| target.is_name_expr())
                .and_then(literal_names);
            match first_name(target) {
                Some("__all__") => {
                    module.hides_its_steps =
                        names.is_some() && !statement.syntax().is_stmt_aug_assign()
                }
                Some("pytest_plugins") => {
                    module.computes_plugins |= names.is_none();
                    let names = names.into_iter().flatten();
                    module
                        .plugins
                        .extend(names.map(|name| Import::of_module(name, statement.line())));
                }
                Some("globals" | "locals") => module.moves_steps = true,
                _ => {}
            }
        }
        module
    }

    /// Steps are fixtures with generated names, which only `*` can import.
    fn is_followed(import: &Import) -> bool {
        import.is_star()
    }
}

/// A module can get `scenarios` through another module, without naming pytest-bdd.
fn may_bring_a_binder(import: &Import) -> bool {
    let mut names = import.names.iter();
    names.any(|name| matches!(name.as_str(), "*" | "scenario" | "scenarios"))
}

/// Reads one string, or a list or tuple of them.
fn literal_names(value: &Expr) -> Option<Vec<&str>> {
    let items = match value {
        Expr::List(list) => &list.elts[..],
        Expr::Tuple(tuple) => &tuple.elts[..],
        one => std::slice::from_ref(one),
    };
    items
        .iter()
        .map(|item| Some(item.as_string_literal_expr()?.value.to_str()))
        .collect()
}
