//! The files, modules and tests of the map that is being built.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use gw_python::{Definitions, Kind};

use crate::build::inputs::Inputs;
use crate::map::{File, Prerequisites, PytestRole, Test};
use crate::memory::{Memory, PlaceKind};
use crate::node::{FileId, ItemId, Node};
use crate::outline::Outline;
use crate::recording::{Actor, Module, Suite};
use crate::targets::{State, Target};

pub struct Table<'a> {
    pub files: Vec<File>,
    /// For each file, this is set if it is a module that was loaded and that parses.
    pub parsed: Vec<Option<Parsed<'a>>>,
    /// The modules that are loaded by the time that the tests are collected.
    pub in_snapshot: HashSet<FileId>,
    pub tests: Vec<Test>,
    pub modules: BTreeSet<Module>,
    pub suite: Suite,
    pub standard_names: BTreeSet<String>,
    pub import_folders: BTreeSet<String>,
    pub session_loads: BTreeSet<FileId>,
    pub prerequisites: Vec<Prerequisites>,
    /// How many `Stretch` nodes there are so far. Each comes after all those that it leads to.
    pub stretches: u32,
    /// The modules that this recording saw load, and the paths that it saw collected.
    pub loaded_now: HashSet<FileId>,
    pub collected_now: HashSet<FileId>,
    /// The earlier map's records hold for these tests.
    pub kept_tests: HashSet<Target>,
    ids: HashMap<&'a str, FileId>,
    files_by_module_name: HashMap<String, Vec<FileId>>,
}

pub struct Parsed<'a> {
    pub definitions: &'a Definitions,
    pub outline: Outline,
}

impl<'a> Table<'a> {
    pub fn new(inputs: &Inputs<'a>) -> Self {
        let mut table = Self {
            files: Vec::new(),
            parsed: Vec::new(),
            in_snapshot: HashSet::new(),
            tests: Vec::new(),
            modules: inputs.recording.modules().cloned().collect(),
            suite: Suite::default(),
            standard_names: BTreeSet::new(),
            import_folders: BTreeSet::new(),
            session_loads: BTreeSet::new(),
            prerequisites: Vec::new(),
            stretches: 0,
            loaded_now: HashSet::new(),
            collected_now: HashSet::new(),
            kept_tests: HashSet::new(),
            ids: HashMap::new(),
            files_by_module_name: HashMap::new(),
        };
        for (path, source) in inputs.files {
            table.ids.insert(path, FileId(table.files.len() as u32));
            table.files.push(File {
                path: path.clone(),
                content: source.content,
                origin: source.origin,
                pytest_role: PytestRole::Other,
                loads: Vec::new(),
            });
        }
        table.add_session_facts(inputs);
        table.add_modules(inputs);
        table.add_pytest_roles(inputs);
        table.add_tests(inputs);
        table
    }

    fn add_session_facts(&mut self, inputs: &Inputs<'a>) {
        if let Some(earlier) = &inputs.earlier {
            self.suite = earlier.map.suite.clone();
            self.import_folders = earlier.map.import_folders.clone();
            self.standard_names = earlier.map.standard_names.clone();
        }
        for process in &inputs.recording.processes {
            self.suite
                .folders
                .extend(process.suite.folders.iter().cloned());
            self.suite
                .patterns
                .extend(process.suite.patterns.iter().cloned());
            self.suite
                .read_as_tests
                .extend(process.suite.read_as_tests.iter().cloned());
            self.standard_names
                .extend(process.standard_names.iter().cloned());
            self.import_folders
                .extend(process.import_folders.iter().cloned());
        }
        self.suite
            .read_as_tests
            .retain(|path| inputs.files.contains_key(path));
    }

    fn add_modules(&mut self, inputs: &Inputs<'a>) {
        self.loaded_now = self
            .modules
            .iter()
            .filter_map(|module| self.id(&module.file))
            .collect();
        if let Some(earlier) = &inputs.earlier {
            self.modules.extend(earlier.map.modules.iter().cloned());
        }
        self.modules
            .retain(|module| inputs.files.contains_key(&module.file));
        let mut is_module = vec![false; self.files.len()];
        for module in &self.modules {
            let id = self.ids[module.file.as_str()];
            is_module[id.index()] = true;
            self.files_by_module_name
                .entry(module.name.clone())
                .or_default()
                .push(id);
        }
        for (source, is_module) in inputs.files.values().zip(is_module) {
            let definitions = source.definitions.filter(|_| is_module);
            self.parsed.push(definitions.map(|definitions| Parsed {
                definitions,
                outline: Outline::of(definitions),
            }));
        }
    }

    fn add_pytest_roles(&mut self, inputs: &Inputs<'a>) {
        for file in inputs.earlier.iter().flat_map(|earlier| &earlier.map.files) {
            if let Some(id) = self.id(&file.path) {
                self.files[id.index()].pytest_role = file.pytest_role;
            }
        }
        let mut plugins: Vec<FileId> = Vec::new();
        for trace in &inputs.recording.traces {
            match &trace.actor {
                Actor::Collection(path) => self.collected_now.extend(self.id(path)),
                Actor::Session => {
                    for name in &trace.imported_by_pytest {
                        plugins.extend(self.files_of_module(name));
                    }
                }
                _ => {}
            }
        }
        for id in plugins {
            self.files[id.index()].pytest_role = PytestRole::Plugin;
        }
        for id in &self.collected_now {
            self.files[id.index()].pytest_role = PytestRole::Collected;
        }
        for id in &self.loaded_now {
            let file = &mut self.files[id.index()];
            if file.path.rsplit('/').next() == Some("conftest.py") {
                file.pytest_role = PytestRole::Plugin;
            }
        }
    }

    fn add_tests(&mut self, inputs: &Inputs<'a>) {
        let mut tests: BTreeMap<Target, Test> = BTreeMap::new();
        for result in &inputs.recording.results {
            let Some(file) = self.id(&result.target.file) else {
                continue;
            };
            let name = result.target.name.clone();
            let new = Test {
                file,
                name,
                cases: 0,
                seconds: 0.0,
                state: result.state,
            };
            let test = tests.entry(result.target.clone()).or_insert(new);
            test.cases += 1;
            test.seconds += result.seconds as f32;
            test.state = test.state.with(result.state);
        }
        if let Some(earlier) = &inputs.earlier {
            for test in &earlier.map.tests {
                let target = earlier.map.target_of(test);
                let has_run = tests
                    .get(&target)
                    .is_some_and(|now| now.state != State::NotRecorded);
                if let Some(file) = self.id(&target.file)
                    && !has_run
                    && !earlier.outdated.holds(&target)
                {
                    tests.insert(
                        target.clone(),
                        Test {
                            file,
                            ..test.clone()
                        },
                    );
                    self.kept_tests.insert(target);
                }
            }
        }
        self.tests = tests.into_values().collect();
    }

    pub fn note_snapshots(&mut self, memory: &[Memory]) {
        let places = memory
            .iter()
            .flat_map(|it| &it.namespaces)
            .map(|it| &it.place);
        let modules = places.filter(|place| place.kind == PlaceKind::Module);
        self.in_snapshot = modules.filter_map(|place| self.id(&place.home)).collect();
    }

    pub fn id(&self, path: &str) -> Option<FileId> {
        self.ids.get(path).copied()
    }

    pub fn ids(&self, paths: &[String]) -> Vec<FileId> {
        paths.iter().filter_map(|path| self.id(path)).collect()
    }

    pub fn new_stretch(&mut self) -> Node {
        self.stretches += 1;
        Node::Stretch(self.stretches - 1)
    }

    pub fn file_ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    pub fn test_index(&self, target: &Target) -> Option<u32> {
        let wanted = (self.id(&target.file)?, &target.name);
        let index = self
            .tests
            .binary_search_by(|test| (test.file, &test.name).cmp(&wanted))
            .ok()?;
        Some(index as u32)
    }

    /// Several files can have had one name, as `conftest.py` files do.
    pub fn files_of_module(&self, name: &str) -> &[FileId] {
        self.files_by_module_name
            .get(name)
            .map_or(&[], Vec::as_slice)
    }

    pub fn definitions(&self, file: FileId) -> Option<&'a Definitions> {
        Some(self.parsed[file.index()].as_ref()?.definitions)
    }

    /// The innermost definitions on a line. There are several where statements share the line.
    pub fn items_at(&self, file: FileId, line: u32) -> Vec<ItemId> {
        let Some(Definitions { list, .. }) = self.definitions(file) else {
            return Vec::new();
        };
        let started = &list[..list.partition_point(|definition| *definition.lines.start() <= line)];
        let mut items = Vec::new();
        for (index, definition) in started.iter().enumerate().rev() {
            let is_around_the_others = definition.kind == Kind::Class
                && *definition.lines.start() < line
                && !items.is_empty();
            if !definition.lines.contains(&line) || is_around_the_others {
                break;
            }
            items.push(file.item(index));
        }
        items
    }
}
