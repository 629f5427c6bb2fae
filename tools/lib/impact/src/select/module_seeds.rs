//! Finds what the edits of one module make different by themselves, and which of them act at import.

use std::collections::HashMap;

use crate::change::{Change, Version};
use crate::edits::{self, Edit, EditKind};
use crate::map::{PytestRole, TestMap};
use crate::node::{FileId, ItemId, Node};
use crate::outline::{Item, Outline};
use crate::reason::Cause;
use crate::select::model::{Seeds, Touched};
use crate::targets::Target;
use crate::unusable::Unusable;

pub fn add(
    seeds: &mut Seeds,
    map: &TestMap,
    change: &Change,
    cause: &Cause,
) -> Result<(), Unusable> {
    let file = map.file_id(&change.path);
    let recorded = file.map(|file| map.outline(file)).transpose()?.flatten();
    let (Some(file), Some(recorded)) = (file, recorded) else {
        seeds.add(file.map(Node::Outline), cause);
        // Nothing loaded this file when the map was made. The snapshot shows whether something does now.
        if let Version::Module(after) = &change.after {
            let acting = after.items.iter().filter(|item| !item.actions.is_empty());
            seeds
                .touched
                .extend(acting.map(|item| Touched::edit(&change.path, item, cause)));
        }
        return Ok(());
    };
    let before = match &change.before {
        Version::Recorded => Some(&recorded),
        Version::Module(outline) => Some(outline),
        Version::Absent | Version::Opaque => None,
    };
    match (before, &change.after) {
        (Some(before), Version::Module(after)) if before.fingerprint == after.fingerprint => {}
        (Some(before), Version::Module(after)) => {
            let module = EditedModule::new(map, file, &recorded)?;
            module.add_edits(seeds, before, after);
        }
        _ => {
            seeds.add(all_of_module(file, &recorded), cause);
            seeds.add([Node::Outline(file)], cause);
            let items = recorded.items.iter();
            seeds
                .touched
                .extend(items.map(|item| Touched::edit(&change.path, item, cause)));
            seeds.needs_memory = true;
        }
    }
    Ok(())
}

/// What differs if nothing is known of how a module does.
pub fn all_of_module(file: FileId, outline: &Outline) -> Vec<Node> {
    let items = (0..outline.items.len()).map(|index| file.item(index));
    let of_items = items.flat_map(|item| [Node::Code(item), Node::Signature(item)]);
    let of_module = [Node::Load(file), Node::Module(file)];
    of_module.into_iter().chain(of_items).collect()
}

struct EditedModule<'a> {
    file: FileId,
    path: &'a str,
    has_tests: bool,
    items: &'a [Item],
    /// The map's items by name. An edit applies to all that share its name.
    recorded: HashMap<&'a str, Vec<ItemId>>,
}

impl<'a> EditedModule<'a> {
    fn new(map: &'a TestMap, file: FileId, recorded: &'a Outline) -> Result<Self, Unusable> {
        let mut by_name: HashMap<&str, Vec<ItemId>> = HashMap::new();
        for (index, item) in recorded.items.iter().enumerate() {
            by_name
                .entry(&item.name)
                .or_default()
                .push(file.item(index));
        }
        Ok(Self {
            file,
            path: &map.file(file)?.path,
            has_tests: map.file(file)?.pytest_role == PytestRole::Collected,
            items: &recorded.items,
            recorded: by_name,
        })
    }

    fn nodes(&self, name: &str, node: fn(ItemId) -> Node) -> impl Iterator<Item = Node> {
        let items = self.recorded.get(name).into_iter().flatten();
        items.map(move |id| node(*id))
    }

    fn code_of(&self, edit: &Edit<'_>) -> Vec<Node> {
        let mut nodes = Vec::new();
        for id in self
            .recorded
            .get(edit.item.name.as_str())
            .into_iter()
            .flatten()
        {
            // An edited test runs, whichever part of it was edited.
            let nested = edit.nested_bodies_in(&self.items[id.index as usize]);
            match nested.filter(|_| !self.has_tests) {
                Some(edited) => nodes.extend(edited.iter().map(|at| Node::NestedBody(*id, *at))),
                None => nodes.push(Node::Code(*id)),
            }
        }
        nodes
    }

    fn add_edits(&self, seeds: &mut Seeds, before: &Outline, after: &Outline) {
        seeds.to_load.insert(self.file);
        if before.docstring != after.docstring {
            let cause = format!("the docstring of {} changed", self.path).into();
            seeds.touched.push(Touched::docstring_of(self.path, &cause));
            seeds.add([Node::Outline(self.file)], &cause);
            seeds.needs_memory = true;
        }
        for edit in edits::between(before, after) {
            let cause = format!("{} in {}", edit.describe(), self.path).into();
            let name = &edit.item.name;
            // A call takes no notice of a docstring or an annotation, and a default shows in the snapshot.
            if !matches!(edit.kind, EditKind::Docstring | EditKind::Signature) {
                seeds.add(self.code_of(&edit), &cause);
            }
            if !matches!(edit.kind, EditKind::Docstring | EditKind::Body) {
                seeds.add(self.nodes(name, Node::Signature), &cause);
            }
            if edit.kind != EditKind::Body {
                seeds.add([Node::Outline(self.file)], &cause);
                seeds
                    .touched
                    .push(Touched::edit(self.path, edit.item, &cause));
                seeds.needs_memory = true;
            }
            // Only a collection shows which later tests share a fixture with an edited one.
            if self.has_tests && edit.kind != EditKind::Docstring {
                seeds.needs_memory = true;
                seeds.edited_tests.insert(Target {
                    file: self.path.to_owned(),
                    name: name.replace('.', "::"),
                });
            }
        }
    }
}
