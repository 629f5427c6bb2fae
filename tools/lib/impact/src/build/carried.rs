//! Carries the observed edges of an earlier map over, for all that this recording did not run again.

use std::collections::{BTreeMap, HashMap};

use crate::build::inputs::Earlier;
use crate::build::table::Table;
use crate::graph::{Edge, GraphBuilder};
use crate::map::{Content, Prerequisites, TestMap};
use crate::node::{FileId, ItemId, Node};
use crate::targets::State;
use crate::unusable::Unusable;

/// Says where the earlier map's files, definitions and tests are in the new one.
struct Renumbering {
    files: Vec<Option<FileId>>,
    items: Vec<Vec<Option<usize>>>,
    /// Only the tests whose records still hold are here.
    tests: Vec<Option<u32>>,
    /// Only the stretches that still have such a test are here.
    stretches: HashMap<u32, Node>,
}

pub fn add(
    graph: &mut GraphBuilder,
    table: &mut Table<'_>,
    earlier: &Earlier<'_>,
) -> Result<(), Unusable> {
    let old = earlier.map;
    let mut renumbering = Renumbering::new(old, table)?;
    renumbering.add_stretches(old, table)?;
    add_prerequisites(old, table, &renumbering);
    // A module that failed to load was seen only as far as its error, so then no old edge is dropped.
    let has_load_error = table
        .tests
        .iter()
        .any(|test| test.name.is_empty() && test.state == State::Failed);
    let mut nodes = Vec::new();
    for id in 0..old.graph.len() {
        nodes.push(renumbering.node(old.graph.node(id)?));
    }
    let mut new_ids = vec![None; nodes.len()];
    let mut new_id = |graph: &mut GraphBuilder, old_id: usize, node: &Node| {
        *new_ids[old_id].get_or_insert_with(|| graph.id(node))
    };
    for (old_id, from) in nodes.iter().enumerate() {
        let Some(from) = from else { continue };
        for edge in old.graph.edges(old_id)? {
            if let Some(to) = &nodes[edge.to]
                && edge.is_observed
                && (has_load_error || !was_seen_anew(to, table))
            {
                let (from, to) = (new_id(graph, old_id, from), new_id(graph, edge.to, to));
                graph.add(
                    from,
                    Edge {
                        to,
                        is_observed: true,
                    },
                );
            }
        }
    }

    let renumber = |id: &FileId| renumbering.file(*id);
    table
        .session_loads
        .extend(old.session_loads.iter().filter_map(renumber));
    for (file, id) in old.files.iter().zip(&renumbering.files) {
        let Some(id) = id.filter(|id| !table.loaded_now.contains(id)) else {
            continue;
        };
        table.files[id.index()]
            .loads
            .extend(file.loads.iter().filter_map(renumber));
        // Nothing shows what this module now does as it loads.
        if earlier.to_load.contains(&file.path) {
            table.files[id.index()].content = Content::Unsteady;
        }
    }
    Ok(())
}

fn add_prerequisites(old: &TestMap, table: &mut Table<'_>, renumbering: &Renumbering) {
    for entry in &old.prerequisites {
        // A test that has failed now could not show what it needs in order to pass.
        let now = table.test_index(&old.target_of(&old.tests[entry.test as usize]));
        let failed_now = now.filter(|index| table.tests[*index as usize].state == State::Failed);
        if let Some(test) = renumbering.tests[entry.test as usize].or(failed_now) {
            let earlier = entry
                .earlier
                .iter()
                .map(|index| old.target_of(&old.tests[*index as usize]));
            let earlier = earlier
                .filter_map(|target| table.test_index(&target))
                .collect();
            if failed_now.is_none() || table.prerequisites.iter().all(|it| it.test != test) {
                table.prerequisites.push(Prerequisites { test, earlier });
            }
        }
    }
}

/// A fixture or a function can do other things for other tests, so their old edges always stay.
fn was_seen_anew(user: &Node, table: &Table<'_>) -> bool {
    match user {
        Node::Load(file) | Node::Definition(ItemId { file, .. }) => table.loaded_now.contains(file),
        Node::Collection(path) => {
            table.collected_now.contains(path)
                && table.files[path.index()].content != Content::Folder
        }
        _ => false,
    }
}

impl Renumbering {
    fn new(old: &TestMap, table: &Table<'_>) -> Result<Self, Unusable> {
        let files: Vec<Option<FileId>> =
            old.files.iter().map(|file| table.id(&file.path)).collect();
        let mut items = Vec::new();
        for (index, new_id) in files.iter().enumerate() {
            let parsed = new_id.and_then(|id| table.parsed[id.index()].as_ref());
            items.push(match (old.outline(FileId(index as u32))?, parsed) {
                (Some(before), Some(now)) => before.partners_in(&now.outline),
                _ => Vec::new(),
            });
        }
        let mut tests = Vec::new();
        for test in &old.tests {
            let target = old.target_of(test);
            let is_kept = table.kept_tests.contains(&target);
            tests.push(if is_kept {
                table.test_index(&target)
            } else {
                None
            });
        }
        Ok(Self {
            files,
            items,
            tests,
            stretches: HashMap::new(),
        })
    }

    /// A stretch's number is higher than those of its parts, so those are settled before it.
    fn add_stretches(&mut self, old: &TestMap, table: &mut Table<'_>) -> Result<(), Unusable> {
        let mut ids_by_number = BTreeMap::new();
        for id in 0..old.graph.len() {
            if let Node::Stretch(number) = old.graph.node(id)? {
                ids_by_number.insert(number, id);
            }
        }
        for (number, id) in ids_by_number {
            for edge in old.graph.edges(id)? {
                if self.node(old.graph.node(edge.to)?).is_some() {
                    self.stretches.insert(number, table.new_stretch());
                    break;
                }
            }
        }
        Ok(())
    }

    fn file(&self, file: FileId) -> Option<FileId> {
        *self.files.get(file.index())?
    }

    fn item(&self, item: ItemId) -> Option<ItemId> {
        let index = (*self
            .items
            .get(item.file.index())?
            .get(item.index as usize)?)?;
        Some(self.file(item.file)?.item(index))
    }

    fn node(&self, node: Node) -> Option<Node> {
        Some(match node {
            Node::Content(file) => Node::Content(self.file(file)?),
            Node::Presence(file) => Node::Presence(self.file(file)?),
            Node::Listing(file) => Node::Listing(self.file(file)?),
            Node::Module(file) => Node::Module(self.file(file)?),
            Node::Load(file) => Node::Load(self.file(file)?),
            Node::Outline(file) => Node::Outline(self.file(file)?),
            Node::Rewritten(file) => Node::Rewritten(self.file(file)?),
            Node::Collection(file) => Node::Collection(self.file(file)?),
            Node::Name(file, name) => Node::Name(self.file(file)?, name),
            Node::Code(item) => Node::Code(self.item(item)?),
            Node::NestedBody(item, at) => Node::NestedBody(self.item(item)?, at),
            Node::Definition(item) => Node::Definition(self.item(item)?),
            Node::Signature(item) => Node::Signature(self.item(item)?),
            Node::Test(index) => Node::Test((*self.tests.get(index as usize)?)?),
            Node::Stretch(number) => self.stretches.get(&number)?.clone(),
            Node::ModuleName(_)
            | Node::Package(_)
            | Node::Attribute(_)
            | Node::Qualified(..)
            | Node::Members(_)
            | Node::Subclasses(_)
            | Node::Description(_)
            | Node::Any(_)
            | Node::Unobserved(_)
            | Node::Fixture(_)
            | Node::Variable(_)
            | Node::State(_)
            | Node::SetterOf(_)
            | Node::Session => node,
        })
    }
}
