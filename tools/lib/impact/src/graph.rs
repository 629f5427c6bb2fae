//! The map's graph, and a builder for it.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::node::Node;
use crate::packed::{self, Packed};
use crate::unusable::Unusable;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Graph {
    /// These are sorted by their encoding. A node's position here is its id.
    nodes: Packed,
    /// For each node, the gaps between the sorted numbers of its edges.
    edges: Packed,
}

/// An edge, without the node from which it starts.
#[derive(Clone, Copy)]
pub struct Edge {
    pub to: usize,
    /// Whether the recorder saw it. The other edges are derived from the source on each recording.
    pub is_observed: bool,
}

impl Edge {
    fn number(self) -> u32 {
        self.to as u32 * 2 + u32::from(self.is_observed)
    }

    fn from_number(number: u32) -> Self {
        Self {
            to: number as usize / 2,
            is_observed: number % 2 == 1,
        }
    }
}

impl Graph {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn node(&self, id: usize) -> Result<Node, Unusable> {
        self.nodes.get(id)
    }

    pub fn find(&self, node: &Node) -> Result<Option<usize>, Unusable> {
        let wanted = packed::encode(node);
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low.midpoint(high);
            match self.nodes.encoded(middle)?.cmp(&wanted) {
                Ordering::Less => low = middle + 1,
                Ordering::Greater => high = middle,
                Ordering::Equal => return Ok(Some(middle)),
            }
        }
        Ok(None)
    }

    pub fn edges(&self, id: usize) -> Result<Vec<Edge>, Unusable> {
        let gaps: Vec<u32> = self.edges.get(id)?;
        let mut edges = Vec::with_capacity(gaps.len());
        let mut number = 0_u32;
        for gap in gaps {
            number = number.saturating_add(gap);
            let edge = Edge::from_number(number);
            if edge.to >= self.len() {
                return Err(Unusable::Damaged);
            }
            edges.push(edge);
        }
        Ok(edges)
    }
}

#[derive(Default)]
pub struct GraphBuilder {
    ids: FxHashMap<Node, usize>,
    edges: Vec<Vec<u32>>,
}

impl GraphBuilder {
    pub fn id(&mut self, node: &Node) -> usize {
        if let Some(id) = self.ids.get(node) {
            return *id;
        }
        self.ids.insert(node.clone(), self.edges.len());
        self.edges.push(Vec::new());
        self.edges.len() - 1
    }

    pub fn has(&self, node: &Node) -> bool {
        self.ids.contains_key(node)
    }

    pub fn leads_anywhere(&self, node: &Node) -> bool {
        self.ids
            .get(node)
            .is_some_and(|id| !self.edges[*id].is_empty())
    }

    pub fn add(&mut self, from: usize, edge: Edge) {
        self.edges[from].push(edge.number());
    }

    pub fn observe(&mut self, from: &Node, to: &Node) {
        let (from, to) = (self.id(from), self.id(to));
        self.add(
            from,
            Edge {
                to,
                is_observed: true,
            },
        );
    }

    pub fn derive(&mut self, from: &Node, to: &Node) {
        let (from, to) = (self.id(from), self.id(to));
        self.add(
            from,
            Edge {
                to,
                is_observed: false,
            },
        );
    }

    pub fn finish(mut self) -> Graph {
        let mut sorted: Vec<(Vec<u8>, usize)> = self
            .ids
            .iter()
            .map(|(node, id)| (packed::encode(node), *id))
            .collect();
        sorted.sort_unstable();
        let mut final_ids = vec![0; sorted.len()];
        for (final_id, (_, id)) in sorted.iter().enumerate() {
            final_ids[*id] = final_id;
        }

        let mut graph = Graph::default();
        for (encoded, id) in sorted {
            let mut numbers = std::mem::take(&mut self.edges[id]);
            for number in &mut numbers {
                let edge = Edge::from_number(*number);
                *number = Edge {
                    to: final_ids[edge.to],
                    ..edge
                }
                .number();
            }
            numbers.sort_unstable();
            numbers.dedup();
            for index in (1..numbers.len()).rev() {
                numbers[index] -= numbers[index - 1];
            }
            graph.nodes.push(&encoded);
            graph.edges.push(&packed::encode(&numbers));
        }
        graph
    }
}
