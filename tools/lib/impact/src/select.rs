//! Follows a change through the map to the tests.
//!
//! `seeds` finds the nodes that the change itself makes different, with `module_seeds` for Python.
//! `walk` follows the edges. `load_checks` makes sure that something loads each affected module.

mod load_checks;
mod model;
mod module_seeds;
mod seeds;
mod walk;

use std::collections::BTreeSet;

use crate::change::{Change, ScoredModule};
use crate::map::{Content, PytestRole, TestMap, has_tests_in_class};
use crate::node::{FileId, Node};
use crate::reason::{Cause, ReachesAll, Reason};
use crate::shard::Split;
use crate::surroundings::Installed;
use crate::targets::{State, Target, Targets};
use crate::unusable::Unusable;
use model::Seeds;
pub use model::Selection;
pub use walk::Reach;

/// What a selection must allow for, besides the change.
#[derive(Default, Clone, Copy)]
pub struct Needs<'a> {
    /// Every test that can run a line of these modules is selected too.
    pub scored: &'a [ScoredModule],
    /// If this is set, the load checks are taken from its files. The targets are not narrowed.
    pub split: Option<&'a Split>,
    /// If this is set, the users of each variable and package that differs from the map are selected too.
    pub installed: Option<&'a Installed>,
}

impl TestMap {
    pub fn select(&self, changes: &[Change], needs: Needs<'_>) -> Result<Selection, Unusable> {
        let mut seeds = Seeds::of(self, changes)?;
        for module in needs.scored {
            seeds.add_scored(self, module)?;
        }
        if let Some(installed) = needs.installed {
            seeds.add_installed(self, installed);
        }
        let mut selection = Selection {
            whole_because: seeds.whole_because.take(),
            targets: std::mem::take(&mut seeds.targets),
            load_checks: Targets::default(),
            gone: std::mem::take(&mut seeds.gone),
            to_load: BTreeSet::new(),
            reach: Reach::new(self),
        };
        let mut to_load = seeds.to_load;
        selection.follow(self, seeds.nodes, Reason::Reached, &mut to_load)?;
        let unobserved = seeds::unobserved(self)?;
        selection.follow(self, unobserved, Reason::Unobserved, &mut BTreeSet::new())?;
        selection.add_tests_that_never_passed(self);

        // A module that no test file is sure to load needs all the tests that load it later.
        let mut unloaded = load_checks::add(self, &mut selection, &to_load, needs.split);
        while !unloaded.is_empty() && selection.whole_because.is_none() {
            let mut nodes = Vec::new();
            for file in unloaded {
                let reason = format!("{} may no longer load", self.file(file)?.path);
                nodes.push((Node::Load(file), reason.into()));
            }
            let before = to_load.clone();
            selection.follow(self, nodes, Reason::Reached, &mut to_load)?;
            unloaded = load_checks::add(self, &mut selection, &(&to_load - &before), needs.split);
        }
        self.bring_along(&mut selection.targets, &selection.gone);
        self.bring_along(&mut selection.load_checks, &selection.gone);
        for file in to_load {
            selection.to_load.insert(self.file(file)?.path.clone());
        }
        Ok(selection)
    }
}

impl Selection {
    fn follow(
        &mut self,
        map: &TestMap,
        seeds: Vec<(Node, Cause)>,
        reason_of: fn(Cause) -> Reason,
        to_load: &mut BTreeSet<FileId>,
    ) -> Result<(), Unusable> {
        for id in self.reach.spread(map, seeds)? {
            let cause = self.reach.reason(id);
            let target = match map.graph.node(id)? {
                Node::Test(index) => {
                    map.target_of(map.tests.get(index as usize).ok_or(Unusable::Damaged)?)
                }
                Node::Collection(file) if map.file(file)?.content != Content::Folder => {
                    Target::whole(&map.file(file)?.path)
                }
                // A test class that differs may have tests that the map lacks.
                Node::Name(file, name) if map.file(file)?.pytest_role == PytestRole::Collected => {
                    if !has_tests_in_class(map.tests_of(file), &name) {
                        continue;
                    }
                    Target {
                        file: map.file(file)?.path.clone(),
                        name,
                    }
                }
                Node::Definition(item) => {
                    to_load.insert(item.file);
                    continue;
                }
                Node::Session => {
                    self.whole_because.get_or_insert(ReachesAll::Session(cause));
                    continue;
                }
                _ => continue,
            };
            if !self.gone.holds(&target) {
                self.targets.add(target, &reason_of(cause));
            }
        }
        Ok(())
    }

    fn add_tests_that_never_passed(&mut self, map: &TestMap) {
        for (state, reason) in [
            (State::Failed, Reason::FailedWhenRecorded),
            (State::Skipped, Reason::SkippedWhenRecorded),
            (State::NotRecorded, Reason::NotRecorded),
        ] {
            for test in map.tests.iter().filter(|test| test.state == state) {
                let mut target = map.target_of(test);
                // Another shard collected this file, so this map cannot tell which tests it gains.
                if map.files[test.file.index()].pytest_role != PytestRole::Collected {
                    target.name.clear();
                }
                if !self.gone.holds(&target) {
                    self.targets.add(target, &reason);
                }
            }
        }
    }
}
