//! Finds the tests that may need what another test no longer sets in memory.

use crate::map::TestMap;
use crate::node::{Node, Unnamed};
use crate::reason::Reason;
use crate::select::model::{Seeds, Selection};
use crate::targets::{Target, Targets};
use crate::unusable::Unusable;

impl TestMap {
    /// A test was due if it has run or is gone.
    pub fn dependents_of_unset_state(
        &self,
        was_due: &dyn Fn(&Target) -> bool,
        is_unset: &dyn Fn(&str) -> bool,
    ) -> Result<Selection, Unusable> {
        let mut seeds = Seeds::default();
        add(self, &mut seeds, was_due, is_unset)?;
        let mut selection = Selection::empty(self);
        selection.follow(self, &mut seeds, Reason::Reached)?;
        self.bring_along(&mut selection.targets, &Targets::default(), false);
        Ok(selection)
    }
}

pub fn add(
    map: &TestMap,
    seeds: &mut Seeds,
    was_due: &dyn Fn(&Target) -> bool,
    is_unset: &dyn Fn(&str) -> bool,
) -> Result<(), Unusable> {
    let Some(all_setters) = map.graph.find(&Node::Any(Unnamed::Setter))? else {
        return Ok(());
    };
    for setter in map.graph.edges(all_setters)? {
        let Node::SetterOf(state) = map.graph.node(setter.to)? else {
            return Err(Unusable::Damaged);
        };
        if !is_unset(&state) {
            continue;
        }
        for edge in map.graph.edges(setter.to)? {
            let Node::Test(index) = map.graph.node(edge.to)? else {
                return Err(Unusable::Damaged);
            };
            let test = map.target_of(map.tests.get(index as usize).ok_or(Unusable::Damaged)?);
            if was_due(&test) {
                let (slot, _hash) = state.rsplit_once(' ').ok_or(Unusable::Damaged)?;
                let cause = format!("{test} no longer sets what it did in `{slot}`");
                seeds.add([Node::State(state.clone())], &cause.into());
            }
        }
    }
    Ok(())
}
