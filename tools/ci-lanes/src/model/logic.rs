//! Conditions over named unknowns, as binary decision diagrams.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use anyhow::{Result, ensure};
use biodivine_lib_bdd::{Bdd, BddVariable, BddVariableSet, op_function};

const MAX_UNKNOWNS: u16 = 60_000;
const MAX_NODES: usize = 200_000;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Unknown {
    /// Lit, in the filter step with this index.
    Group(usize, String),
    Prose,
    /// Something else has this value.
    Equals {
        subject: String,
        value: String,
    },
}

pub struct Logic {
    set: BddVariableSet,
    unknowns: RefCell<Vec<Unknown>>,
    indices: RefCell<HashMap<Unknown, usize>>,
    overflowed: Cell<bool>,
}

impl Logic {
    /// The library names each variable up front, so room for more than a workflow needs costs time.
    pub fn with_room_for(count: usize) -> Self {
        let (unknowns, indices, overflowed) = Default::default();
        Self {
            set: BddVariableSet::new_anonymous(count.min(MAX_UNKNOWNS.into()) as u16),
            unknowns,
            indices,
            overflowed,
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

    pub fn constant(&self, value: bool) -> Bdd {
        if value {
            self.set.mk_true()
        } else {
            self.set.mk_false()
        }
    }

    pub fn variable(&self, unknown: Unknown) -> Bdd {
        let mut unknowns = self.unknowns.borrow_mut();
        let index = *self
            .indices
            .borrow_mut()
            .entry(unknown.clone())
            .or_insert_with(|| {
                unknowns.push(unknown);
                unknowns.len() - 1
            });
        self.bounded(
            (index < self.set.num_vars().into())
                .then(|| self.set.mk_var(BddVariable::from_index(index))),
        )
    }

    /// A subject has one value at a time: each value's variable counts only if those named before it are false.
    pub fn equals(&self, subject: &str, value: &str) -> Bdd {
        let unknown = Unknown::Equals {
            subject: subject.into(),
            value: value.into(),
        };
        let own = self.variable(unknown.clone());
        let is_rival = |other: &Unknown| matches!(other, Unknown::Equals { subject: same, .. } if same == subject);
        let rivals: Vec<Unknown> = self
            .unknowns
            .borrow()
            .iter()
            .take_while(|it| **it != unknown)
            .filter(|it| is_rival(it))
            .cloned()
            .collect();
        rivals.into_iter().fold(own, |all, rival| {
            self.and(&all, &self.variable(rival).not())
        })
    }

    fn bounded(&self, result: Option<Bdd>) -> Bdd {
        result.unwrap_or_else(|| {
            self.overflowed.set(true);
            self.constant(false)
        })
    }

    pub fn and(&self, one: &Bdd, other: &Bdd) -> Bdd {
        match (one, other) {
            (_, _) if one.is_true() || other.is_false() => other.clone(),
            (_, _) if other.is_true() || one.is_false() => one.clone(),
            _ if self.overflowed.get() => self.constant(false),
            _ => self.bounded(Bdd::binary_op_with_limit(
                MAX_NODES,
                one,
                other,
                op_function::and,
            )),
        }
    }

    pub fn or(&self, one: &Bdd, other: &Bdd) -> Bdd {
        self.and(&one.not(), &other.not()).not()
    }

    /// One that is plainly false settles it before any costly work.
    pub fn all(&self, conditions: impl IntoIterator<Item = Bdd>) -> Bdd {
        let mut conditions: Vec<Bdd> = conditions.into_iter().collect();
        conditions.sort_by_key(Bdd::size);
        conditions
            .iter()
            .fold(self.constant(true), |all, next| self.and(&all, next))
    }

    pub fn any(&self, conditions: impl IntoIterator<Item = Bdd>) -> Bdd {
        self.all(conditions.into_iter().map(|condition| condition.not()))
            .not()
    }

    pub fn unknowns_in(&self, condition: &Bdd) -> Vec<Unknown> {
        let mut variables: Vec<_> = condition.support_set().into_iter().collect();
        variables.sort();
        variables
            .into_iter()
            .map(|variable| self.unknowns.borrow()[variable.to_index()].clone())
            .collect()
    }

    /// The condition with the unknowns for which `value` answers put in.
    pub fn given(&self, condition: &Bdd, value: impl Fn(&Unknown) -> Option<bool>) -> Bdd {
        let unknowns = self.unknowns.borrow();
        let values: Vec<_> = condition
            .support_set()
            .into_iter()
            .filter_map(|it| Some((it, value(&unknowns[it.to_index()])?)))
            .collect();
        condition.restrict(&values)
    }

    /// When some change would make the condition hold.
    pub fn for_some_change(&self, condition: &Bdd) -> Bdd {
        let unknowns = self.unknowns.borrow();
        condition.exists_trigger(|it| {
            !matches!(unknowns.get(it.to_index()), Some(Unknown::Equals { .. }))
        })
    }

    /// A simple case in which the condition holds, in words. `None` if it never does.
    pub fn example(&self, condition: &Bdd) -> Option<String> {
        let case = condition.most_negative_valuation()?;
        let (mut lit, mut others) = (Vec::new(), Vec::new());
        for unknown in self.unknowns_in(condition) {
            let holds = case.value(BddVariable::from_index(self.indices.borrow()[&unknown]));
            match unknown {
                Unknown::Group(_, name) => lit.extend(holds.then(|| format!("`{name}`"))),
                Unknown::Prose => others.push(format!(
                    "the change is {}prose-only",
                    if holds { "" } else { "not " }
                )),
                Unknown::Equals { subject, value } => {
                    others.extend(holds.then(|| format!("{subject} is '{value}'")))
                }
            }
        }
        let groups = if lit.is_empty() {
            "no group is lit".into()
        } else {
            format!("only {} is lit", lit.join(" and "))
        };
        Some([vec![groups], others].concat().join(" and "))
    }
}
