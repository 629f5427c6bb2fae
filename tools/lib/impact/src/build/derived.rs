//! Adds an edge from each name to the code that spells it. That is all that the source is asked.

use std::collections::HashSet;

use gw_python::{Definition, Reference, Reflection, Root, Uses};

use crate::build::table::Table;
use crate::graph::GraphBuilder;
use crate::memory::Memory;
use crate::node::{ANY_MODULE, FileId, ItemId, Node, Unnamed};

struct Deriver<'a> {
    graph: &'a mut GraphBuilder,
    /// Each name that stands for a module of the project somewhere.
    names_of_modules: HashSet<&'a str>,
}

pub fn add(graph: &mut GraphBuilder, table: &Table<'_>, memory: &[Memory]) {
    let slots = memory.iter().flat_map(|it| &it.namespaces).flat_map(|it| &it.slots);
    let aliases = slots.filter(|(_, slot)| slot.is_module && slot.holds_project);
    let mut names_of_modules: HashSet<&str> = aliases.map(|(name, _)| name.as_str()).collect();
    names_of_modules.extend(table.modules.iter().flat_map(|it| it.name.split('.')));
    let mut deriver = Deriver {
        graph,
        names_of_modules,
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
        // A lambda, or a function below `try`, is a part of the statement around it.
        if definition.has_inner_code {
            self.add_uses(id.file, &definition.at_import, &Node::Code(id));
        }
        // A condition binds a name that no code can spell, and that its branches read.
        for name in definition.binds.iter().filter(|name| name.contains(' ')) {
            self.graph.derive(&defined, &Node::Name(id.file, name.clone()));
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
        }
        let pairs = uses.pairs.iter();
        read.extend(pairs.filter_map(|(first, second)| self.qualified(first, second)));
        read.extend(uses.words.iter().map(|word| Node::Name(file, word.clone())));
        let attributes = || uses.attributes.union(&uses.words).cloned();
        read.extend(attributes().map(Node::Attribute));
        for reflection in &uses.reflection {
            match reflection {
                Reflection::OwnNames => read.push(Node::Module(file)),
                Reflection::Attributes => read.push(Node::Any(Unnamed::Attribute)),
                Reflection::Subclasses => read.push(Node::Any(Unnamed::Subclass)),
                Reflection::Modules => {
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
        pairs.filter_map(|pair| self.qualified(pair[0], pair[1])).collect()
    }

    fn qualified(&self, first: &str, second: &str) -> Option<Node> {
        let may_be_module = first == ANY_MODULE || self.names_of_modules.contains(first);
        may_be_module.then(|| Node::Qualified(first.into(), second.into()))
    }
}
