//! Turns what an actor took from outside into edges: files, variables, packages and processes.

use gw_python::Kind;

use crate::build::table::Table;
use crate::graph::GraphBuilder;
use crate::map::{Content, Origin};
use crate::node::{FileId, Node, Unnamed};
use crate::packages;
use crate::recording::{Process, Trace};

type NodeOfFile = fn(FileId) -> Node;

pub struct Outside<'t, 'a> {
    pub graph: &'t mut GraphBuilder,
    pub table: &'t Table<'a>,
    /// Whether the kernel showed what child processes opened.
    pub is_watched: bool,
    pub processes: &'t [Process],
}

pub fn add_unobserved(graph: &mut GraphBuilder, what: &str, user: &Node) {
    let unobserved = Node::Unobserved(what.to_owned());
    graph.observe(&Node::Any(Unnamed::Unobserved), &unobserved);
    graph.observe(&unobserved, user);
}

/// Such work is not repeated.
fn is_before_tests(user: &Node) -> bool {
    !matches!(
        user,
        Node::Test(_) | Node::Fixture(_) | Node::Stretch(_) | Node::Any(Unnamed::Ending)
    )
}

impl Outside<'_, '_> {
    pub fn add(&mut self, trace: &Trace, user: &Node) {
        self.add_files(trace, user);
        self.add_children(trace, user);
        self.add_imports_of_children(trace, user);
        for name in trace
            .variables_that_count()
            .chain(trace.library_variables_that_count())
        {
            self.graph.observe(&Node::Variable(name.to_owned()), user);
        }
        for name in &trace.packages {
            self.graph.observe(&packages::asked_about(name), user);
        }
        // What a library remembers from one test to the next shows when they are repeated.
        if is_before_tests(user) {
            self.add_remembered_by_libraries(trace);
        }
    }

    fn add_files(&mut self, trace: &Trace, user: &Node) {
        let kinds: [(&[String], NodeOfFile); 7] = [
            (&trace.read, Node::Content),
            (&trace.read_by_library, Node::Content),
            (&trace.read_by_child, Node::Content),
            (&trace.checked, Node::Presence),
            (&trace.checked_by_library, Node::Presence),
            (&trace.listed, Node::Listing),
            (&trace.listed_by_library, Node::Listing),
        ];
        for (paths, node) in kinds {
            for file in self.table.ids(paths) {
                self.graph.observe(&node(file), user);
            }
        }
    }

    fn add_children(&mut self, trace: &Trace, user: &Node) {
        let program = trace.started_process.iter().min();
        let program = program.map_or("a process".into(), |name| format!("`{name}`"));
        if !trace.started_process.is_empty() {
            // Git looks for nothing in the checkout without reading its own files there.
            let is_only_git = trace.started_process.iter().all(|name| name == "git");
            if !(is_only_git && *user == Node::Session) {
                self.graph.observe(&Node::Any(Unnamed::Child), user);
            }
            // The kernel shows whose status a child asks for only when the tests are repeated.
            if !is_only_git && is_before_tests(user) {
                self.graph.observe(&Node::Any(Unnamed::Status), user);
            }
            if !self.is_watched {
                add_unobserved(self.graph, &format!("started {program}"), user);
            }
        }
        if !trace.unseen_statuses.is_empty() {
            self.graph.observe(&Node::Any(Unnamed::Status), user);
        }
        if !trace.asked_git.is_empty() {
            self.add_answer_of_git(user);
        }
        // Such a file may be a tool's cache, which spares it from opening the files that it is about.
        let mut files = self
            .table
            .ids(&trace.read_by_child)
            .into_iter()
            .map(|id| &self.table.files[id.index()]);
        if files.any(|file| file.origin != Origin::Git && !file.path.ends_with(".py")) {
            let what = format!("started {program}, which reads files that git does not track");
            add_unobserved(self.graph, &what, user);
        }
    }

    /// No snapshot shows a child's memory, so all that runs at import there counts.
    fn add_imports_of_children(&mut self, trace: &Trace, user: &Node) {
        for file in self.table.ids(&trace.imported_by_child) {
            let Some(definitions) = self.table.definitions(file) else {
                self.graph.observe(&Node::Content(file), user);
                continue;
            };
            self.graph.observe(&Node::Outline(file), user);
            for (index, definition) in definitions.list.iter().enumerate() {
                // `python -m` imports a module as the main one.
                if definition.kind == Kind::Main {
                    self.graph.observe(&Node::Code(file.item(index)), user);
                }
            }
        }
    }

    /// A hook can hand git's answer to a test only through memory, so a snapshot shows whom it reaches.
    fn add_answer_of_git(&mut self, user: &Node) {
        let what = "started a process which asks git about the repository";
        if *user != Node::Session || self.processes.iter().any(|it| it.has_plugin_objects) {
            return add_unobserved(self.graph, what, user);
        }
        add_unobserved(self.graph, what, &Node::Any(Unnamed::Memory));
    }

    /// Before the tests, a library may read something once and serve all of them from memory.
    fn add_remembered_by_libraries(&mut self, trace: &Trace) {
        let mut remembered = Vec::new();
        for file in self.table.ids(&trace.read_by_library) {
            // Its users show where the library has compiled the file, as Jinja does, or where the
            // file is a test itself.
            let is_followed =
                self.table.loaded_now.contains(&file) || self.table.collected_now.contains(&file);
            if !is_followed && self.table.files[file.index()].origin != Origin::Unwatched {
                remembered.push(Node::Content(file));
            }
        }
        let folders = self.table.ids(&trace.listed_by_library).into_iter();
        remembered.extend(folders.filter(|id| !self.is_output(*id)).map(Node::Listing));
        for file in self.table.ids(&trace.checked_by_library) {
            if self.table.files[file.index()].content == Content::Absent && !self.is_output(file) {
                remembered.push(Node::Presence(file));
            }
        }
        let names = trace.library_variables_that_count();
        remembered.extend(names.map(|name| Node::Variable(name.to_owned())));
        for node in remembered {
            self.graph.observe(&node, &Node::Session);
        }
    }

    /// Whether the tests write this path themselves.
    fn is_output(&self, file: FileId) -> bool {
        let file = &self.table.files[file.index()];
        file.origin == Origin::Unwatched && file.content == Content::Absent
    }
}

/// This must come after the edges of all the imports that the traces show.
pub fn add_libraries(graph: &mut GraphBuilder, process: &Process) {
    let module = |name: &String| Node::ModuleName(name.clone());
    for name in &process.asked_by_others {
        graph.observe(&module(name), &Node::Session);
    }
    for (library, imported) in &process.imported_by_libraries {
        if library != imported {
            graph.observe(&module(imported), &module(library));
        }
    }
    // Nobody was seen to import such a library, so anybody may hold it.
    for library in process.libraries.iter().map(module) {
        if !graph.leads_anywhere(&library) {
            graph.observe(&library, &Node::Session);
        }
    }
}
