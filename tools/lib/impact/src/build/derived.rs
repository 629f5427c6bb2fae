//! Adds the edges that the source shows: from each name to the definitions that read it, and from
//! each definition to the names that it binds.

use std::collections::{BTreeSet, HashMap, HashSet};

use gw_python::{Definition, Kind, Reference, Reflection, Uses};

use crate::build::layout;
use crate::build::names::Names;
use crate::build::table::Table;
use crate::consequences;
use crate::graph::GraphBuilder;
use crate::map::{PytestRole, has_test_named, has_tests_in_class};
use crate::node::{FileId, ItemId, Node, Unnamed};
use crate::outline::Item;

/// These only say how a method is bound.
const BINDING_DECORATORS: [&str; 3] = ["classmethod", "property", "staticmethod"];

struct Deriver<'t, 'a> {
    graph: &'t mut GraphBuilder,
    table: &'t Table<'a>,
    names: Names<'t, 'a>,
    /// The `Name` nodes that have their own edges already.
    linked_names: HashSet<Node>,
    /// The attributes in which results are kept. Only their readers need edges.
    kept_attributes: HashSet<&'a str>,
    files_binding: HashMap<&'a str, BTreeSet<FileId>>,
}

pub fn add(graph: &mut GraphBuilder, table: &mut Table<'_>) {
    layout::add(graph, table);
    let mut deriver = Deriver {
        graph,
        table,
        names: Names::new(table),
        linked_names: HashSet::new(),
        kept_attributes: HashSet::new(),
        files_binding: HashMap::new(),
    };
    let parsed: Vec<_> = table
        .file_ids()
        .filter_map(|file| Some((file, table.parsed[file.index()].as_ref()?)))
        .collect();
    for (file, module) in &parsed {
        for definition in module
            .definitions
            .list
            .iter()
            .filter(|definition| definition.class.is_none())
        {
            for name in &definition.binds {
                deriver.files_binding.entry(name).or_default().insert(*file);
            }
        }
        for (index, definition) in module.definitions.list.iter().enumerate() {
            deriver.add_kept(file.item(index), definition);
        }
    }
    for (file, module) in &parsed {
        deriver
            .graph
            .derive(&Node::Module(*file), &Node::Any(Unnamed::Module));
        let described = module.definitions.list.iter().zip(&module.outline.items);
        for (index, (definition, item)) in described.enumerate() {
            deriver.add_effects(file.item(index), definition, item);
            deriver.add_reads(file.item(index), definition);
        }
    }
    deriver.add_templates();
}

impl<'a> Deriver<'_, 'a> {
    fn pytest_role(&self, file: FileId) -> PytestRole {
        self.table.files[file.index()].pytest_role
    }

    fn add_effects(&mut self, id: ItemId, definition: &Definition, item: &Item) {
        let defined = Node::Definition(id);
        self.graph.derive(&defined, &Node::Code(id));
        self.graph.derive(&defined, &Node::Signature(id));
        if !definition.in_annotations.is_empty() {
            self.graph
                .derive(&Node::Signature(id), &Node::Any(Unnamed::Annotation));
        }
        for node in consequences::of_item(id.file, item) {
            self.link_name(&node);
            self.graph.derive(&defined, &node);
        }
        match definition.class {
            Some(class) => self
                .graph
                .derive(&defined, &Node::Definition(id.file.item(class))),
            None => {
                if let Some(user) =
                    consequences::in_pytest(id.file, self.pytest_role(id.file), &definition.name)
                {
                    self.graph.derive(&Node::Code(id), &user);
                }
            }
        }
        // Fixtures and plugins read a test module's values, and those can decide which tests it has.
        if self.pytest_role(id.file) == PytestRole::Collected && definition.kind == Kind::Statement
        {
            self.graph.derive(&defined, &Node::Collection(id.file));
        }
        // What holds no test now may gain some from its base, or cease to be deselected by a mark.
        let may_hold_tests =
            item.has_other_base || definition.name.to_lowercase().starts_with("test");
        if self.pytest_role(id.file) == PytestRole::Collected
            && may_hold_tests
            && !item.is_member
            && !self.has_tests(id.file, &definition.name)
        {
            self.graph.derive(&defined, &Node::Collection(id.file));
        }
    }

    fn has_tests(&self, file: FileId, name: &str) -> bool {
        let tests = self.table.tests_of(file);
        has_test_named(tests, name) || has_tests_in_class(tests, name)
    }

    fn add_reads(&mut self, id: ItemId, definition: &Definition) {
        let defined = Node::Definition(id);
        for import in &definition.imports {
            let resolved = self.names.resolve(id.file, &import.target);
            for name in resolved.names {
                self.link_name(&name);
                self.graph.derive(&name, &defined);
            }
            // Whoever holds this module can reach the modules that it imports.
            for file in resolved
                .modules
                .iter()
                .flat_map(|module| self.names.files_of(module))
            {
                self.graph
                    .derive(&Node::Module(file), &Node::Module(id.file));
                if import.binds == "*" && self.pytest_role(id.file) != PytestRole::Other {
                    self.graph.derive(&Node::Module(file), &Node::Load(id.file));
                }
            }
        }
        self.add_uses(id.file, &definition.at_import, &defined);
        self.add_uses(id.file, &definition.when_run, &Node::Code(id));
        for reference in &definition.in_annotations {
            // Only code that reads a function's annotations is affected by them. A class's are read
            // as it loads, by `dataclass` and its like.
            let is_field = definition.kind == Kind::Statement && definition.class.is_some();
            let reader = if is_field && definition.is_annotated {
                defined.clone()
            } else {
                Node::Signature(id)
            };
            self.add_reference(id.file, reference, &reader);
        }
    }

    fn add_uses(&mut self, file: FileId, uses: &Uses, reader: &Node) {
        for reference in &uses.references {
            self.add_reference(file, reference, reader);
        }
        for attribute in uses
            .attributes
            .iter()
            .filter(|name| self.kept_attributes.contains(name.as_str()))
        {
            self.graph
                .derive(&Node::Attribute(attribute.clone()), reader);
        }
        for reflection in &uses.reflection {
            let read = match reflection {
                Reflection::OwnNames => Node::Module(file),
                Reflection::Attributes => Node::Any(Unnamed::Attribute),
                Reflection::Docstrings => Node::Any(Unnamed::Docstring),
                Reflection::Annotations => Node::Any(Unnamed::Annotation),
                Reflection::Subclasses => Node::Any(Unnamed::Subclass),
                Reflection::Modules if uses.reflection.contains(&Reflection::Attributes) => {
                    Node::Any(Unnamed::Module)
                }
                Reflection::Modules => {
                    self.add_names_of_any_module(uses, reader);
                    continue;
                }
                Reflection::LineNumbers => continue,
            };
            self.graph.derive(&read, reader);
        }
    }

    /// A module from `sys.modules` may be any, so each attribute may be a name of any module.
    fn add_names_of_any_module(&mut self, uses: &Uses, reader: &Node) {
        for attribute in &uses.attributes {
            for file in self
                .files_binding
                .get(attribute.as_str())
                .into_iter()
                .flatten()
            {
                self.graph
                    .derive(&Node::Name(*file, attribute.clone()), reader);
            }
        }
    }

    fn add_reference(&mut self, file: FileId, reference: &Reference, reader: &Node) {
        let resolved = self.names.resolve(file, reference);
        for name in &resolved.names {
            self.link_name(name);
            self.graph.derive(name, reader);
        }
        for held in resolved
            .modules
            .iter()
            .flat_map(|module| self.names.files_of(module))
        {
            self.graph.derive(&Node::Module(held), reader);
        }
    }

    /// Gives a `Name` node its own edges, the first time that it comes up.
    fn link_name(&mut self, node: &Node) {
        let mut pending = vec![node.clone()];
        while let Some(node) = pending.pop() {
            let Node::Name(file, name) = &node else {
                continue;
            };
            if !self.linked_names.insert(node.clone()) {
                continue;
            }
            for consequence in consequences::of_name(*file, self.pytest_role(*file), name) {
                self.graph.derive(&node, &consequence);
            }
            let mut sources = Vec::new();
            if !self.names.is_bound(*file, name) && name != "__getattr__" {
                sources.push(Node::Name(*file, "__getattr__".into()));
            }
            for starred in self.names.starred(*file) {
                sources.push(Node::Name(starred, name.clone()));
                sources.push(Node::Name(starred, "__all__".into()));
            }
            for source in &sources {
                self.graph.derive(source, &node);
            }
            pending.extend(sources);
        }
    }

    /// A function that ran before the tests may have kept its result, and no experiment can tell.
    /// So all that it did counts for those who enter it, and for those who name it, since a cache
    /// around it would answer them in its place.
    fn add_kept(&mut self, id: ItemId, definition: &'a Definition) {
        let kept = Node::Kept(id);
        if !self.graph.has(&kept) {
            return;
        }
        self.graph.derive(&kept, &Node::Code(id));
        let mut decorators = definition.decorators.iter();
        let is_wrapped = decorators.any(|name| !BINDING_DECORATORS.contains(&name.as_str()));
        for name in &definition.binds {
            if definition.kind != Kind::Function {
                // The function is a lambda, or is inside a statement such as `try`.
                self.graph.derive(&kept, &Node::Definition(id));
            } else if definition.class.is_none() {
                let holder = Node::Name(id.file, name.clone());
                self.link_name(&holder);
                self.graph.derive(&kept, &holder);
            } else if is_wrapped && name.starts_with("__") {
                self.graph.derive(&kept, &Node::Definition(id));
            } else if is_wrapped {
                self.keep_in_attribute(&kept, name);
            }
        }
    }

    fn keep_in_attribute(&mut self, kept: &Node, name: &'a str) {
        let attribute = Node::Attribute(name.to_owned());
        self.graph.derive(kept, &attribute);
        self.graph
            .derive(&attribute, &Node::Any(Unnamed::Attribute));
        self.kept_attributes.insert(name);
    }

    fn add_templates(&mut self) {
        for file in self.table.file_ids() {
            let text = self.table.texts[file.index()].unwrap_or_default();
            let words =
                text.split(|character: char| !character.is_alphanumeric() && character != '_');
            for word in words.filter(|word| self.kept_attributes.contains(word)) {
                self.graph
                    .derive(&Node::Attribute(word.to_owned()), &Node::Content(file));
            }
        }
    }
}
