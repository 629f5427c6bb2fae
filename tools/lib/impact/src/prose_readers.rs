//! What a map has seen of tests that read documents and docstrings.

use std::collections::HashSet;

use crate::map::TestMap;
use crate::node::Node;

impl TestMap {
    /// Whether anything read this file when the tests ran. A damaged map has seen nothing.
    pub fn has_seen_read(&self, path: &str) -> bool {
        let node = self.file_id(path).map(Node::Content);
        let id = node.and_then(|node| self.graph.find(&node).ok()?);
        id.is_some_and(|id| self.is_seen_used(id))
    }

    /// The names of the module's functions and classes whose docstring a test has read.
    pub fn docstrings_seen_read(&self, path: &str) -> HashSet<String> {
        let modules: Vec<_> = self.modules.iter().filter(|it| it.file == path).collect();
        let name_at = |id: usize| {
            let Ok(Node::Description(description)) = self.graph.node(id) else {
                return None;
            };
            let (module, qualified) = description.strip_suffix(".__doc__")?.split_once(':')?;
            let is_read = modules.iter().any(|it| it.name == module) && self.is_seen_used(id);
            qualified
                .rsplit('.')
                .next()
                .filter(|_| is_read)
                .map(String::from)
        };
        (0..self.graph.len()).filter_map(name_at).collect()
    }

    fn is_seen_used(&self, id: usize) -> bool {
        let edges = self.graph.edges(id);
        edges.is_ok_and(|edges| edges.iter().any(|edge| edge.is_observed))
    }
}
