//! Tells the places in a module whose value is surely needed.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use gw_python::ast::AnyNodeRef;
use gw_python::{Node, Nodes};

use crate::files;

/// A place that is evaluated whenever its module loads, or whenever its function is called.
#[derive(Clone)]
pub(super) struct SureUse {
    pub line: usize,
    /// The lines of that function.
    pub function: Option<RangeInclusive<usize>>,
}

impl SureUse {
    pub fn of(node: Node<'_, '_>, nodes: &Nodes<'_>) -> Option<Self> {
        let mut blocks = node.blocks_around();
        let function = blocks.next();
        // Under a condition or a `try`, the value may never be needed.
        let is_certain =
            blocks.next().is_none() && function.is_none_or(|it| it.as_function().is_some());
        (is_certain && is_always_evaluated(node, !has_lazy_annotations(nodes))).then(|| Self {
            line: node.line(),
            function: function.map(|it| it.line()..=nodes.tree.last_line_of(it.syntax())),
        })
    }
}

/// From Python 3.14 on, a function's annotations are evaluated only if something asks for them.
fn has_lazy_annotations(nodes: &Nodes<'_>) -> bool {
    static NEEDS_3_14: LazyLock<bool> = LazyLock::new(|| {
        let root = files::project_root();
        let pinned = files::read(&root.join(".python-version")).unwrap_or_default();
        let manifest = files::read(&root.join("pyproject.toml")).unwrap_or_default();
        let required = manifest
            .lines()
            .find(|line| line.starts_with("requires-python"))
            .unwrap_or_default();
        let lowest = pinned
            .lines()
            .chain(required.split(['>', '=', '~', '"', '\'', ' ']))
            .find_map(|word| word.strip_prefix("3."));
        let minor = lowest.and_then(|rest| {
            rest.split(|it: char| !it.is_ascii_digit())
                .next()?
                .parse::<u32>()
                .ok()
        });
        minor.is_some_and(|minor| minor >= 14)
    });
    nodes.has_word("annotations") || *NEEDS_3_14
}

/// Whether a name is looked up whenever its statement runs.
fn is_always_evaluated(node: Node<'_, '_>, annotations_run: bool) -> bool {
    let inner_parts = [node].into_iter().chain(node.ancestors());
    let mut steps = inner_parts
        .zip(node.ancestors())
        .take_while(|(inner, _)| !inner.is_statement());
    steps.all(|(inner, outer)| match outer.syntax() {
        AnyNodeRef::StmtAnnAssign(it) => !inner.is(&it.annotation),
        AnyNodeRef::StmtFunctionDef(it) => {
            annotations_run || it.returns.as_ref().is_none_or(|returns| !inner.is(returns))
        }
        AnyNodeRef::Parameter(_) => annotations_run,
        AnyNodeRef::StmtAssert(it) => inner.is(&it.test),
        AnyNodeRef::ExprBoolOp(it) => inner.is(&it.values[0]),
        AnyNodeRef::ExprIf(it) => inner.is(&it.test),
        AnyNodeRef::ExprLambda(_)
        | AnyNodeRef::ExprGenerator(_)
        | AnyNodeRef::ExprListComp(_)
        | AnyNodeRef::ExprSetComp(_)
        | AnyNodeRef::ExprDictComp(_)
        | AnyNodeRef::TypeParams(_)
        | AnyNodeRef::StmtTypeAlias(_)
        | AnyNodeRef::ExceptHandlerExceptHandler(_)
        | AnyNodeRef::ElifElseClause(_)
        | AnyNodeRef::MatchCase(_) => false,
        _ => true,
    })
}
