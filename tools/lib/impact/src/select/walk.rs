//! Walks the graph breadth first, and remembers how it came to each node.

use std::sync::Arc;

use crate::map::TestMap;
use crate::node::Node;
use crate::unusable::Unusable;

/// The nodes that a change reaches.
pub struct Reach {
    steps: Vec<Option<Step>>,
    reasons: Vec<Arc<str>>,
}

#[derive(Clone, Copy)]
struct Step {
    /// A seed comes from itself.
    from: u32,
    /// The position in `reasons` of the reason for the seed.
    reason: u32,
}

impl Reach {
    pub(crate) fn new(map: &TestMap) -> Self {
        Self {
            steps: vec![None; map.graph.len()],
            reasons: Vec::new(),
        }
    }

    /// Returns the nodes that are reached now and were not before, the nearest first.
    pub(crate) fn spread(
        &mut self,
        map: &TestMap,
        seeds: Vec<(Node, Arc<str>)>,
    ) -> Result<Vec<usize>, Unusable> {
        let mut reached = Vec::new();
        for (node, reason) in seeds {
            if let Some(id) = map.graph.find(&node)?
                && self.steps[id].is_none()
            {
                self.steps[id] = Some(self.seed(id, reason));
                reached.push(id);
            }
        }
        let mut next = 0;
        while let Some(&from) = reached.get(next) {
            next += 1;
            let reason = self.steps[from].map_or(0, |step| step.reason);
            for edge in map.graph.edges(from)? {
                if self.steps[edge.to].is_none() {
                    self.steps[edge.to] = Some(Step {
                        from: from as u32,
                        reason,
                    });
                    reached.push(edge.to);
                }
            }
        }
        Ok(reached)
    }

    fn seed(&mut self, id: usize, reason: Arc<str>) -> Step {
        self.reasons.push(reason);
        Step {
            from: id as u32,
            reason: self.reasons.len() as u32 - 1,
        }
    }

    pub(crate) fn reason(&self, id: usize) -> Arc<str> {
        self.steps[id].map_or_else(
            || "".into(),
            |step| self.reasons[step.reason as usize].clone(),
        )
    }

    pub(crate) fn cause_of_seed(&self, id: usize) -> Option<Arc<str>> {
        let is_seed = self.steps[id].is_some_and(|step| step.from as usize == id);
        is_seed.then(|| self.reason(id))
    }

    /// The nodes from a seed to this one. It is empty if the node was not reached.
    pub(crate) fn chain_to(&self, mut id: usize) -> Vec<usize> {
        let mut chain = Vec::new();
        while let Some(step) = self.steps[id] {
            chain.push(id);
            if step.from as usize == id {
                break;
            }
            id = step.from as usize;
        }
        chain.reverse();
        chain
    }
}
