//! Finds the tests that can see what a run has left behind, where no recording has seen it left.

use crate::change::Change;
use crate::leftovers::{Leftover, News};
use crate::map::TestMap;
use crate::memory::{Memory, Place, PlaceKind};
use crate::node::Node;
use crate::reason::Reason;
use crate::select::model::{Seeds, Selection};
use crate::select::readers::Readers;
use crate::select::seeds;
use crate::targets::Targets;
use crate::timeline::{NewState, Seen, Timeline};
use crate::unusable::Unusable;

/// `start` and `leftovers` are of a run of `tests`, and `start` is empty if it is the recorded one. Each
/// map gives one selection, which may hold some of those tests again. Shards have each seen a part of
/// what is usual, so the maps judge together. `at_base` is what the same tests have left at the base,
/// if they have run there.
pub fn widen(
    maps: &[&TestMap],
    tests: &Targets,
    start: &[Memory],
    leftovers: &[Leftover],
    at_base: &[Leftover],
) -> Result<Vec<Selection>, Unusable> {
    let mut usual: Vec<_> = maps
        .iter()
        .map(|map| map.usual_leftovers())
        .collect::<Result<_, _>>()?;
    for leftover in at_base.iter().map(Leftover::that_may_be_unsteady) {
        usual.iter_mut().for_each(|it| it.add(&leftover));
    }
    let left_before = Vec::from_iter(usual.iter().flat_map(|it| it.left_before_by(tests)));
    for leftover in left_before.iter().filter(|it| !it.place.is_shared_by_all()) {
        let fields = leftover.that_may_be_unsteady();
        usual.iter_mut().for_each(|it| it.add(&fields));
    }
    let leftovers = Leftover::without(leftovers, &[at_base, &left_before].concat());
    let mut unusual = Vec::new();
    let mut counted = Vec::new();
    // Nobody was recorded to read a module that has never loaded before.
    let may_have_readers = |it: &&Leftover| {
        it.place.is_shared_by_all()
            || it.place.kind == PlaceKind::Fixtures
            || maps
                .iter()
                .any(|map| map.modules_of(&it.place.home).next().is_some())
    };
    for leftover in leftovers.iter().filter(may_have_readers) {
        let slot = (&leftover.place, leftover.name.as_str());
        match usual.iter().map(|it| it.news_in(leftover)).min() {
            Some(News::Usual) => {}
            Some(News::Counted) => counted.push(slot),
            Some(News::Unusual) | None => unusual.push(slot),
        }
    }
    if unusual.is_empty() && counted.is_empty() {
        return Ok(Vec::new());
    }
    let mut selections = Vec::new();
    for map in maps {
        let recorded = map.memory()?;
        let mut news = unusual.clone();
        for slot in &counted {
            let readers = map.readers_of(&[*slot], &recorded, start)?;
            if readers.whole_because().is_none() && readers.targets.intersection(tests).is_empty() {
                news.push(*slot);
            }
        }
        selections.push(map.readers_of(&news, &recorded, start)?);
    }
    Ok(selections)
}

/// Finds the readers of what a test has newly left in the project's memory, among the tests that come
/// after it. `at_base` are the timelines of the same tests at the base, if they have run there.
pub fn exposed_to_new_state(
    maps: &[&TestMap],
    tests: &Targets,
    start: &[Memory],
    timelines: &[Timeline],
    at_base: &[Timeline],
) -> Result<Vec<Selection>, Unusable> {
    if timelines.is_empty() {
        return Ok(Vec::new());
    }
    let mut seen = Seen::default();
    for map in maps {
        map.past_timelines()?.add_to(&mut seen);
    }
    for timeline in at_base {
        timeline.add_to(&mut seen);
    }
    let states = timelines.iter().flat_map(|it| it.new_state(&seen, tests));
    let states: Vec<NewState<'_>> = states.collect();
    if states.is_empty() {
        return Ok(Vec::new());
    }

    let mut selections = Vec::new();
    for map in maps {
        let recorded = map.memory()?;
        let mut selection = Selection::empty(map);
        for state in &states {
            let readers = map.readers_of(&state.slots, &recorded, start)?;
            let for_all = readers.whole_because();
            let for_all = for_all.map(|why| Reason::Reached(why.to_string().into()));
            for test in state.exposed {
                if let Some(reason) = readers.targets.reason_for(test).or(for_all.as_ref()) {
                    selection.targets.add(test.clone(), reason);
                }
            }
        }
        map.bring_along(&mut selection.targets, &Targets::default(), false);
        selections.push(selection);
    }
    Ok(selections)
}

impl TestMap {
    /// The tests that read or looked for these files, which a run has written.
    pub fn readers_of_files(&self, written: &[Change]) -> Result<Selection, Unusable> {
        let mut seeds = Seeds::default();
        for change in written {
            let mut nodes = seeds::path_nodes(self, change);
            // Reports come and go at the root, and many a tool lists that.
            nodes.retain(
                |node| !matches!(node, Node::Listing(folder) if self.file_id("") == Some(*folder)),
            );
            seeds.add(nodes, &format!("the tests wrote {}", change.path).into());
        }
        let mut selection = Selection::empty(self);
        selection.follow(self, &mut seeds, Reason::Reached)?;
        // What the session took from a file, it took before the tests.
        selection.reaching_all.clear();
        Ok(selection)
    }

    fn readers_of(
        &self,
        slots: &[(&Place, &str)],
        recorded: &[Memory],
        start: &[Memory],
    ) -> Result<Selection, Unusable> {
        let mut seeds = Seeds::default();
        for (session, recorded) in recorded.iter().enumerate() {
            let mut readers = Readers::new(self, recorded, start.get(session).unwrap_or(recorded));
            for &(place, name) in slots {
                // Only new code can use a class that the change adds.
                if place.kind == PlaceKind::Class
                    && readers.head.contains_key(place)
                    && !readers.recorded.contains_key(place)
                {
                    continue;
                }
                let cause = format!("the tests left {} changed", place.describe(name));
                readers.add(&mut seeds, place, name, &cause.into())?;
            }
        }
        let mut selection = Selection::empty(self);
        selection.follow(self, &mut seeds, Reason::Reached)?;
        self.bring_along(&mut selection.targets, &Targets::default(), false);
        Ok(selection)
    }
}
