//! Finds the black boxes, such as a database connection, that a definition may change as its module loads.
//!
//! No snapshot shows that `ROWS = fill(DATABASE)` has put other rows into `DATABASE`.

use std::collections::HashMap;

use gw_python::Kind;

use crate::map::TestMap;
use crate::memory::{Memory, Place, PlaceKind};
use crate::node::{ItemId, Node};
use crate::select::model::Touched;
use crate::unusable::Unusable;

/// A global of a module, by its place and its name.
type Global<'a> = (&'a Place, &'a str);

pub struct BlackBoxes<'a> {
    all: Vec<Global<'a>>,
    /// Each definition has those that it names, and those that the functions name which it has entered.
    by_user: HashMap<ItemId, Vec<Global<'a>>>,
}

impl<'a> BlackBoxes<'a> {
    pub fn new(map: &TestMap, recorded: &'a Memory) -> Result<Self, Unusable> {
        let mut all = Vec::new();
        for namespace in &recorded.namespaces {
            if namespace.place.kind == PlaceKind::Module {
                let slots = namespace.slots.iter().filter(|(_, it)| it.is_black_box);
                all.extend(slots.map(|(name, _)| (&namespace.place, name.as_str())));
            }
        }
        let mut by_user: HashMap<ItemId, Vec<Global<'a>>> = HashMap::new();
        for global in &all {
            for user in definitions_using(map, *global)? {
                by_user.entry(user).or_default().push(*global);
            }
        }
        Ok(Self { all, by_user })
    }

    pub fn changed_by(
        &self,
        map: &TestMap,
        touched: &Touched,
    ) -> Result<Vec<Global<'a>>, Unusable> {
        let Touched { path, item, .. } = touched;
        let mut changed = Vec::new();
        if self.all.is_empty() || item.only_binds || item.kind == Kind::Import {
            return Ok(changed);
        }
        // The map does not know what a new version of a statement uses.
        if touched.is_edited && item.kind == Kind::Statement && item.class().is_empty() {
            changed.extend(self.all.iter().filter(|(place, _)| place.home == *path));
        }
        let Some(file) = map.file_id(path) else {
            return Ok(changed);
        };
        let outline = map.outline(file)?.unwrap_or_default();
        for (index, recorded) in outline.items.iter().enumerate() {
            if recorded.name == item.name {
                changed.extend(self.by_user.get(&file.item(index)).into_iter().flatten());
            }
        }
        Ok(changed)
    }
}

fn definitions_using(map: &TestMap, (place, name): Global<'_>) -> Result<Vec<ItemId>, Unusable> {
    let in_own_module = map
        .file_id(&place.home)
        .map(|file| Node::Name(file, name.into()));
    let in_others = map.modules_of(&place.home).filter_map(|module| {
        let last_part = module.name.rsplit('.').next()?;
        Some(Node::Qualified(last_part.into(), name.into()))
    });
    let mut pending: Vec<Node> = in_others.chain(in_own_module).collect();
    let mut definitions = Vec::new();
    while let Some(node) = pending.pop() {
        let Some(id) = map.graph.find(&node)? else {
            continue;
        };
        for edge in map.graph.edges(id)? {
            match map.graph.node(edge.to)? {
                Node::Definition(item) => definitions.push(item),
                code @ Node::Code(_) if !matches!(node, Node::Code(_)) => pending.push(code),
                _ => {}
            }
        }
    }
    Ok(definitions)
}
