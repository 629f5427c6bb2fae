//! Gives the safe answer for a module whose code has been rewritten, as by typeguard.
//!
//! The source no longer says what such a function does, and its line may not even say which one it is.
//! So each function may depend on all of the file, on all that its statements use, and on the rewriter.

use crate::build::table::Table;
use crate::graph::GraphBuilder;
use crate::node::Node;
use crate::recording::Trace;

pub fn add_rewriter(graph: &mut GraphBuilder, table: &Table<'_>, trace: &Trace, user: &Node) {
    for file in table.ids(&trace.rewrote) {
        graph.observe(user, &Node::Rewritten(file));
        graph.observe(&Node::Content(file), &Node::Rewritten(file));
    }
}

/// This must come after the edges of the earlier map, which may have seen the rewriting.
pub fn add_definitions(graph: &mut GraphBuilder, table: &Table<'_>) {
    for file in table.file_ids() {
        let rewritten = Node::Rewritten(file);
        if !graph.has(&rewritten) {
            continue;
        }
        // Whoever entered a line that belongs to no definition depends on the file's content.
        graph.derive(&rewritten, &Node::Content(file));
        let count = table.definitions(file).map_or(0, |it| it.list.len());
        for item in (0..count).map(|index| file.item(index)) {
            graph.derive(&Node::Definition(item), &rewritten);
            graph.derive(&rewritten, &Node::Code(item));
        }
    }
}
