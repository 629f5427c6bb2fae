//! Follows a dotted name through imports, to the modules' names that it reads.
//!
//! Code gets hold of a module only by importing it. So `a.b.c` reads a module's name only while each
//! part before it is a module, and a name that ends at a module holds all of that module.

use std::collections::{BTreeSet, HashMap, HashSet};

use gw_python::{Import, Reference, Root};

use crate::build::table::Table;
use crate::node::{FileId, Node};

pub struct Names<'t, 'a> {
    table: &'t Table<'a>,
    scopes: HashMap<FileId, Scope<'a>>,
    /// The modules right below each package. A namespace package has no file, and is only here.
    submodules: HashMap<&'t str, BTreeSet<&'t str>>,
    known_modules: HashMap<(FileId, String), Vec<String>>,
}

/// The top level of one module.
#[derive(Default)]
struct Scope<'a> {
    bound: HashSet<&'a str>,
    /// The imports by the name that they bind, which is `*` for a star import.
    imports: HashMap<&'a str, Vec<&'a Import>>,
    packages: BTreeSet<String>,
}

/// What a reference reads.
#[derive(Default)]
pub struct Resolved {
    /// The names on the way, in order.
    pub names: Vec<Node>,
    /// The modules at which it ends.
    pub modules: Vec<String>,
}

impl<'t, 'a> Names<'t, 'a> {
    pub fn new(table: &'t Table<'a>) -> Self {
        let mut scopes: HashMap<FileId, Scope<'a>> = HashMap::new();
        for file in table.file_ids() {
            let Some(module) = table.definitions(file) else {
                continue;
            };
            let scope = scopes.entry(file).or_default();
            for definition in module
                .list
                .iter()
                .filter(|definition| definition.class.is_none())
            {
                scope
                    .bound
                    .extend(definition.binds.iter().map(String::as_str));
                for import in &definition.imports {
                    scope.imports.entry(&import.binds).or_default().push(import);
                }
            }
        }
        let mut submodules: HashMap<&str, BTreeSet<&str>> = HashMap::new();
        for module in &table.modules {
            if let Some(scope) = table
                .id(&module.file)
                .and_then(|file| scopes.get_mut(&file))
            {
                scope.packages.extend(module.package.clone());
            }
            let mut name = module.name.as_str();
            while let Some((package, _)) = name.rsplit_once('.') {
                submodules.entry(package).or_default().insert(name);
                name = package;
            }
        }
        Self {
            table,
            scopes,
            submodules,
            known_modules: HashMap::new(),
        }
    }

    pub fn is_bound(&self, file: FileId, name: &str) -> bool {
        self.scopes
            .get(&file)
            .is_some_and(|scope| scope.bound.contains(name))
    }

    pub fn resolve(&mut self, file: FileId, reference: &Reference) -> Resolved {
        let mut resolved = Resolved::default();
        let mut parts = reference.path.iter();
        match reference.root {
            Root::Global => {
                let Some(first) = parts.next() else {
                    return resolved;
                };
                resolved.names.push(Node::Name(file, first.clone()));
                resolved.modules = self.modules_named(file, first);
            }
            Root::Import { level: 0 } => resolved.modules.extend(parts.next().cloned()),
            Root::Import { level } => {
                for package in self
                    .scopes
                    .get(&file)
                    .iter()
                    .flat_map(|scope| &scope.packages)
                {
                    resolved.modules.extend(
                        package
                            .rsplitn(level as usize, '.')
                            .last()
                            .map(String::from),
                    );
                }
            }
        }
        for part in parts {
            let mut next = BTreeSet::new();
            for module in std::mem::take(&mut resolved.modules) {
                for &file in self.table.files_of_module(&module) {
                    resolved.names.push(Node::Name(file, part.clone()));
                    next.extend(self.modules_named(file, part));
                }
                let submodule = format!("{module}.{part}");
                if self
                    .submodules
                    .get(module.as_str())
                    .is_some_and(|all| all.contains(submodule.as_str()))
                {
                    next.insert(submodule);
                }
            }
            resolved.modules = next.into_iter().collect();
        }
        resolved
    }

    /// The modules that a name of `file` can stand for.
    fn modules_named(&mut self, file: FileId, name: &str) -> Vec<String> {
        let key = (file, name.to_owned());
        if let Some(known) = self.known_modules.get(&key) {
            return known.clone();
        }
        // This ends a circle of imports, as `from . import x` in a package is.
        self.known_modules.insert(key.clone(), Vec::new());
        let mut modules = BTreeSet::new();
        for import in self.imports(file, name) {
            modules.extend(self.resolve(file, &import.target).modules);
        }
        for import in self.imports(file, "*") {
            let mut through_star = import.target.clone();
            through_star.path.push(name.to_owned());
            modules.extend(self.resolve(file, &through_star).modules);
        }
        let modules = Vec::from_iter(modules);
        self.known_modules.insert(key, modules.clone());
        modules
    }

    fn imports(&self, file: FileId, name: &str) -> Vec<&'a Import> {
        let imports = self
            .scopes
            .get(&file)
            .and_then(|scope| scope.imports.get(name));
        imports.cloned().unwrap_or_default()
    }

    /// The files from which `file` imports `*`.
    pub fn starred(&mut self, file: FileId) -> Vec<FileId> {
        let mut files = Vec::new();
        for import in self.imports(file, "*") {
            for module in self.resolve(file, &import.target).modules {
                files.extend(self.table.files_of_module(&module));
            }
        }
        files
    }

    /// The files of a module, or for a namespace package those of the modules right below it.
    pub fn files_of(&self, module: &str) -> Vec<FileId> {
        let own = self.table.files_of_module(module);
        if !own.is_empty() {
            return own.to_vec();
        }
        let below = self.submodules.get(module).into_iter().flatten();
        below
            .flat_map(|submodule| self.files_of(submodule))
            .collect()
    }
}
