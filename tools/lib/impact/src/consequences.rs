//! What follows from a definition or a name being different. A map has these as edges, and a change
//! needs them for the definitions that it adds.

use gw_python::Kind;

use crate::map::PytestRole;
use crate::node::{FileId, Node, Unnamed};
use crate::outline::Item;

/// pytest and unittest look these up in a test module by name.
const SPECIAL_IN_TEST_MODULES: [&str; 11] = [
    "__test__",
    "load_tests",
    "pytestmark",
    "setUpModule",
    "setup",
    "setup_function",
    "setup_module",
    "tearDownModule",
    "teardown",
    "teardown_function",
    "teardown_module",
];

pub fn of_item(file: FileId, item: &Item) -> Vec<Node> {
    let mut nodes: Vec<Node> = item
        .binds
        .iter()
        .map(|name| Node::Name(file, name.clone()))
        .collect();
    if !item.is_confined || item.binds.iter().any(|name| name == "*") {
        nodes.push(Node::Load(file));
    }
    if item.kind == Kind::Class {
        nodes.push(Node::Any(Unnamed::Subclass));
    }
    nodes
}

pub fn of_name(file: FileId, pytest_role: PytestRole, name: &str) -> Vec<Node> {
    let mut nodes = vec![Node::Module(file)];
    nodes.extend(in_pytest(file, pytest_role, name));
    nodes
}

/// What depends on this name because pytest looks for it.
pub fn in_pytest(file: FileId, pytest_role: PytestRole, name: &str) -> Option<Node> {
    let is_hook = name.starts_with("pytest_") || name.starts_with("collect_ignore");
    match pytest_role {
        PytestRole::Plugin if is_hook => Some(Node::Session),
        PytestRole::Collected if name == "pytest_plugins" => Some(Node::Session),
        // A package's `__init__.py` can have these too, and every test in the package loads it.
        _ if pytest_role != PytestRole::Plugin && SPECIAL_IN_TEST_MODULES.contains(&name) => {
            Some(Node::Load(file))
        }
        PytestRole::Collected if is_hook => Some(Node::Load(file)),
        _ => None,
    }
}
