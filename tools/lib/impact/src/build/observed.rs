//! Turns what the recorder saw into edges, each from something that was used to its user.

use std::collections::{BTreeMap, HashMap};

use gw_python::{Kind, Reflection};

use crate::build::lookups;
use crate::build::order::Stretches;
use crate::build::outside::{self, Outside, add_unobserved};
use crate::build::rewritten;
use crate::build::state;
use crate::build::table::Table;
use crate::graph::GraphBuilder;
use crate::map::PytestRole;
use crate::memory::PlaceKind;
use crate::node::{FileId, ItemId, Node, Unnamed};
use crate::recording::{Actor, Line, Process, Recording, Stretch, Trace};
use crate::targets::Target;

struct Observer<'t, 'a> {
    graph: &'t mut GraphBuilder,
    table: &'t mut Table<'a>,
    stretches_by_process: HashMap<&'t str, Stretches<'t>>,
    /// For each file, the tests that are collected with a value which a snapshot cannot see into.
    opaque_tests: HashMap<&'t str, Vec<Target>>,
}

pub fn add(graph: &mut GraphBuilder, table: &mut Table<'_>, recording: &Recording) {
    let processes = recording.processes.iter();
    let mut observer = Observer {
        graph,
        table,
        stretches_by_process: processes
            .map(|it| (it.name.as_str(), Stretches::of(it)))
            .collect(),
        opaque_tests: opaque_tests(recording),
    };
    let is_watched = recording.why_unwatched().is_none();
    for trace in &recording.traces {
        for user in observer.users(&trace.actor) {
            observer.add_code(trace, &user);
            observer.add_imports(trace, &user);
            observer.add_others(trace, &user);
            state::add_dependents(observer.graph, trace, &user);
            lookups::add(observer.graph, observer.table, trace, &user);
            rewritten::add_rewriter(observer.graph, observer.table, trace, &user);
            let mut outside = Outside {
                graph: observer.graph,
                table: observer.table,
                is_watched,
                processes: &recording.processes,
            };
            outside.add(trace, &user);
        }
    }
    for process in &recording.processes {
        observer.add_process(process);
        outside::add_libraries(observer.graph, process);
    }
}

fn opaque_tests(recording: &Recording) -> HashMap<&str, Vec<Target>> {
    let mut by_file: HashMap<&str, Vec<Target>> = HashMap::new();
    let namespaces = recording.memory.iter().flat_map(|it| &it.namespaces);
    for namespace in namespaces.filter(|it| it.place.kind == PlaceKind::Tests) {
        let file = &namespace.place.home;
        for (name, _) in namespace.slots.iter().filter(|(_, slot)| slot.is_opaque) {
            by_file.entry(file).or_default().push(Target {
                file: file.clone(),
                name: name.clone(),
            });
        }
    }
    by_file
}

impl Observer<'_, '_> {
    fn users(&mut self, actor: &Actor) -> Vec<Node> {
        match actor {
            Actor::Session => vec![Node::Session],
            Actor::AfterTests => vec![Node::Any(Unnamed::Ending)],
            Actor::Fixture(key) => vec![Node::Fixture(key.clone())],
            Actor::Collection(path) => Vec::from_iter(self.table.id(path).map(Node::Collection)),
            Actor::Discovery(path) => {
                let opaque = self.opaque_tests.get(path.as_str()).into_iter().flatten();
                let opaque = opaque.filter_map(|test| self.table.test_index(test));
                let memory = Node::Any(Unnamed::Memory);
                opaque.map(Node::Test).chain([memory]).collect()
            }
            Actor::Test(target) => Vec::from_iter(self.table.test_index(target).map(Node::Test)),
            Actor::Load(line) => self.users_at(line),
            Actor::Stretch(stretch) => vec![self.stretch(stretch)],
            Actor::AnyChild => vec![Node::Any(Unnamed::Child)],
        }
    }

    fn stretch(&mut self, stretch: &Stretch) -> Node {
        let positions = stretch.first..stretch.last.saturating_add(1);
        match self.stretches_by_process.get_mut(stretch.process.as_str()) {
            Some(stretches) => stretches.node(self.graph, self.table, &positions),
            None => Node::Session,
        }
    }

    /// A line that belongs to no definition counts for the whole module.
    fn users_at(&self, Line { file, line }: &Line) -> Vec<Node> {
        let Some(file) = self.table.id(file) else {
            return Vec::new();
        };
        let items = self.table.items_at(file, *line);
        if items.is_empty() {
            return vec![Node::Load(file)];
        }
        items.into_iter().map(Node::Definition).collect()
    }

    fn items(&mut self, lines_by_file: &BTreeMap<String, Vec<u32>>, user: &Node) -> Vec<ItemId> {
        let mut items = Vec::new();
        for (path, lines) in lines_by_file {
            let Some(file) = self.table.id(path) else {
                continue;
            };
            for line in lines {
                let on_line = self.table.items_at(file, *line);
                // The code was compiled from something else than Python, such as a template.
                if on_line.is_empty() {
                    self.graph.observe(&Node::Content(file), user);
                }
                items.extend(on_line);
            }
        }
        items
    }

    fn add_code(&mut self, trace: &Trace, user: &Node) {
        let entered = self.items(&trace.entered, user);
        for item in &entered {
            self.graph.observe(&Node::Code(*item), user);
        }
        self.add_nested_bodies(trace, user);
        for item in self.items(&trace.inspected, user) {
            self.graph.observe(&Node::Signature(item), user);
        }
        let Node::Test(test) = user else { return };
        // A test can expect line numbers, which a comment moves. The product's code is asked for
        // those of the test, and the test's own code for any.
        let test_file = self.table.tests[*test as usize].file;
        for item in &entered {
            let reflection = &self.definition(*item).when_run.reflection;
            if !reflection.contains(&Reflection::LineNumbers) {
                continue;
            }
            let others = entered.iter().filter(|_| item.file == test_file);
            for file in others.map(|other| other.file).chain([test_file]) {
                self.graph.observe(&Node::Content(file), user);
            }
        }
    }

    fn add_nested_bodies(&mut self, trace: &Trace, user: &Node) {
        for (path, lines) in &trace.entered {
            let Some(file) = self.table.id(path) else {
                continue;
            };
            for line in lines {
                for item in self.table.items_at(file, *line) {
                    let nested = &self.definition(item).lines_of_nested;
                    let at = nested.partition_point(|lines| lines.end() < line);
                    if nested.get(at).is_some_and(|lines| lines.contains(line)) {
                        self.graph.observe(&Node::NestedBody(item, at as u32), user);
                    }
                }
            }
        }
    }

    fn definition(&self, item: ItemId) -> &gw_python::Definition {
        let definitions = self
            .table
            .definitions(item.file)
            .expect("only a parsed file has items");
        &definitions.list[item.index as usize]
    }

    fn add_imports(&mut self, trace: &Trace, user: &Node) {
        // What a statement imports is loaded for all who load its module.
        let (importer, is_plain_import) = match user {
            Node::Definition(item) if self.definition(*item).kind != Kind::Main => (
                Node::Load(item.file),
                self.definition(*item).kind == Kind::Import,
            ),
            _ => (user.clone(), false),
        };
        let is_pytests_own = matches!(user, Node::Session | Node::Collection(_));

        for name in &trace.imported {
            let files = self.add_import(name, &importer);
            if let (Some(starred), Node::Definition(item)) = (name.strip_suffix(".*"), user)
                && !self.table.in_snapshot.contains(&item.file)
            {
                for file in self.table.files_of_module(starred) {
                    self.graph.observe(&Node::Module(*file), user);
                }
            }
            if is_plain_import && let Node::Load(file) = importer {
                self.table.files[file.index()].loads.extend(files);
            }
        }
        for name in trace.imported_in_function.iter().chain(&trace.held) {
            self.add_import(name, &importer);
        }
        for name in &trace.imported_by_pytest {
            let files = self.add_import(name, &importer);
            match user {
                Node::Session => self.table.session_loads.extend(files),
                // A test file that is a symbolic link is loaded as the file that it points to.
                Node::Collection(collected)
                    if self.table.files[collected.index()].path.ends_with(".py")
                        && self.table.definitions(*collected).is_none() =>
                {
                    for file in self.table.files_of_module(name) {
                        self.graph.observe(&Node::Module(*file), user);
                    }
                }
                _ => {}
            }
        }
        for file in self.table.ids(&trace.loaded) {
            self.graph.observe(&Node::Load(file), &importer);
            if self.table.in_snapshot.contains(&file) {
                self.add_second_run(file, user);
            }
        }
        for file in self.table.ids(&trace.ran) {
            self.graph.observe(&Node::Load(file), &importer);
            if !is_pytests_own || self.table.files[file.index()].pytest_role == PytestRole::Other {
                self.graph.observe(&Node::Module(file), user);
                self.add_second_run(file, user);
            }
        }
        for file in self.table.ids(&trace.ran_as_main) {
            for (index, definition) in self
                .table
                .definitions(file)
                .iter()
                .flat_map(|module| module.list.iter().enumerate())
            {
                if definition.kind == Kind::Main {
                    self.graph.observe(&Node::Code(file.item(index)), user);
                }
            }
        }
    }

    /// A test that runs a module's top level itself may do so in other surroundings than the snapshot's.
    fn add_second_run(&mut self, file: FileId, user: &Node) {
        if matches!(user, Node::Test(_) | Node::Fixture(_) | Node::Stretch(_)) {
            self.graph.observe(&Node::Content(file), user);
            let count = self.table.definitions(file).map_or(0, |it| it.list.len());
            for index in 0..count {
                self.graph
                    .observe(&Node::Definition(file.item(index)), user);
            }
        }
    }

    /// Returns the files of the module and of the packages above it.
    fn add_import(&mut self, name: &str, importer: &Node) -> Vec<FileId> {
        let mut files = Vec::new();
        for end in name
            .match_indices('.')
            .map(|(dot, _)| dot)
            .chain([name.len()])
        {
            self.graph
                .observe(&Node::ModuleName(name[..end].to_owned()), importer);
            // pytest loads each `conftest.py` under one name, and only where it applies.
            if &name[..end] != "conftest"
                || matches!(importer, Node::Load(_) | Node::Test(_) | Node::Stretch(_))
            {
                files.extend(self.table.files_of_module(&name[..end]));
            }
        }
        for file in &files {
            self.graph.observe(&Node::Load(*file), importer);
        }
        files
    }

    fn add_others(&mut self, trace: &Trace, user: &Node) {
        for key in &trace.used_fixture {
            self.graph.observe(&Node::Fixture(key.clone()), user);
        }
        if !trace.left_behind.is_empty() {
            self.add_unseen_effect(user);
        }
        for what in &trace.unobserved {
            add_unobserved(self.graph, what, user);
        }
    }

    fn add_unseen_effect(&mut self, user: &Node) {
        match user {
            Node::Definition(item) => {
                // An edit of a statement reaches its signature, and what it uses reaches its definition.
                self.graph.observe(&Node::Signature(*item), user);
                self.graph.observe(user, &Node::Session);
            }
            Node::Load(_) | Node::Collection(_) => self.graph.observe(user, &Node::Session),
            _ => {}
        }
    }

    fn add_process(&mut self, process: &Process) {
        // Such a test sees the list that it expects only if all the tests are in it.
        if process.reads_list_of_tests {
            self.graph
                .observe(&Node::Any(Unnamed::Test), &Node::Session);
        }
        for name in &process.kept_by_libraries {
            self.add_import(name, &Node::Session);
        }
        for name in &process.unwatched_modules {
            for file in self.table.files_of_module(name) {
                self.graph.observe(&Node::Module(*file), &Node::Session);
            }
        }
        for module in &process.unseen_modules {
            let Some(file) = self.table.id(&module.file) else {
                continue;
            };
            let user = if module.file.ends_with(".py") {
                Node::Session
            } else {
                Node::Load(file)
            };
            self.graph.observe(&Node::Content(file), &user);
        }
        for module in process
            .modules
            .iter()
            .filter(|module| module.file.ends_with(".py"))
        {
            if let Some(file) = self.table.id(&module.file)
                && self.table.definitions(file).is_none()
            {
                add_unobserved(
                    self.graph,
                    "loads a module that cannot be parsed",
                    &Node::Load(file),
                );
            }
        }
    }
}
