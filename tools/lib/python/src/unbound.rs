//! Which names a module binds, and which it reads although nothing binds them.
//!
//! The order of the statements is ignored, so a name that is reported is missing on every path.

use std::collections::HashSet;

use ruff_python_ast::{AnyNodeRef, ExprContext};

use crate::nodes::{Node, Nodes};
use crate::standard::is_built_in;

/// With one of these a module can bind names that its source does not spell.
const BINDING_AT_RUN_TIME: [&str; 6] = ["globals", "locals", "vars", "exec", "modules", "builtins"];

pub struct Bindings<'t> {
    /// Each name comes with the position of the function or class that binds it, or none for the module.
    names: HashSet<(Option<usize>, &'t str)>,
    /// Whether the module may have other names too, apart from those of an import with `*`.
    pub may_have_others: bool,
}

impl<'t> Bindings<'t> {
    pub fn of(nodes: &Nodes<'t>) -> Self {
        let mut names = HashSet::new();
        for node in nodes.all() {
            if let AnyNodeRef::StmtGlobal(declared) = node.syntax() {
                names.extend(declared.names.iter().map(|name| (None, name.as_str())));
            } else if let Some(name) = name_bound_by(node) {
                names.insert((scopes_around(node).next(), name));
            }
        }
        Self {
            may_have_others: nodes.has_any_word(&BINDING_AT_RUN_TIME)
                || names.contains(&(None, "__getattr__")),
            names,
        }
    }

    pub fn of_module(&self) -> impl Iterator<Item = &'t str> {
        let global = self.names.iter().filter(|(scope, _)| scope.is_none());
        global.map(|(_, name)| *name)
    }

    /// Yields each use of a name that neither Python nor any scope around it binds.
    pub fn unbound_in<'n>(
        &self,
        nodes: &'n Nodes<'t>,
    ) -> impl Iterator<Item = (Node<'n, 't>, &'t str)> {
        nodes.all().filter_map(|node| {
            let name = node.syntax().expr_name()?;
            let name = (name.ctx == ExprContext::Load).then_some(name.id.as_str())?;
            let mut scopes = [None].into_iter().chain(scopes_around(node).map(Some));
            let is_bound = scopes.any(|scope| self.names.contains(&(scope, name)));
            (!is_bound && !is_built_in(name)).then_some((node, name))
        })
    }
}

/// A lambda's or a comprehension's names count for the scope around it, which can only hide a fault.
fn scopes_around(node: Node<'_, '_>) -> impl Iterator<Item = usize> {
    let is_scope = |it: &Node<'_, '_>| {
        matches!(
            it.syntax(),
            AnyNodeRef::StmtFunctionDef(_) | AnyNodeRef::StmtClassDef(_)
        )
    };
    node.ancestors().filter(is_scope).map(Node::position)
}

fn name_bound_by<'t>(node: Node<'_, 't>) -> Option<&'t str> {
    Some(match node.syntax() {
        AnyNodeRef::ExprName(name) if name.ctx == ExprContext::Store => &name.id,
        AnyNodeRef::StmtFunctionDef(function) => &function.name,
        AnyNodeRef::StmtClassDef(class) => &class.name,
        AnyNodeRef::Parameter(parameter) => &parameter.name,
        AnyNodeRef::Alias(alias) => alias
            .asname
            .as_ref()
            .unwrap_or(&alias.name)
            .split('.')
            .next()?,
        AnyNodeRef::ExceptHandlerExceptHandler(handler) => handler.name.as_ref()?,
        AnyNodeRef::PatternMatchAs(pattern) => pattern.name.as_ref()?,
        AnyNodeRef::PatternMatchStar(pattern) => pattern.name.as_ref()?,
        AnyNodeRef::PatternMatchMapping(pattern) => pattern.rest.as_ref()?,
        AnyNodeRef::TypeParamTypeVar(parameter) => &parameter.name,
        AnyNodeRef::TypeParamTypeVarTuple(parameter) => &parameter.name,
        AnyNodeRef::TypeParamParamSpec(parameter) => &parameter.name,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Tree;

    #[test]
    fn a_name_is_unbound_only_if_no_scope_around_it_binds_it() {
        let text = "import a.b, c as d\ndef f[T](e, *g):\n  global h\n  i = lambda j: j\n  \
                    return a, c, d, f, T, e, g, i, len, __file__, [k for k in e], b\n\
                    match h:\n  case [*l, {**m}]: l, m, i\n";
        let tree = Tree::parse(text).unwrap();
        let nodes = Nodes::of(&tree);
        let bindings = Bindings::of(&nodes);
        let unbound = bindings.unbound_in(&nodes).map(|(_, name)| name);
        assert_eq!(Vec::from_iter(unbound), ["c", "b", "i"]);
    }
}
