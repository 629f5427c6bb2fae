//! The unknowns of a store, and what each variable of its diagram says about them.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::diagram::Edge;
use crate::source::{Source, Sources};

/// A position in [`Table::subjects`].
pub type UnknownIndex = usize;

/// A variable of the diagram says that this unknown has this value.
pub struct Variable {
    pub unknown: UnknownIndex,
    pub value: Rc<str>,
}

/// All the unknowns and statements of a store.
pub struct Table {
    pub subjects: Vec<Subject>,
    by_name: FxHashMap<(Rc<str>, Source), UnknownIndex>,
    pub conditions: FxHashMap<(UnknownIndex, Rc<str>), Edge>,
    /// Variable `n` has the index `n - 1`.
    pub variables: Vec<Variable>,
    /// The source of variable `n` has the index `n`.
    pub sources: Vec<Sources>,
}

pub struct Subject {
    pub name: Rc<str>,
    pub source: Source,
    /// The unknown that this one was worked out from, or else itself.
    pub origin: UnknownIndex,
    /// When it has none of the values that were asked about so far.
    pub is_something_else: Edge,
}

impl Default for Table {
    fn default() -> Self {
        Self {
            subjects: Vec::new(),
            by_name: FxHashMap::default(),
            conditions: FxHashMap::default(),
            variables: Vec::new(),
            sources: vec![Sources::NONE],
        }
    }
}

impl Table {
    pub fn add(
        &mut self,
        name: Rc<str>,
        source: Source,
        origin: Option<UnknownIndex>,
    ) -> UnknownIndex {
        let unknown = self.subjects.len();
        self.subjects.push(Subject {
            name,
            source,
            origin: origin.unwrap_or(unknown),
            is_something_else: Edge::TRUE,
        });
        unknown
    }

    pub fn find_or_add(
        &mut self,
        name: &str,
        source: Source,
        origin: Option<UnknownIndex>,
    ) -> UnknownIndex {
        let key = (Rc::from(name), source);
        if let Some(&known) = self.by_name.get(&key) {
            return known;
        }
        let unknown = self.add(key.0.clone(), source, origin);
        self.by_name.insert(key, unknown);
        unknown
    }
}
