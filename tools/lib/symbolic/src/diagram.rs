//! The nodes of a binary decision diagram, which all conditions share.
//!
//! Each Boolean function has exactly one form here, so "does this always hold?" is a comparison.
//! The newest variable is tested first. A formula that grows by one new variable at a time, as
//! those of a loop over jobs do, then grows by one node and shares all the rest.

use std::ops::Not;

use rustc_hash::FxHashMap;

use crate::source::Sources;

/// A diagram can grow exponentially, so work stops after this many steps at the latest.
pub const MAX_STEPS: usize = 3_000_000;

/// The operations recurse once for each variable, so they add stack when it runs low.
const STACK_RESERVE: usize = 64 * 1024;
const STACK_INCREMENT: usize = 1024 * 1024;

/// A formula in the diagram: twice the index of a node, plus one if the node is negated.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edge(u32);

impl Edge {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    pub fn is_false(self) -> bool {
        self == Self::FALSE
    }

    pub fn is_constant(self) -> bool {
        self.node() == 0
    }

    fn of_node(index: usize) -> Self {
        Self(2 * index as u32)
    }

    pub fn node(self) -> usize {
        self.0 as usize / 2
    }

    fn is_negated(self) -> bool {
        self.0 % 2 == 1
    }

    /// The conjunction, if it takes no look at the diagram.
    pub fn plain_conjunction(self, other: Self) -> Option<Self> {
        if self.is_false() || other.is_false() || self == !other {
            Some(Self::FALSE)
        } else if self == Self::TRUE || self == other {
            Some(other)
        } else if other == Self::TRUE {
            Some(self)
        } else {
            None
        }
    }
}

impl Not for Edge {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// "If `variable` then `high`, or else `low`". `high` is never negated, which makes forms unique.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node {
    pub variable: u32,
    pub low: Edge,
    pub high: Edge,
    /// Where the variables of this node and of those below it come from.
    pub sources: Sources,
}

pub struct Diagram {
    nodes: Vec<Node>,
    indices: FxHashMap<Node, usize>,
    conjunctions: FxHashMap<(Edge, Edge), Edge>,
    steps: usize,
    pub max_steps: usize,
}

/// What [`Diagram::eliminate`] does with a variable.
#[derive(Clone, Copy)]
pub enum Elimination {
    Keep,
    Set(bool),
    /// The result must hold for both of its values.
    ForAll,
}

impl Default for Diagram {
    fn default() -> Self {
        // Node 0 is the constant. Variables are numbered from 1, so it sorts below them all.
        let constant = Node {
            variable: 0,
            low: Edge::TRUE,
            high: Edge::TRUE,
            sources: Sources::NONE,
        };
        Self {
            nodes: vec![constant],
            indices: FxHashMap::default(),
            conjunctions: FxHashMap::default(),
            steps: 0,
            max_steps: MAX_STEPS,
        }
    }
}

impl Diagram {
    /// Once this is true, results are wrong.
    pub fn has_overflowed(&self) -> bool {
        self.steps > self.max_steps
    }

    /// The first test of a condition, with any negation applied to its branches.
    pub fn top(&self, condition: Edge) -> Node {
        let mut node = self.nodes[condition.node()];
        if condition.is_negated() {
            node.low = !node.low;
            node.high = !node.high;
        }
        node
    }

    pub fn variable(&mut self, variable: u32, sources: Sources) -> Edge {
        self.intern(Node {
            variable,
            low: Edge::FALSE,
            high: Edge::TRUE,
            sources,
        })
    }

    fn intern(&mut self, node: Node) -> Edge {
        let index = *self.indices.entry(node).or_insert(self.nodes.len());
        if index == self.nodes.len() {
            self.nodes.push(node);
        }
        Edge::of_node(index)
    }

    /// `own` says where the variable itself comes from.
    fn branch(&mut self, variable: u32, own: Sources, low: Edge, high: Edge) -> Edge {
        if low == high {
            return low;
        }
        if high.is_negated() {
            return !self.branch(variable, own, !low, !high);
        }
        let sources = own | self.top(low).sources | self.top(high).sources;
        self.intern(Node {
            variable,
            low,
            high,
            sources,
        })
    }

    /// `sources` has an entry for each variable.
    pub fn and(&mut self, one: Edge, other: Edge, sources: &[Sources]) -> Edge {
        if let Some(plain) = one.plain_conjunction(other) {
            return plain;
        }
        let key = (one.min(other), one.max(other));
        if let Some(&known) = self.conjunctions.get(&key) {
            return known;
        }
        self.steps += 1;
        if self.has_overflowed() {
            return Edge::FALSE;
        }
        let variable = self.top(one).variable.max(self.top(other).variable);
        let [one_low, one_high] = self.branches(one, variable);
        let [other_low, other_high] = self.branches(other, variable);
        let (low, high) = stacker::maybe_grow(STACK_RESERVE, STACK_INCREMENT, || {
            let low = self.and(one_low, other_low, sources);
            (low, self.and(one_high, other_high, sources))
        });
        let result = self.branch(variable, sources[variable as usize], low, high);
        self.conjunctions.insert(key, result);
        result
    }

    /// The condition where the variable is false, and where it is true.
    fn branches(&self, condition: Edge, variable: u32) -> [Edge; 2] {
        let node = self.top(condition);
        if node.variable == variable {
            [node.low, node.high]
        } else {
            [condition, condition]
        }
    }

    /// Removes variables from a condition, as `rule` says for each.
    pub fn eliminate(
        &mut self,
        condition: Edge,
        rule: &dyn Fn(u32) -> Elimination,
        sources: &[Sources],
        done: &mut FxHashMap<Edge, Edge>,
    ) -> Edge {
        if condition.is_constant() {
            return condition;
        }
        if let Some(&known) = done.get(&condition) {
            return known;
        }
        let node = self.top(condition);
        let (low, high) = stacker::maybe_grow(STACK_RESERVE, STACK_INCREMENT, || {
            let low = self.eliminate(node.low, rule, sources, done);
            (low, self.eliminate(node.high, rule, sources, done))
        });
        let result = match rule(node.variable) {
            Elimination::Keep => {
                self.branch(node.variable, sources[node.variable as usize], low, high)
            }
            Elimination::Set(false) => low,
            Elimination::Set(true) => high,
            Elimination::ForAll => self.and(low, high, sources),
        };
        done.insert(condition, result);
        result
    }
}
