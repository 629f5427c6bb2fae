//! The common faults that parse, and that Python's compiler then refuses.

use std::collections::HashSet;

use ruff_python_ast::AnyNodeRef;
use ruff_text_size::Ranged;

use crate::error::{Error, ErrorKind};
use crate::nodes::{Node, Nodes};

pub fn check_compiles(nodes: &Nodes<'_>) -> Result<(), Error> {
    let found = nodes.all().find_map(|node| Some((node, fault_of(node)?)));
    found.map_or(Ok(()), |(node, message)| {
        let text = nodes.tree.text.as_bytes();
        let offset = node.syntax().start().into();
        Err(Error::at(ErrorKind::Syntax, text, offset, message))
    })
}

fn fault_of(node: Node<'_, '_>) -> Option<&'static str> {
    let scope = || node.blocks_around().find(|it| is_scope(*it));
    let function = || scope().and_then(Node::as_function);
    let is_in = |kind: fn(AnyNodeRef<'_>) -> bool| node.ancestors().any(|it| kind(it.syntax()));
    let is_awaiting = match node.syntax() {
        // A generator expression that awaits is asynchronous by itself.
        AnyNodeRef::ExprAwait(_) => !is_in(|it| it.is_expr_generator()),
        AnyNodeRef::StmtFor(statement) => statement.is_async,
        AnyNodeRef::StmtWith(statement) => statement.is_async,
        _ => false,
    };
    match node.syntax() {
        _ if is_awaiting && !function().is_some_and(|it| it.is_async) => {
            Some("this awaits outside an async function")
        }
        AnyNodeRef::StmtReturn(_) if function().is_none() => Some("`return` is outside a function"),
        AnyNodeRef::ExprYield(_) | AnyNodeRef::ExprYieldFrom(_)
            if function().is_none() && !is_in(|it| it.is_expr_lambda()) =>
        {
            Some("`yield` is outside a function")
        }
        AnyNodeRef::StmtBreak(_) | AnyNodeRef::StmtContinue(_) => {
            let mut blocks = node.ancestors().take_while(|it| !is_scope(*it));
            let is_in_loop =
                blocks.any(|it| it.syntax().is_stmt_for() || it.syntax().is_stmt_while());
            (!is_in_loop).then_some("this is outside a loop")
        }
        AnyNodeRef::Parameters(parameters) => {
            let names = parameters.iter().map(|it| it.name().as_str());
            has_repeat(names).then_some("two parameters have one name")
        }
        AnyNodeRef::Arguments(arguments) => {
            let names = arguments.keywords.iter().filter_map(|it| it.arg.as_deref());
            has_repeat(names).then_some("a keyword argument is given twice")
        }
        _ => None,
    }
}

fn is_scope(node: Node<'_, '_>) -> bool {
    node.syntax().is_stmt_function_def() || node.syntax().is_stmt_class_def()
}

fn has_repeat<'a>(mut names: impl Iterator<Item = &'a str>) -> bool {
    let mut seen = HashSet::new();
    !names.all(|name| seen.insert(name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Tree;

    #[test]
    fn a_statement_compiles_only_in_its_place() {
        let compiles = |text: &str| {
            Tree::parse(text).is_ok_and(|tree| check_compiles(&Nodes::of(&tree)).is_ok())
        };
        for (good, bad) in [
            ("def f(): return", "def f():\n  class C: return"),
            ("async def f(): await a", "def f(): await a"),
            ("f = lambda: (yield)", "yield"),
            ("while a:\n  if b: break", "while a:\n  def f(): break"),
            ("def f(a, b): pass", "def f(a, *a): pass"),
            ("f(a=1, **b, **c)", "f(a=1, a=2)"),
        ] {
            assert!(compiles(good) && !compiles(bad), "{bad}");
        }
    }
}
