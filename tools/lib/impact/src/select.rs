//! Follows a change through the map to the tests.
//!
//! `seeds` finds the nodes that the change itself makes different, with `module_seeds` for Python.
//! `differences` adds the slots that differ in memory, `doubts` those that may, and `readers` leads
//! from a slot to its nodes. `walk` follows the edges. `load_checks` makes sure that something loads
//! each affected module. After a run, `widen` looks at what it has left behind, and
//! `unset_state` at what it has not.

mod black_boxes;
mod differences;
mod doubts;
mod load_checks;
mod model;
mod module_seeds;
mod readers;
mod seeds;
mod unset_state;
mod walk;
mod widen;

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::mem::take;

use crate::change::{Change, ScoredModule};
use crate::map::{Content, PytestRole, TestMap};
use crate::memory::Memory;
use crate::named_tests::NamedTests;
use crate::node::{ItemId, Node, Unnamed};
use crate::reason::{Cause, ReachesAll, Reason};
use crate::shard::Split;
use crate::surroundings::Installed;
use crate::targets::{State, Target, Targets};
use crate::unusable::Unusable;
use black_boxes::BlackBoxes;
pub use model::Selection;
use model::{Seeds, Touched};
use readers::Readers;
pub use walk::Reach;
pub use widen::{exposed_to_new_state, widen};

/// What is known of the head's memory.
#[derive(Default, Clone, Copy)]
pub enum HeadMemory<'a> {
    /// Nobody has looked yet. `Selection::lacks_snapshot` tells whether that is worth it.
    #[default]
    NotAsked,
    /// There is a snapshot for each session of pytest.
    Seen(&'a [Memory]),
    /// This says why there is none.
    Unavailable(&'a str),
    /// The head cannot be run, and the selection need only be an estimate.
    Estimated,
}

/// What a selection must allow for, besides the change.
#[derive(Default, Clone, Copy)]
pub struct Needs<'a> {
    /// Every test that can run a line of these modules is selected too.
    pub scored: &'a [ScoredModule],
    /// If this is set, the load checks are taken from its files. The targets are not narrowed.
    pub split: Option<&'a Split>,
    /// If this is set, the users of each variable and package that differs from the map are selected too.
    pub installed: Option<&'a Installed>,
    pub memory: HeadMemory<'a>,
    /// These tests are selected whatever has changed.
    pub always: Option<&'a NamedTests>,
    /// Whether a test that failed when it was recorded must fail again, as it would in a whole run.
    /// A comparison with the base has no need of that, since it excuses such a failure.
    pub repeats_old_failures: bool,
}

impl Needs<'_> {
    pub fn estimate() -> Self {
        Self {
            memory: HeadMemory::Estimated,
            ..Self::default()
        }
    }
}

impl TestMap {
    pub fn select(&self, changes: &[Change], needs: Needs<'_>) -> Result<Selection, Unusable> {
        if self.is_outdated {
            return Ok(Selection {
                reaching_all: vec![ReachesAll::OutdatedMap],
                ..Selection::empty(self)
            });
        }
        let mut seeds = Seeds::of(self, changes)?;
        for module in needs.scored {
            seeds.add_scored(self, module)?;
        }
        if let Some(installed) = needs.installed {
            seeds.add_installed(self, installed);
        }
        let mut selection = Selection::empty(self);
        selection.follow(self, &mut seeds, Reason::Reached)?;
        seeds.nodes = seeds::unobserved(self)?;
        selection.follow(self, &mut seeds, Reason::Unobserved)?;
        if seeds.needs_memory {
            selection.compare_memory(self, &mut seeds, needs.memory)?;
        }
        selection.targets.remove_all(&selection.gone);
        selection.add_tests_that_never_passed(self);
        if let Some(always) = needs.always.filter(|it| !it.is_empty()) {
            selection.add_named(self, always);
        }

        // A module that no one test is sure to load needs all those that may.
        let unloaded = load_checks::add(self, &mut selection, &seeds.to_load, needs.split);
        for file in unloaded {
            if !load_checks::add_importer(self, &mut selection, file, needs.split)? {
                let cause = format!("{} may no longer load", self.file(file)?.path);
                seeds.add([Node::Load(file)], &cause.into());
            }
        }
        selection.follow(self, &mut seeds, Reason::Reached)?;
        if seeds.needs_one_test {
            load_checks::add_any(self, &mut selection, needs.split);
        }
        // A run shows whether a renamed test sets the same. Without one, nothing can.
        if selection.targets.is_empty() && !selection.gone.is_empty() {
            let is_gone = |test: &Target| selection.gone.holds(test);
            unset_state::add(self, &mut seeds, &is_gone, &|_| true)?;
            selection.follow(self, &mut seeds, Reason::Reached)?;
        }
        for targets in [&mut selection.targets, &mut selection.load_checks] {
            self.bring_along(targets, &selection.gone, needs.repeats_old_failures);
        }
        for file in seeds.to_load {
            selection.to_load.insert(self.file(file)?.path.clone());
        }
        Ok(selection)
    }
}

impl Selection {
    fn empty(map: &TestMap) -> Self {
        Self {
            reaching_all: Vec::new(),
            targets: Targets::default(),
            load_checks: Targets::default(),
            gone: Targets::default(),
            to_load: BTreeSet::new(),
            reach: Reach::new(map),
        }
    }

    fn compare_memory(
        &mut self,
        map: &TestMap,
        seeds: &mut Seeds,
        memory: HeadMemory<'_>,
    ) -> Result<(), Unusable> {
        let why_not = match memory {
            HeadMemory::NotAsked => "nothing shows what that leaves in memory",
            HeadMemory::Unavailable(why) => why,
            HeadMemory::Seen(head) if head.len() != map.sessions() => {
                "the test command starts pytest more or less often than it did"
            }
            HeadMemory::Seen(head) => return self.follow_slots(map, seeds, Some(head)),
            HeadMemory::Estimated => return self.follow_slots(map, seeds, None),
        };
        if self.reaching_all.is_empty() {
            self.reaching_all
                .push(ReachesAll::NoSnapshot(why_not.into()));
        }
        Ok(())
    }

    fn follow_slots(
        &mut self,
        map: &TestMap,
        seeds: &mut Seeds,
        head: Option<&[Memory]>,
    ) -> Result<(), Unusable> {
        let recorded = map.memory()?;
        let mut sessions = Vec::new();
        for (before, now) in recorded.iter().zip(head.unwrap_or(&recorded)) {
            let mut readers = Readers::new(map, before, now);
            differences::add(seeds, &mut readers, before, now)?;
            sessions.push((readers, BlackBoxes::new(map, before)?));
        }
        // A slot in doubt can touch further definitions, which bind further slots.
        loop {
            self.follow(map, seeds, Reason::Reached)?;
            if seeds.touched.is_empty() {
                return Ok(());
            }
            for touched in take(&mut seeds.touched) {
                for (readers, black_boxes) in &mut sessions {
                    doubts::add(seeds, readers, &touched, head.is_none())?;
                    for (place, name) in black_boxes.changed_by(map, &touched)? {
                        doubts::add_with_aliases(seeds, readers, place, name, &touched.cause)?;
                    }
                }
            }
        }
    }

    /// Takes over what the seeds hold, and follows their nodes. They get the definitions on the way.
    fn follow(
        &mut self,
        map: &TestMap,
        seeds: &mut Seeds,
        reason_of: fn(Cause) -> Reason,
    ) -> Result<(), Unusable> {
        self.reaching_all.append(&mut seeds.reaching_all);
        self.gone.extend(&seeds.gone);
        let mut definitions = Vec::new();
        for id in self.reach.spread(map, take(&mut seeds.nodes))? {
            let cause = self.reach.reason(id);
            let target = match map.graph.node(id)? {
                Node::Test(index) => {
                    map.target_of(map.tests.get(index as usize).ok_or(Unusable::Damaged)?)
                }
                Node::Collection(file) if map.file(file)?.content != Content::Folder => {
                    seeds.needs_memory = true;
                    Target::whole(&map.file(file)?.path)
                }
                Node::Definition(item) => {
                    definitions.push((item, cause));
                    continue;
                }
                Node::Any(Unnamed::Memory) => {
                    seeds.needs_memory = true;
                    continue;
                }
                Node::Any(Unnamed::Ending) => {
                    seeds.needs_one_test = true;
                    continue;
                }
                Node::Session => {
                    self.reaching_all.push(ReachesAll::Session(cause));
                    continue;
                }
                _ => continue,
            };
            if !self.gone.holds(&target) {
                self.targets.add(target, &reason_of(cause));
            }
        }
        self.targets.extend(&take(&mut seeds.targets));
        add_touched(map, seeds, definitions)
    }

    fn add_named(&mut self, map: &TestMap, named: &NamedTests) {
        for target in map.tests.iter().map(|test| map.target_of(test)) {
            if named.has_function(&target) && !self.gone.holds(&target) {
                self.targets.add(target, &Reason::Configured);
            }
        }
    }

    fn add_tests_that_never_passed(&mut self, map: &TestMap) {
        for (state, reason) in [
            (State::Failed, Reason::FailedWhenRecorded),
            (State::NotRecorded, Reason::NotRecorded),
        ] {
            for test in map.tests.iter().filter(|test| test.state == state) {
                let mut target = map.target_of(test);
                // Another shard collected this file, so this map cannot tell which tests it gains.
                if map.files[test.file.index()].pytest_role != PytestRole::Collected {
                    target.name.clear();
                }
                let has_run_here = state == State::NotRecorded && test.seconds > 0.0;
                let reason = if has_run_here {
                    &Reason::SkippedInDoubt
                } else {
                    &reason
                };
                if !self.gone.holds(&target) {
                    self.targets.add(target, reason);
                }
            }
        }
    }
}

fn add_touched(
    map: &TestMap,
    seeds: &mut Seeds,
    definitions: Vec<(ItemId, Cause)>,
) -> Result<(), Unusable> {
    let mut outlines = HashMap::new();
    for (id, cause) in definitions {
        let outline = match outlines.entry(id.file) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(map.outline(id.file)?.unwrap_or_default()),
        };
        let item = outline
            .items
            .get(id.index as usize)
            .ok_or(Unusable::Damaged)?;
        let path = &map.file(id.file)?.path;
        seeds.needs_memory = true;
        // One test will do, and it renews what the map knows of the module.
        seeds.to_load.insert(id.file);
        seeds.touched.push(Touched {
            path: path.clone(),
            item: item.clone(),
            is_edited: false,
            cause: format!("{cause}, which {path}:{} uses", item.line).into(),
        });
    }
    Ok(())
}
