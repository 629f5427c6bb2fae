//! Compares the head's snapshot with the recorded one.

use std::collections::HashSet;

use crate::memory::{Memory, Namespace, Place, PlaceKind};
use crate::node::{ANY_LIBRARY, Node, Unnamed};
use crate::reason::Cause;
use crate::select::model::Seeds;
use crate::select::module_seeds;
use crate::select::readers::Readers;
use crate::targets::Target;
use crate::unusable::Unusable;

pub fn add(
    seeds: &mut Seeds,
    readers: &mut Readers<'_>,
    recorded: &Memory,
    head: &Memory,
) -> Result<(), Unusable> {
    for before in &recorded.namespaces {
        match readers.head.get(&before.place).copied() {
            Some(now) if before.place.kind == PlaceKind::Tests => add_tests(seeds, before, now),
            Some(now) => add_slots(seeds, readers, before, now)?,
            None => add_lost(seeds, readers, before)?,
        }
    }
    for now in &head.namespaces {
        if !readers.recorded.contains_key(&now.place) {
            add_new(seeds, now);
        }
    }
    add_sharers_of_fixtures(seeds, head);
    Ok(())
}

fn add_slots(
    seeds: &mut Seeds,
    readers: &mut Readers<'_>,
    before: &Namespace,
    now: &Namespace,
) -> Result<(), Unusable> {
    let place = &before.place;
    for name in before.differing(now) {
        let versions = readers.versions(place, name);
        // A library's start time tells nothing. What holds the project's code may hide a real difference.
        let is_noise = versions.iter().any(|slot| slot.is_unsteady)
            && !versions.iter().any(|slot| slot.holds_project);
        if is_noise && place.is_shared_by_all() {
            continue;
        }
        let what = match (
            before.slots.contains_key(name),
            now.slots.contains_key(name),
        ) {
            (false, _) if place.kind != PlaceKind::Process => "is new",
            (_, false) if place.kind != PlaceKind::Process => "is gone",
            _ => "differs",
        };
        let cause = format!("{} {what} after import", place.describe(name));
        readers.add(seeds, place, name, &cause.into())?;
    }
    Ok(())
}

fn add_tests(seeds: &mut Seeds, before: &Namespace, now: &Namespace) {
    for name in before.differing(now) {
        let test = Target {
            file: before.place.home.clone(),
            name: name.to_owned(),
        };
        let cause: Cause = match (
            before.slots.contains_key(name),
            now.slots.contains_key(name),
        ) {
            (false, _) => format!("{test} is new").into(),
            (_, false) => format!("{test} is gone").into(),
            _ => format!("the cases, marks or fixtures of {test} differ").into(),
        };
        seeds.add([Node::Any(Unnamed::Test)], &cause);
        if !before.slots.contains_key(name) {
            seeds.edited_tests.insert(test.clone());
        }
        if now.slots.contains_key(name) {
            seeds.add_target(test, &cause);
        } else {
            seeds.add_gone(test, &cause);
        }
    }
}

fn add_new(seeds: &mut Seeds, now: &Namespace) {
    let Place { kind, home, class } = &now.place;
    match kind {
        PlaceKind::Tests => {
            let cause = format!("{home} has tests now").into();
            seeds.add_target(Target::whole(home), &cause);
            seeds.add([Node::Any(Unnamed::Test)], &cause);
        }
        PlaceKind::Class => {
            let cause = format!("the class `{class}` in {home} is new").into();
            seeds.add(now.as_subclass(), &cause);
        }
        _ => seeds.add(
            [Node::Any(Unnamed::Module)],
            &format!("{home} is loaded now").into(),
        ),
    }
}

fn add_lost(seeds: &mut Seeds, readers: &Readers<'_>, before: &Namespace) -> Result<(), Unusable> {
    let Place { kind, home, class } = &before.place;
    let cause: Cause = format!("{home} is no longer loaded").into();
    match kind {
        PlaceKind::Tests => {
            // The file may have ceased to load, which only a run of it shows.
            let cause = format!("{home} no longer gives its tests").into();
            seeds.add([Node::Any(Unnamed::Test)], &cause);
            if !seeds.gone.holds(&Target::whole(home)) {
                seeds.add_target(Target::whole(home), &cause);
            }
        }
        PlaceKind::Class => {
            let cause = format!("the class `{class}` in {home} is gone").into();
            seeds.add(before.as_subclass(), &cause);
        }
        PlaceKind::Module => {
            seeds.add([Node::Any(Unnamed::Module)], &cause);
            if let Some(file) = readers.map.file_id(home) {
                let outline = readers.map.outline(file)?.unwrap_or_default();
                seeds.add(module_seeds::all_of_module(file, &outline), &cause);
            }
        }
        PlaceKind::Library if class.is_empty() => {
            seeds.add([Node::Any(Unnamed::Module)], &cause);
            // Code can use a submodule that only some other module has imported.
            if let Some((package, name)) = home.rsplit_once('.')
                && readers.head.contains_key(&Place::new(*kind, package, ""))
            {
                let qualified = Node::Qualified(ANY_LIBRARY.into(), name.into());
                seeds.add([Node::Attribute(name.into()), qualified], &cause);
            }
        }
        _ => {}
    }
    Ok(())
}

/// What a test leaves in a shared fixture, such as a row in a database, need not show in memory.
fn add_sharers_of_fixtures(seeds: &mut Seeds, head: &Memory) {
    for (file, tests) in &head.shared_fixtures {
        let mut used: HashSet<&str> = HashSet::new();
        for (name, fixtures) in tests {
            let test = Target {
                file: file.clone(),
                name: name.clone(),
            };
            if let Some(shared) = fixtures.iter().find(|it| used.contains(it.as_str())) {
                let fixture = shared.rsplit("::").next().unwrap_or_default();
                let cause =
                    format!("an earlier test that is new or edited shares `{fixture}` with it");
                seeds.add_target(test.clone(), &cause.into());
            }
            if seeds.edited_tests.contains(&test) {
                used.extend(fixtures.iter().map(String::as_str));
            }
        }
    }
}
