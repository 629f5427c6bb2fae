//! Adds the edges for the names that an actor looked up, and for the namespaces that it listed.

use crate::build::table::Table;
use crate::graph::GraphBuilder;
use crate::node::{ANY_MODULE, Node};
use crate::recording::Trace;

pub fn add(graph: &mut GraphBuilder, table: &Table<'_>, trace: &Trace, user: &Node) {
    let mut used = Vec::new();
    used.extend(trace.looked_up.iter().cloned().map(Node::Attribute));
    used.extend(trace.listed_classes.iter().cloned().map(Node::Members));
    used.extend(
        trace
            .listed_subclasses
            .iter()
            .cloned()
            .map(Node::Subclasses),
    );
    used.extend(trace.described.iter().cloned().map(Node::Description));
    for module in &trace.listed_modules {
        used.extend(
            table
                .files_of_module(module)
                .iter()
                .copied()
                .map(Node::Module),
        );
    }
    for (module, name) in trace
        .looked_up_in_module
        .iter()
        .filter_map(|it| it.split_once(':'))
    {
        if module == ANY_MODULE {
            used.push(Node::Qualified(ANY_MODULE.into(), name.into()));
        }
        let files = table.files_of_module(module).iter();
        used.extend(files.map(|file| Node::Name(*file, name.into())));
    }
    for node in used {
        graph.observe(&node, user);
    }
}
