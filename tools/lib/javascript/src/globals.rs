//! The names that a module uses and does not bind, and how surely it needs each.

use oxc_ast::AstKind;
use oxc_semantic::{NodeId, Semantic};

use crate::module::{Global, Need};

/// Gives each name once, with the first of its surest uses.
pub(crate) fn of(semantic: &Semantic<'_>, line_of: &dyn Fn(u32) -> usize) -> Vec<Global> {
    let mut globals = Vec::new();
    for (name, references) in semantic.scoping().root_unresolved_references() {
        let uses = references.iter().map(|id| {
            let reference = semantic.scoping().get_reference(*id);
            let need = if reference.is_value() {
                need_at(reference.node_id(), semantic)
            } else {
                Need::Perhaps
            };
            (need, semantic.reference_span(reference).start)
        });
        globals.extend(uses.min().map(|(need, start)| Global {
            name: name.to_string(),
            line: line_of(start),
            need,
        }));
    }
    globals.sort();
    globals
}

fn need_at(node: NodeId, semantic: &Semantic<'_>) -> Need {
    let mut need = Need::OnLoad;
    for outer in semantic.nodes().ancestor_kinds(node) {
        match outer {
            AstKind::UnaryExpression(it) if it.operator.is_typeof() => return Need::Perhaps,
            AstKind::ConditionalExpression(_)
            | AstKind::IfStatement(_)
            | AstKind::LogicalExpression(_)
            | AstKind::SwitchCase(_)
            | AstKind::TSTypeQuery(_)
            | AstKind::TryStatement(_) => return Need::Perhaps,
            AstKind::ArrowFunctionExpression(_) | AstKind::Function(_) | AstKind::ClassBody(_) => {
                need = Need::WhenCalled;
            }
            _ => {}
        }
    }
    need
}
