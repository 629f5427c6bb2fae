//! Which names a module binds, and which it reads although nothing has bound them.
//!
//! A binding on any path counts, so a name that is reported is missing on every path.

use std::collections::{HashMap, HashSet};

use ruff_python_ast::{AnyNodeRef, CmpOp, ExprContext};

use crate::nodes::{Node, Nodes, last_name};
use crate::standard::is_built_in;

/// With one of these a module can bind names that its source does not spell.
const BINDING_AT_RUN_TIME: [&str; 6] = ["globals", "locals", "vars", "exec", "modules", "builtins"];

/// The position of a function or a class, or none for the module.
type Scope = Option<usize>;

#[derive(Default)]
pub struct Bindings<'t> {
    /// The position of the first statement that can bind each name in each scope.
    first: HashMap<(Scope, &'t str), usize>,
    /// The names that are bound in a block which no import runs, such as `if TYPE_CHECKING:`.
    pub not_run: HashSet<&'t str>,
    /// The names that anything else than an import at the top level binds, in whatever scope.
    pub assigned: HashSet<&'t str>,
    /// Whether the module may have other names too, apart from those of an import with `*`.
    pub may_have_others: bool,
}

impl<'t> Bindings<'t> {
    pub fn of(nodes: &Nodes<'t>) -> Self {
        let mut bindings = Self::default();
        let has_unrun_blocks = nodes.has_any_word(&["TYPE_CHECKING", "__name__"]);
        for node in nodes.all() {
            match node.syntax() {
                // The function that declares these may be called at any time.
                AnyNodeRef::StmtGlobal(declared) => {
                    for name in &declared.names {
                        bindings.first.insert((None, name), 0);
                    }
                }
                AnyNodeRef::StmtNonlocal(declared) => {
                    for scope in scopes_around(node) {
                        let names = declared.names.iter();
                        bindings
                            .first
                            .extend(names.map(|name| ((Some(scope), name.as_str()), 0)));
                    }
                }
                _ => {}
            }
            let Some(name) = name_bound_by(node) else {
                continue;
            };
            if !(node.syntax().is_alias() && node.is_at_top_level()) {
                bindings.assigned.insert(name);
            }
            if has_unrun_blocks && node.blocks_around().any(is_not_run) {
                bindings.not_run.insert(name);
            } else {
                let key = (scopes_around(node).next(), name);
                bindings
                    .first
                    .entry(key)
                    .or_insert_with(|| node.statement().position());
            }
        }
        bindings.may_have_others = nodes.has_any_word(&BINDING_AT_RUN_TIME)
            || bindings.first.contains_key(&(None, "__getattr__"));
        bindings
    }

    pub fn of_module(&self) -> impl Iterator<Item = &'t str> {
        let global = self.first.keys().filter(|(scope, _)| scope.is_none());
        global.map(|(_, name)| *name)
    }

    /// Yields each use of a name that neither Python nor any scope around it has bound by then.
    pub fn unbound_in<'n>(
        &self,
        nodes: &'n Nodes<'t>,
    ) -> impl Iterator<Item = (Node<'n, 't>, &'t str)> {
        nodes.all().filter_map(|node| {
            let name = node.syntax().expr_name()?;
            let name = (name.ctx == ExprContext::Load).then_some(name.id.as_str())?;
            let mut scopes = [None].into_iter().chain(scopes_around(node).map(Some));
            let is_bound = scopes.any(|scope| {
                let first = self.first.get(&(scope, name));
                first.is_some_and(|&first| first < node.position() || !runs_once_in(scope, node))
            });
            (!is_bound && !is_built_in(name)).then_some((node, name))
        })
    }
}

/// Whether the node's statement stands directly in the scope, so that no later one has run before it.
fn runs_once_in(scope: Scope, node: Node<'_, '_>) -> bool {
    node.blocks_around().next().map(Node::position) == scope
}

/// Whether this is `if TYPE_CHECKING:` or `if __name__ == "__main__":`.
fn is_not_run(block: Node<'_, '_>) -> bool {
    let AnyNodeRef::StmtIf(branch) = block.syntax() else {
        return false;
    };
    let Some(test) = branch.test.as_compare_expr() else {
        return last_name(&branch.test) == Some("TYPE_CHECKING");
    };
    let text = test.comparators[0].as_string_literal_expr();
    last_name(&test.left) == Some("__name__")
        && *test.ops == [CmpOp::Eq]
        && text.is_some_and(|it| it.value == *"__main__")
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
        AnyNodeRef::ExprName(name) if name.ctx == ExprContext::Store => {
            // An annotation with no value binds nothing.
            let annotated = node.parent()?.syntax().stmt_ann_assign();
            annotated
                .is_none_or(|it| it.value.is_some())
                .then_some(&name.id)?
        }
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

    #[test]
    fn a_binding_counts_only_if_it_can_have_run() {
        for (text, is_unbound) in [
            ("a\na = 1", true),
            ("@a\ndef f(): pass\nimport a", true),
            ("def f():\n  a\n  a = 1", true),
            ("a: int\na", true),
            ("if TYPE_CHECKING: import a\ndef f(): a", true),
            ("if __name__ == '__main__': a = 1\ndef f(): a", true),
            ("if TYPE_CHECKING: import a\nelse: a = 1\na", false),
            ("def f(): a\na = 1", false),
            ("while 1:\n  a\n  a = 1", false),
            ("def f():\n  global a\n  a = 1\nf()\na", false),
            (
                "def f():\n  def g():\n    nonlocal a\n    a = 1\n  g()\n  a\n  a = 2",
                false,
            ),
            ("a = []\ndef f():\n  a\n  [a for a in ()]", false),
        ] {
            let tree = Tree::parse(text).unwrap();
            let nodes = Nodes::of(&tree);
            let bindings = Bindings::of(&nodes);
            let mut unbound = bindings.unbound_in(&nodes);
            assert_eq!(unbound.any(|(_, name)| name == "a"), is_unbound, "{text}");
        }
    }
}
