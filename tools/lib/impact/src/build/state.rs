//! Adds the state that tests set in memory: who sets it, and who has never run without it.

use crate::build::table::Table;
use crate::graph::GraphBuilder;
use crate::node::{Node, Unnamed};
use crate::recording::{Actor, Recording, Trace};

pub fn add_dependents(graph: &mut GraphBuilder, trace: &Trace, user: &Node) {
    if matches!(trace.actor, Actor::Stretch(_)) {
        for state in &trace.set_state {
            graph.observe(&Node::State(state.clone()), user);
        }
    }
}

/// This comes after the edges of an earlier map, whose dependents may not have run again.
pub fn add_setters(graph: &mut GraphBuilder, table: &Table<'_>, recording: &Recording) {
    for trace in &recording.traces {
        let Some(test) = trace.actor.as_test().and_then(|it| table.test_index(it)) else {
            continue;
        };
        for state in &trace.set_state {
            if graph.leads_anywhere(&Node::State(state.clone())) {
                let setter = Node::SetterOf(state.clone());
                graph.observe(&Node::Any(Unnamed::Setter), &setter);
                graph.observe(&setter, &Node::Test(test));
            }
        }
    }
}
