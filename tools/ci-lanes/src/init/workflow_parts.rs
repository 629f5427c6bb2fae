//! Reads the parts of an existing workflow. A part that is missing, or has another shape, is empty.

use gw_files::yaml::{Node, Value};

pub fn steps(job: &Node) -> impl Iterator<Item = &Node> {
    job.get("steps").into_iter().flat_map(Node::items)
}

pub fn lines_of(step: &Node) -> impl Iterator<Item = &str> {
    let script = step.get("run").map(text).unwrap_or_default();
    script
        .lines()
        .map(str::trim)
        .filter(|line| !line.starts_with('#'))
}

pub fn entries(mapping: Option<&Node>) -> &[(Node, Node)] {
    mapping.map(Node::entries).unwrap_or_default()
}

pub fn text(node: &Node) -> &str {
    node.text().unwrap_or_default()
}

/// An expression may name a secret, or a part of its workflow that the new one lacks.
pub fn holds_expression(node: &Node) -> bool {
    match &node.value {
        Value::Null => false,
        Value::Scalar { text, .. } => text.contains("${{"),
        Value::List(items) => items.iter().any(holds_expression),
        Value::Map(entries) => entries
            .iter()
            .any(|(key, value)| holds_expression(key) || holds_expression(value)),
    }
}
