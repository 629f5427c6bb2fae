//! Adds what follows from the order in which the tests ran: stretches, and tests that need earlier ones.

use std::collections::HashMap;
use std::ops::Range;

use crate::build::table::Table;
use crate::graph::GraphBuilder;
use crate::map::Prerequisites;
use crate::node::Node;
use crate::recording::{NeedSeen, Process, Recording};

/// Makes the nodes for the stretches of one process.
///
/// An edge from each stretch to each of its tests would be too many. So the run is halved again and
/// again, and a stretch leads to the few halves of which it is made.
pub struct Stretches<'r> {
    process: &'r Process,
    halves: HashMap<Range<usize>, Node>,
}

impl<'r> Stretches<'r> {
    pub fn of(process: &'r Process) -> Self {
        Self {
            process,
            halves: HashMap::new(),
        }
    }

    pub fn node(
        &mut self,
        graph: &mut GraphBuilder,
        table: &mut Table<'_>,
        wanted: &Range<usize>,
    ) -> Node {
        let mut parts = Vec::new();
        let whole_run = 0..self.process.order.len();
        let mut pending = vec![whole_run];
        while let Some(half) = pending.pop() {
            if wanted.start <= half.start && half.end <= wanted.end {
                parts.extend(self.half(graph, table, half));
            } else if wanted.start < half.end && half.start < wanted.end {
                pending.extend(split(&half));
            }
        }
        join(graph, table, &parts)
    }

    fn half(
        &mut self,
        graph: &mut GraphBuilder,
        table: &mut Table<'_>,
        half: Range<usize>,
    ) -> Option<Node> {
        if half.len() < 2 {
            let test = self.process.order.get(half.start)?;
            return table.test_index(test).map(Node::Test);
        }
        if !self.halves.contains_key(&half) {
            let parts = split(&half).map(|part| self.half(graph, table, part));
            let node = join(graph, table, &Vec::from_iter(parts.into_iter().flatten()));
            self.halves.insert(half.clone(), node);
        }
        self.halves.get(&half).cloned()
    }
}

fn split(range: &Range<usize>) -> [Range<usize>; 2] {
    let middle = range.start.midpoint(range.end);
    [range.start..middle, middle..range.end]
}

fn join(graph: &mut GraphBuilder, table: &mut Table<'_>, parts: &[Node]) -> Node {
    let node = table.new_stretch();
    for part in parts {
        graph.observe(&node, part);
    }
    node
}

pub fn add_prerequisites(table: &mut Table<'_>, recording: &Recording) {
    for process in &recording.processes {
        let mut needs: Vec<&NeedSeen> = process.needs.iter().collect();
        needs.sort_by_key(|need| need.test);
        let mut previous: Option<&NeedSeen> = None;
        for need in needs {
            // The one before it brings its own along, so they need not be listed again.
            let from = match previous {
                Some(other) if other.from == need.from => other.test,
                _ => need.from,
            };
            previous = Some(need);
            let Some((test, earlier)) = process
                .order
                .get(from..=need.test)
                .and_then(<[_]>::split_last)
            else {
                continue;
            };
            let earlier = earlier
                .iter()
                .filter_map(|it| table.test_index(it))
                .collect();
            let entry = table
                .test_index(test)
                .map(|test| Prerequisites { test, earlier });
            table.prerequisites.extend(entry);
        }
    }
}
