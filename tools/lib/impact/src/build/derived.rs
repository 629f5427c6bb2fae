//! Adds an edge from each name to the code that spells it. That is all that the source is asked.

use std::collections::HashSet;

use gw_python::{Definition, Reference, Reflection, Root, Uses};

use crate::build::table::Table;
use crate::graph::GraphBuilder;
use crate::memory::{Memory, PlaceKind};
use crate::node::{ANY_LIBRARY, ANY_MODULE, AS_VALUE, FileId, ItemId, Node, Unnamed};

struct Deriver<'a> {
    graph: &'a mut GraphBuilder,
    /// Each name that stands for a module of the project somewhere.
    names_of_modules: HashSet<&'a str>,
    /// The names in each file that stand for a library's module.
    names_of_libraries: HashSet<(FileId, &'a str)>,
}

pub fn add(graph: &mut GraphBuilder, table: &Table<'_>, memory: &[Memory]) {
    let mut names_of_modules = HashSet::new();
    let mut names_of_libraries = HashSet::new();
    for namespace in memory.iter().flat_map(|it| &it.namespaces) {
        let file = table
            .id(&namespace.place.home)
            .filter(|_| namespace.place.kind == PlaceKind::Module);
        for (name, slot) in namespace.slots.iter().filter(|(_, slot)| slot.is_module) {
            if slot.holds_project {
                names_of_modules.insert(name.as_str());
            } else {
                names_of_libraries.extend(file.map(|file| (file, name.as_str())));
            }
        }
    }
    names_of_modules.extend(table.modules.iter().flat_map(|it| it.name.split('.')));
    let mut deriver = Deriver {
        graph,
        names_of_modules,
        names_of_libraries,
    };
    for file in table.file_ids() {
        let definitions = table.definitions(file).map_or(&[][..], |it| &it.list);
        let is_in_snapshot = table.in_snapshot.contains(&file);
        for (index, definition) in definitions.iter().enumerate() {
            deriver.add_definition(file.item(index), definition);
            if !is_in_snapshot {
                deriver.add_imports(file.item(index), definition);
            }
        }
    }
}

impl Deriver<'_> {
    fn add_definition(&mut self, id: ItemId, definition: &Definition) {
        let defined = Node::Definition(id);
        self.add_uses(id.file, &definition.at_import, &defined);
        self.add_uses(id.file, &definition.when_run, &Node::Code(id));
        // A lambda, or a function in a loop, is a part of the statement around it.
        if definition.has_inner_code {
            self.add_uses(id.file, &definition.at_import, &Node::Code(id));
        }
        for name in &definition.decides {
            self.graph
                .derive(&defined, &Node::Name(id.file, name.clone()));
        }
    }

    /// No snapshot shows what a late module's imports bind. One that binds a module counts as handing it on.
    fn add_imports(&mut self, id: ItemId, definition: &Definition) {
        for import in &definition.imports {
            for pair in self.pairs_in(&import.target) {
                self.graph.derive(&pair, &Node::Definition(id));
            }
        }
    }

    fn add_uses(&mut self, file: FileId, uses: &Uses, reader: &Node) {
        let mut read = Vec::new();
        for reference in &uses.references {
            if let (Root::Global, Some(first)) = (reference.root, reference.path.first()) {
                read.push(Node::Name(file, first.clone()));
            }
            read.extend(self.pairs_in(reference));
            let last = reference.path.last();
            read.extend(last.and_then(|name| self.qualified(name, AS_VALUE)));
        }
        let pairs = uses.pairs.iter();
        read.extend(pairs.filter_map(|(first, second)| self.qualified(first, second)));
        read.extend(uses.words.iter().map(|word| Node::Name(file, word.clone())));
        // In `json.dumps`, the second name is none of the project's.
        let globals: HashSet<&String> = uses
            .references
            .iter()
            .filter_map(|it| it.path.first())
            .collect();
        let is_library = |name: &String| {
            globals.contains(name) && self.names_of_libraries.contains(&(file, name))
        };
        let of_libraries = uses.pairs.iter().filter(|(first, _)| is_library(first));
        read.extend(of_libraries.map(|(_, it)| Node::Qualified(ANY_LIBRARY.into(), it.clone())));
        let of_objects = uses
            .pairs
            .iter()
            .filter(|(first, second)| !second.is_empty() && !is_library(first));
        let of_objects: Vec<&String> = of_objects.map(|(_, second)| second).collect();
        let attributes = || of_objects.iter().copied().chain(&uses.words).cloned();
        read.extend(attributes().map(Node::Attribute));
        for reflection in &uses.reflection {
            match reflection {
                Reflection::OwnNames => read.push(Node::Module(file)),
                Reflection::Attributes => read.push(Node::Any(Unnamed::Attribute)),
                Reflection::Subclasses => read.push(Node::Any(Unnamed::Subclass)),
                Reflection::Modules => {
                    if uses.reflection.contains(&Reflection::Attributes) {
                        read.push(Node::Any(Unnamed::Global));
                    }
                    read.push(Node::Any(Unnamed::Module));
                    read.extend(attributes().map(|it| Node::Qualified(ANY_MODULE.into(), it)));
                }
                Reflection::LineNumbers => {}
            }
        }
        for node in read {
            self.graph.derive(&node, reader);
        }
    }

    fn pairs_in(&self, reference: &Reference) -> Vec<Node> {
        let mut chain: Vec<&str> = reference.path.iter().map(String::as_str).collect();
        // A relative import begins at a package that it does not name.
        if matches!(reference.root, Root::Import { level: 1.. }) {
            chain.insert(0, ANY_MODULE);
        }
        chain.push("");
        let pairs = chain.windows(2);
        pairs
            .filter_map(|pair| self.qualified(pair[0], pair[1]))
            .collect()
    }

    fn qualified(&self, first: &str, second: &str) -> Option<Node> {
        let may_be_module = first == ANY_MODULE || self.names_of_modules.contains(first);
        may_be_module.then(|| Node::Qualified(first.into(), second.into()))
    }
}
