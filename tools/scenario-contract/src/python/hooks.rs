//! Finds the tags for which a hook keeps a scenario from running, or from failing.

use gw_python::ast::{AnyNodeRef, CmpOp, Expr};
use gw_python::{Node, Nodes, first_name, last_name};

use crate::skips::Skips;

const SKIPPING_WORDS: [&str; 5] = [
    "skip",
    "mark_skipped",
    "skipif",
    "xfail",
    "pytest_deselected",
];

/// Reads the functions whose names `is_hook` accepts. A tag is certain only in behave's plain
/// form, `if "tag" in scenario.effective_tags:` with a `skip` under it.
pub fn tags_that_hooks_skip(nodes: &Nodes<'_>, is_hook: impl Fn(&str) -> bool) -> Skips {
    let mut skips = Skips::default();
    let mut has_unknown_condition = false;
    for statement in nodes.all().filter(|node| node.is_statement()) {
        let blocks = statement.blocks_around();
        let is_in_a_hook = blocks
            .clone()
            .filter_map(Node::as_function)
            .any(|it| is_hook(&it.name));
        if !is_in_a_hook || !(statement.header_has_word(&SKIPPING_WORDS) || drops_items(statement))
        {
            continue;
        }
        for block in blocks
            .clone()
            .filter(|block| block.header_has_word(&["name"]))
        {
            skips.may_skip_names(strings(block));
        }
        if let Some(tag) = certain_tag(statement) {
            skips.skip(tag);
        }
        has_unknown_condition |= blocks.clone().flat_map(strings).next().is_none();
        skips.may_skip(blocks.chain([statement]).flat_map(strings));
    }
    // The tags may then stand in a table or a constant.
    if has_unknown_condition {
        skips.may_skip(nodes.all().filter_map(Node::as_text));
    }
    skips
}

/// Whether it is such as `items[:] = kept` or `items.remove(item)`.
fn drops_items(statement: Node<'_, '_>) -> bool {
    let changed = match statement.syntax() {
        AnyNodeRef::StmtAssign(it) => it.targets.iter().find(|target| target.is_subscript_expr()),
        AnyNodeRef::StmtExpr(it) => Some(&*it.value).filter(|it| last_name(it) == Some("remove")),
        _ => None,
    };
    changed.and_then(first_name) == Some("items")
}

fn certain_tag<'t>(statement: Node<'_, 't>) -> Option<&'t str> {
    let [condition, function] = Vec::from_iter(statement.blocks_around())[..] else {
        return None;
    };
    let test = condition.syntax().stmt_if()?.test.as_compare_expr()?;
    let ([CmpOp::In], [Expr::Attribute(tags)]) = (&*test.ops, &*test.comparators) else {
        return None;
    };
    let is_plain = &tags.attr == "effective_tags"
        && &function.as_function()?.name == "before_scenario"
        && matches!(
            last_name(&statement.syntax().stmt_expr()?.value),
            Some("skip" | "mark_skipped")
        );
    Some(test.left.as_string_literal_expr()?.value.to_str()).filter(|_| is_plain)
}

fn strings<'t>(statement: Node<'_, 't>) -> impl Iterator<Item = &'t str> {
    statement.header().filter_map(Node::as_text)
}
