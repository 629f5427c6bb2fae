//! Finds the nodes that the edits of one module make different.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use gw_python::Kind;

use crate::change::{Change, Version};
use crate::consequences;
use crate::edits::{self, Edit, EditKind};
use crate::map::{PytestRole, TestMap};
use crate::node::{FileId, ItemId, Node, Unnamed};
use crate::outline::{Imported, Item, Outline};
use crate::select::model::Seeds;
use crate::targets::Target;
use crate::unusable::Unusable;

struct EditedModule<'a> {
    map: &'a TestMap,
    file: FileId,
    path: &'a str,
    pytest_role: PytestRole,
    /// The map's items by name. An edit applies to all that share its name.
    recorded: HashMap<&'a str, Vec<ItemId>>,
    /// The first parts of the recorded tests' names.
    test_names: HashSet<&'a str>,
    bound_after: HashSet<&'a str>,
    /// The modules that both versions import.
    always_imported: HashSet<&'a str>,
}

pub fn add(
    seeds: &mut Seeds,
    map: &TestMap,
    file: FileId,
    change: &Change,
    reason: &Arc<str>,
) -> Result<(), Unusable> {
    let Some(recorded) = map.outline(file)? else {
        return Ok(());
    };
    let before = match &change.before {
        Version::Recorded => Some(&recorded),
        Version::Module(outline) => Some(outline),
        Version::Absent | Version::Opaque => None,
    };
    let (Some(before), Version::Module(after)) = (before, &change.after) else {
        let items = (0..recorded.items.len()).map(|index| Node::Definition(file.item(index)));
        seeds.add(
            [Node::Load(file), Node::Module(file)]
                .into_iter()
                .chain(items),
            reason,
        );
        return Ok(());
    };
    if before.fingerprint == after.fingerprint {
        return Ok(());
    }
    seeds.to_load.insert(file);
    if before.docstring != after.docstring {
        let reason = format!("the docstring of {} changed", change.path).into();
        seeds.add(
            [
                Node::Name(file, "__doc__".into()),
                Node::Module(file),
                Node::Any(Unnamed::Docstring),
            ],
            &reason,
        );
    }
    let module = EditedModule::new(map, file, &recorded, before, after)?;
    for edit in edits::between(before, after) {
        let reason = format!("{} in {}", edit.describe(), change.path).into();
        module.add_edit(seeds, &edit, &reason)?;
    }
    Ok(())
}

fn imported_modules(outline: &Outline) -> HashSet<&str> {
    let statements = outline
        .items
        .iter()
        .filter(|item| item.kind == Kind::Import);
    statements
        .flat_map(|item| &item.imports)
        .map(|import| import.module.as_str())
        .collect()
}

impl<'a> EditedModule<'a> {
    fn new(
        map: &'a TestMap,
        file: FileId,
        recorded: &'a Outline,
        before: &'a Outline,
        after: &'a Outline,
    ) -> Result<Self, Unusable> {
        let mut by_name: HashMap<&str, Vec<ItemId>> = HashMap::new();
        for (index, item) in recorded.items.iter().enumerate() {
            by_name
                .entry(&item.name)
                .or_default()
                .push(file.item(index));
        }
        Ok(Self {
            map,
            file,
            path: &map.file(file)?.path,
            pytest_role: map.file(file)?.pytest_role,
            recorded: by_name,
            test_names: map
                .tests_of(file)
                .iter()
                .filter_map(|test| test.name.split("::").next())
                .collect(),
            bound_after: after
                .items
                .iter()
                .flat_map(|item| &item.binds)
                .map(String::as_str)
                .collect(),
            always_imported: &imported_modules(before) & &imported_modules(after),
        })
    }

    fn nodes(&self, name: &str, node: fn(ItemId) -> Node) -> impl Iterator<Item = Node> {
        self.recorded
            .get(name)
            .into_iter()
            .flatten()
            .map(move |id| node(*id))
    }

    fn add_edit(
        &self,
        seeds: &mut Seeds,
        edit: &Edit<'_>,
        reason: &Arc<str>,
    ) -> Result<(), Unusable> {
        let item = edit.item;
        match edit.kind {
            EditKind::Body => seeds.add(self.nodes(&item.name, Node::Code), reason),
            EditKind::Signature => {
                seeds.add(self.nodes(&item.name, Node::Code), reason);
                seeds.add(self.nodes(&item.name, Node::Signature), reason);
                seeds.add([Node::Any(Unnamed::Annotation)], reason);
            }
            EditKind::Docstring => {
                seeds.add(self.nodes(&item.name, Node::Signature), reason);
                seeds.add([Node::Any(Unnamed::Docstring)], reason);
                // A decorator or a metaclass may make something of it, such as a command's help.
                if !item.is_confined || item.has_other_base {
                    seeds.add(self.nodes(&item.name, Node::Definition), reason);
                }
            }
            EditKind::Added | EditKind::Removed | EditKind::Moved | EditKind::Header => {
                self.add_definition(seeds, edit, reason)?;
            }
        }
        Ok(())
    }

    fn add_definition(
        &self,
        seeds: &mut Seeds,
        edit: &Edit<'_>,
        reason: &Arc<str>,
    ) -> Result<(), Unusable> {
        let item = edit.item;
        seeds.add(self.nodes(&item.name, Node::Definition), reason);
        seeds.add(consequences::of_item(self.file, item), reason);
        for name in &item.binds {
            seeds.add(
                consequences::of_name(self.file, self.pytest_role, name),
                reason,
            );
            if item.is_member {
                seeds.add(self.nodes(name, Node::Definition), reason);
            }
            if !self.bound_after.contains(name.as_str()) {
                seeds.add(self.loads_that_need(name)?, reason);
                if self.test_names.contains(name.as_str()) && !self.bound_after.contains("*") {
                    seeds.add_gone(
                        Target {
                            file: self.path.to_owned(),
                            name: name.clone(),
                        },
                        reason,
                    );
                }
            }
        }
        // A new base may register the class somewhere, and a script's block is only run on purpose.
        if item.has_other_base
            || item
                .imports
                .iter()
                .any(|import| self.may_load_something(import, edit.kind))
        {
            seeds.add([Node::Load(self.file)], reason);
        }
        if item.kind == Kind::Main {
            seeds.add([Node::Module(self.file)], reason);
        }
        if self.pytest_role == PytestRole::Collected && !item.is_member {
            self.add_new_tests(seeds, edit, reason);
        }
        Ok(())
    }

    /// The modules that read a name as they load. Without the name they fail, or take another path.
    fn loads_that_need(&self, name: &str) -> Result<Vec<Node>, Unusable> {
        let mut loads = Vec::new();
        let Some(id) = self
            .map
            .graph
            .find(&Node::Name(self.file, name.to_owned()))?
        else {
            return Ok(loads);
        };
        for edge in self.map.graph.edges(id)? {
            match self.map.graph.node(edge.to)? {
                // The module's own failure to load shows without this.
                Node::Definition(ItemId { file, .. }) | Node::Signature(ItemId { file, .. })
                    if file != self.file =>
                {
                    loads.push(Node::Load(file));
                }
                _ => {}
            }
        }
        Ok(loads)
    }

    /// Whether the edit of an import can change which modules load, or in what order.
    fn may_load_something(&self, import: &Imported, edit: EditKind) -> bool {
        // The imported name may be a fixture or a hook.
        if self.pytest_role != PytestRole::Other || import.module == "__future__" {
            return true;
        }
        let top_level = import.module.split('.').next().unwrap_or_default();
        let mut modules = self.map.modules.iter();
        let is_projects = top_level.is_empty()
            || modules.any(|module| module.name.split('.').next() == Some(top_level));
        if !is_projects {
            // Other modules may use a submodule that only this one has imported.
            let takes_submodule_away = edit != EditKind::Added
                && import.module.contains('.')
                && !self.always_imported.contains(import.module.as_str());
            return takes_submodule_away || !self.map.standard_names.contains(top_level);
        }
        let is_module_file = |path: &str| {
            path.trim_end_matches(".py")
                .split('/')
                .any(|part| part == import.name)
        };
        let may_be_submodule = self.map.files.iter().any(|file| is_module_file(&file.path));
        edit == EditKind::Moved
            || may_be_submodule
            || !self.always_imported.contains(import.module.as_str())
    }

    fn add_new_tests(&self, seeds: &mut Seeds, edit: &Edit<'_>, reason: &Arc<str>) {
        let Item { name, kind, .. } = edit.item;
        if self.test_names.contains(name.as_str()) || edit.kind == EditKind::Removed {
            return;
        }
        let has_tests_named_so = self.test_names.iter().any(|name| name.starts_with("test_"));
        if *kind == Kind::Function && name.starts_with("test_") && has_tests_named_so {
            seeds.add_target(
                Target {
                    file: self.path.to_owned(),
                    name: name.clone(),
                },
                reason,
            );
        } else if edit.kind == EditKind::Added || *kind == Kind::Class {
            // Only pytest can tell whether this is a test.
            seeds.add_target(Target::whole(self.path), reason);
        }
    }
}
