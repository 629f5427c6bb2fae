//! Gives the safe answer for a touched definition whose effect the snapshots may not show.

use gw_python::Action;

use crate::memory::{Place, PlaceKind};
use crate::node::Node;
use crate::reason::{Cause, ReachesAll};
use crate::select::model::{Seeds, Touched};
use crate::select::module_seeds;
use crate::select::readers::Readers;
use crate::unusable::Unusable;

/// With `is_estimate` there is no snapshot of the head, and an edit is taken to change what it binds.
pub fn add(
    seeds: &mut Seeds,
    readers: &mut Readers<'_>,
    touched: &Touched,
    is_estimate: bool,
) -> Result<(), Unusable> {
    let Touched {
        path, item, cause, ..
    } = touched;
    let module = Place::new(PlaceKind::Module, path, "");
    if item
        .actions
        .iter()
        .any(|it| may_act_unseen(readers, &module, it))
    {
        seeds.reach_all(ReachesAll::Action(cause.clone()));
    }
    if !readers.recorded.contains_key(&module) || !readers.head.contains_key(&module) {
        return add_late(seeds, readers, &module, touched);
    }
    if item.has_rival {
        seeds.add(bodies_named(readers, path, &item.name)?, cause);
    }
    let place = match item.class() {
        "" => module,
        class => Place::new(PlaceKind::Class, path, class),
    };
    for name in &item.binds {
        let versions = readers.versions(&place, name);
        let opaque = versions.iter().find(|slot| slot.is_opaque);
        if opaque.is_none() && !item.has_rival && !(is_estimate && touched.is_edited) {
            continue;
        }
        add_with_aliases(seeds, readers, &place, name, cause)?;
    }
    Ok(())
}

/// A slot can hold a function that is nested in either rival, and its hash does not say in which.
fn bodies_named(readers: &Readers<'_>, path: &str, name: &str) -> Result<Vec<Node>, Unusable> {
    let Some(file) = readers.map.file_id(path) else {
        return Ok(Vec::new());
    };
    let outline = readers.map.outline(file)?.unwrap_or_default();
    let is_within = |own: &str| {
        own.strip_prefix(name)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    let items = outline
        .items
        .iter()
        .enumerate()
        .filter(|(_, it)| is_within(&it.name));
    Ok(items
        .map(|(index, _)| Node::Code(file.item(index)))
        .collect())
}

/// No hash shows that the other names of the same object differ too.
pub fn add_with_aliases(
    seeds: &mut Seeds,
    readers: &mut Readers<'_>,
    place: &Place,
    name: &str,
    cause: &Cause,
) -> Result<(), Unusable> {
    readers.add(seeds, place, name, cause)?;
    if let Some(slot) = readers.versions(place, name).first() {
        for (alias_place, alias) in readers.slots_with_value(slot.value) {
            if slot.is_opaque || alias == name {
                readers.add(seeds, alias_place, alias, cause)?;
            }
        }
    }
    Ok(())
}

/// A call into an object of the module shows in that object's slot. A function can act anywhere.
fn may_act_unseen(readers: &Readers<'_>, module: &Place, action: &Action) -> bool {
    match action {
        // What is no name of the module is built in, as `setattr` is.
        Action::Calls(name) => !readers.versions(module, name).is_empty(),
        // What `pytest.skip` and its like do shows in the collected tests.
        Action::CallsInto(name) if name == "pytest" => false,
        Action::CallsInto(name) => {
            let versions = readers.versions(module, name);
            versions.iter().any(|slot| slot.is_module || slot.is_opaque)
        }
    }
}

/// A late module loads only during a test, so no snapshot has it. Each import of it was seen.
fn add_late(
    seeds: &mut Seeds,
    readers: &mut Readers<'_>,
    module: &Place,
    touched: &Touched,
) -> Result<(), Unusable> {
    let Touched {
        path, item, cause, ..
    } = touched;
    let Some(file) = readers.map.file_id(path) else {
        return Ok(());
    };
    let Some(outline) = readers.map.outline(file)? else {
        return Ok(());
    };
    seeds.to_load.insert(file);
    let in_module = item.name.split('.').next().unwrap_or_default();
    for name in item.binds.iter().filter(|_| item.class().is_empty()) {
        readers.add(seeds, module, name, cause)?;
    }
    if !item.class().is_empty() {
        readers.add(seeds, module, in_module, cause)?;
    }
    for module in readers.module_names(path) {
        let description = |part| Node::Description(format!("{module}:{}.{part}", item.name));
        seeds.add(["__doc__", "__annotations__"].map(description), cause);
    }
    // A file that skips itself is late too, and only pytest can tell which tests it has.
    if !item.only_binds || !item.class().is_empty() || !readers.map.tests_of(file).is_empty() {
        seeds.add(module_seeds::all_of_module(file, &outline), cause);
    }
    Ok(())
}
