//! The statements that a condition is made of.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::condition::Condition;
use crate::diagram::Elimination;
use crate::store;
use crate::table::Table;
use crate::unknown::Unknown;

/// "This unknown has this value", which is one variable of the diagram.
#[derive(Debug, Clone, PartialEq)]
pub struct Statement {
    pub unknown: Unknown,
    pub value: Rc<str>,
    variable: u32,
}

impl Statement {
    pub fn condition(&self) -> Condition {
        self.unknown.equals(&self.value)
    }
}

impl Condition {
    /// What remains of it once the statement is known to be true, or false.
    pub fn given(self, statement: &Statement, holds: bool) -> Self {
        self.eliminate(|variable, _| {
            if variable == statement.variable {
                Elimination::Set(holds)
            } else {
                Elimination::Keep
            }
        })
    }

    /// The statements that it really depends on, in the order in which they were met.
    pub fn statements(self) -> Vec<Statement> {
        store::with(|store| {
            let mut variables = Vec::new();
            let mut seen = FxHashSet::default();
            let mut pending = vec![self.edge];
            while let Some(next) = pending.pop() {
                if !next.is_constant() && seen.insert(next.node()) {
                    let node = store.diagram.top(next);
                    variables.push(node.variable);
                    pending.extend([node.low, node.high]);
                }
            }
            statements_of(&store.unknowns, variables)
        })
    }

    /// A few statements that make it hold if all others are false, or `None` if it never holds.
    pub fn example(self) -> Option<Vec<Statement>> {
        if self.is_false() {
            return None;
        }
        store::with(|store| {
            let mut variables = Vec::new();
            let mut rest = self.edge;
            while !rest.is_constant() {
                let node = store.diagram.top(rest);
                rest = node.low;
                if rest.is_false() {
                    variables.push(node.variable);
                    rest = node.high;
                }
            }
            Some(statements_of(&store.unknowns, variables))
        })
    }
}

/// The statements of these variables, each once and the oldest first.
fn statements_of(table: &Table, mut variables: Vec<u32>) -> Vec<Statement> {
    variables.sort_unstable();
    variables.dedup();
    let mut statements = Vec::new();
    for variable in variables {
        let meaning = &table.variables[variable as usize - 1];
        statements.push(Statement {
            unknown: Unknown(meaning.unknown),
            value: meaning.value.clone(),
            variable,
        });
    }
    statements
}
