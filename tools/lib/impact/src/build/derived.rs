//! Adds the edges that the source shows: from each name to the definitions that read it, and from
//! each definition to the names that it binds.

use std::collections::{BTreeSet, HashMap, HashSet};

use gw_python::{Definition, Kind, Reference, Reflection, Root, Store, Uses};

use crate::build::layout;
use crate::build::names::Names;
use crate::build::table::Table;
use crate::consequences;
use crate::graph::GraphBuilder;
use crate::map::{Origin, PytestRole, has_test_named, has_tests_in_class};
use crate::memoizers::{Memoizer, Memoizers};
use crate::node::{FileId, ItemId, Node, Unnamed};
use crate::outline::Item;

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

pub fn add(graph: &mut GraphBuilder, table: &mut Table<'_>, memoizers: &Memoizers<'_>) {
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
        for memoizer in memoizers.of(module.definitions) {
            deriver.add_memoizer(*file, &memoizer);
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

    fn add_memoizer(&mut self, file: FileId, memoizer: &Memoizer<'a>) {
        // The recorder is told only of the memoizers in git's files.
        if self.table.files[file.index()].origin != Origin::Git {
            self.graph.derive(&Node::Content(file), &Node::Load(file));
        }
        for id in self.table.items_at(file, *memoizer.function.lines.start()) {
            let kept = Node::Kept(id);
            self.graph.derive(&Node::Code(id), &kept);
            if memoizer.may_skip || memoizer.is_wrapped {
                self.graph.derive(&kept, &Node::Code(id));
            }
            if memoizer.is_wrapped {
                self.add_wrapped(id, memoizer);
            }
            for store in &memoizer.function.stores {
                match store {
                    Store::Global(reference) => self.keep_in_global(id, reference),
                    Store::ClassAttribute(name) => self.keep_in_attribute(&kept, name),
                    Store::InOwnPlace => self.graph.derive(&kept, &Node::Definition(id)),
                }
            }
        }
    }

    /// A later call does not enter such a function, so all that names it may get a kept result.
    fn add_wrapped(&mut self, id: ItemId, memoizer: &Memoizer<'a>) {
        let kept = Node::Kept(id);
        let name = memoizer.function.name.as_str();
        let is_member = self
            .table
            .definitions(id.file)
            .is_some_and(|module| module.list[id.index as usize].class.is_some());
        let is_called_unnamed = name.starts_with("__") || memoizer.has_other_decorators();
        if is_called_unnamed {
            self.graph.derive(&kept, &Node::Definition(id));
        } else if is_member {
            self.keep_in_attribute(&kept, name);
        } else {
            self.keep_in_global(
                id,
                &Reference {
                    root: Root::Global,
                    path: vec![name.to_owned()],
                },
            );
        }
    }

    fn keep_in_global(&mut self, id: ItemId, reference: &Reference) {
        // In `settings.CACHE[key] = value`, the holder is the first name that is no module.
        for length in 1..=reference.path.len() {
            let start = Reference {
                root: reference.root,
                path: reference.path[..length].to_vec(),
            };
            let resolved = self.names.resolve(id.file, &start);
            if resolved.modules.is_empty() {
                let holders = self.names.with_origins(resolved.names.last());
                // What is left in a library, as in `os.environ`, shows in none of the project's names.
                if !holders
                    .iter()
                    .any(|holder| self.names.is_projects_own(holder))
                {
                    return;
                }
                for holder in holders {
                    self.link_name(&holder);
                    self.graph.derive(&Node::Kept(id), &holder);
                }
                return;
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
