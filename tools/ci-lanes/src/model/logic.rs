//! Conditions over named unknowns, as binary decision diagrams (BDDs).
//!
//! A BDD is a canonical form of a Boolean function, so asking whether a condition always or never
//! holds costs nothing. Its size can explode, so every operation here is bounded. One that passes
//! its bound gives `false` and marks the whole [`Logic`] as overflowed.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use anyhow::{Result, ensure};
use biodivine_lib_bdd::{Bdd, BddVariable, BddVariableSet, op_function};

/// The library numbers its variables with 16 bits.
const MAX_UNKNOWNS: u16 = 60_000;
const MAX_NODES: usize = 200_000;

/// A statement about a run that is true or false, but is not known to be either.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Unknown {
    /// A changed file matches the group `name` of the filter step with the index `step`.
    Group { step: usize, name: String },
    /// The change is prose-only.
    Prose,
    /// Something other than the change, such as the event, has this value.
    Equals { subject: String, value: String },
}

pub struct Logic {
    variables: BddVariableSet,
    /// The unknowns in the order in which they were met. The index of each is its variable's.
    unknowns: RefCell<Vec<Unknown>>,
    indices: RefCell<HashMap<Unknown, usize>>,
    overflowed: Cell<bool>,
}

impl Logic {
    /// The library names each variable up front, so room for more unknowns than needed costs time.
    pub fn with_room_for(unknowns: usize) -> Self {
        let count = unknowns.min(MAX_UNKNOWNS.into()) as u16;
        Self {
            variables: BddVariableSet::new_anonymous(count),
            unknowns: RefCell::default(),
            indices: RefCell::default(),
            overflowed: Cell::new(false),
        }
    }

    /// Nothing that was worked out may be reported unless this passes.
    pub fn stayed_in_bounds(&self, file: &str) -> Result<()> {
        ensure!(
            !self.overflowed.get(),
            "the conditions in {file} are too entangled to work out; split the workflow"
        );
        Ok(())
    }

    /// Notes that a bound was passed, and gives the stand-in for the true result.
    fn overflow(&self) -> Bdd {
        self.overflowed.set(true);
        self.constant(false)
    }

    pub fn constant(&self, value: bool) -> Bdd {
        if value {
            self.variables.mk_true()
        } else {
            self.variables.mk_false()
        }
    }

    /// The condition that holds exactly when `unknown` is true.
    pub fn variable(&self, unknown: Unknown) -> Bdd {
        let mut unknowns = self.unknowns.borrow_mut();
        let mut indices = self.indices.borrow_mut();
        let index = *indices.entry(unknown).or_insert_with_key(|unknown| {
            unknowns.push(unknown.clone());
            unknowns.len() - 1
        });
        if index >= self.variables.num_vars().into() {
            return self.overflow();
        }
        self.variables.mk_var(BddVariable::from_index(index))
    }

    /// The condition that `subject` has `value`.
    ///
    /// A subject has one value at a time. So a value's variable counts only if the variables of
    /// the values that were met before it are all false.
    pub fn equals(&self, subject: &str, value: &str) -> Bdd {
        let unknown = Unknown::Equals {
            subject: subject.into(),
            value: value.into(),
        };
        let mut condition = self.variable(unknown.clone());
        for earlier in self.earlier_values(subject, &unknown) {
            condition = self.and(&condition, &self.variable(earlier).not());
        }
        condition
    }

    /// The unknowns about `subject` that were met before `limit`.
    fn earlier_values(&self, subject: &str, limit: &Unknown) -> Vec<Unknown> {
        let mut earlier = Vec::new();
        for unknown in self.unknowns.borrow().iter() {
            if unknown == limit {
                break;
            }
            if matches!(unknown, Unknown::Equals { subject: other, .. } if other == subject) {
                earlier.push(unknown.clone());
            }
        }
        earlier
    }

    pub fn and(&self, one: &Bdd, other: &Bdd) -> Bdd {
        if one.is_true() || other.is_false() {
            return other.clone();
        }
        if other.is_true() || one.is_false() {
            return one.clone();
        }
        if self.overflowed.get() {
            return self.constant(false);
        }
        Bdd::binary_op_with_limit(MAX_NODES, one, other, op_function::and)
            .unwrap_or_else(|| self.overflow())
    }

    pub fn or(&self, one: &Bdd, other: &Bdd) -> Bdd {
        self.and(&one.not(), &other.not()).not()
    }

    pub fn all(&self, conditions: impl IntoIterator<Item = Bdd>) -> Bdd {
        let mut conditions: Vec<Bdd> = conditions.into_iter().collect();
        // The smallest go first, so that a plainly false one settles it before any costly work.
        conditions.sort_by_key(Bdd::size);
        let mut all = self.constant(true);
        for condition in &conditions {
            all = self.and(&all, condition);
        }
        all
    }

    pub fn any(&self, conditions: impl IntoIterator<Item = Bdd>) -> Bdd {
        let negations = conditions.into_iter().map(|condition| condition.not());
        self.all(negations).not()
    }

    /// The unknowns that the condition really depends on, in the order in which they were met.
    pub fn unknowns_in(&self, condition: &Bdd) -> Vec<Unknown> {
        let mut variables: Vec<BddVariable> = condition.support_set().into_iter().collect();
        variables.sort();
        let unknowns = self.unknowns.borrow();
        variables
            .into_iter()
            .map(|variable| unknowns[variable.to_index()].clone())
            .collect()
    }

    /// What remains of the condition once `unknown` is known to have `value`.
    pub fn given(&self, condition: &Bdd, unknown: &Unknown, value: bool) -> Bdd {
        let mut variables = condition.support_set().into_iter();
        let unknowns = self.unknowns.borrow();
        match variables.find(|variable| unknowns[variable.to_index()] == *unknown) {
            Some(variable) => condition.restrict(&[(variable, value)]),
            None => condition.clone(),
        }
    }

    /// The circumstances, such as the event, in which some change would make the condition hold.
    pub fn for_some_change(&self, condition: &Bdd) -> Bdd {
        let unknowns = self.unknowns.borrow();
        condition.exists_trigger(|variable| {
            let unknown = unknowns.get(variable.to_index());
            !matches!(unknown, Some(Unknown::Equals { .. }))
        })
    }

    /// A simple case in which the condition holds, in words, or `None` if it never does.
    pub fn example(&self, condition: &Bdd) -> Option<String> {
        // The case with the most false unknowns takes the fewest words.
        let case = condition.most_negative_valuation()?;
        let mut groups = Vec::new();
        let mut clauses = Vec::new();
        for unknown in self.unknowns_in(condition) {
            let holds = case.value(BddVariable::from_index(self.indices.borrow()[&unknown]));
            match unknown {
                Unknown::Group { name, .. } if holds => groups.push(format!("`{name}`")),
                Unknown::Prose if holds => clauses.push("the change is prose-only".into()),
                Unknown::Prose => clauses.push("the change is not prose-only".into()),
                Unknown::Equals { subject, value } if holds => {
                    clauses.push(format!("{subject} is '{value}'"));
                }
                Unknown::Group { .. } | Unknown::Equals { .. } => {}
            }
        }
        let about_groups = if groups.is_empty() {
            "no group is lit".into()
        } else {
            format!("only {} is lit", groups.join(" and "))
        };
        clauses.insert(0, about_groups);
        Some(clauses.join(" and "))
    }
}
