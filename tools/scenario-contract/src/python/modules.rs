//! Reads Python modules from disk, and follows their imports within the checkout.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use gw_python::{Nodes, Tree};

use super::imports::{DYNAMIC_IMPORTS, Import};
use super::names::Names;
use crate::definitions::{self, Glue, StepFile, UnreadableFile};
use crate::files;
use crate::line_error::LineError;
use crate::runner::Runner;

/// What one runner needs to know about a module.
pub trait Facts: Default {
    fn of(path: &Path, nodes: &Nodes<'_>) -> Self;

    /// Of a module's imports, those that can bring steps into it.
    fn is_followed(import: &Import) -> bool;
}

pub struct Module<F> {
    /// The absolute path.
    pub path: PathBuf,
    pub file: StepFile,
    pub error: Option<LineError>,
    pub facts: F,
    pub imports_at_run_time: bool,
    /// These are filled in once the module's imports have been followed.
    pub links: Vec<Link>,
    unfollowed: Vec<Import>,
    pub(super) imports: Vec<Import>,
    pub(super) names: Names,
}

/// An import, with the modules that it runs: first the packages around it, and last itself.
pub struct Link {
    pub import: Import,
    /// This is empty if the module is not in the checkout.
    pub targets: Vec<usize>,
}

/// A module is known by its position in `all`.
pub struct Modules<F> {
    pub all: Vec<Module<F>>,
    ids: HashMap<PathBuf, usize>,
    /// The folders that are on Python's path, besides those above the importing module.
    pub import_roots: Vec<PathBuf>,
    /// The files that the user named, by the name of their module. Their folders may be put on the
    /// path at run time.
    named: HashMap<String, Vec<PathBuf>>,
}

impl<F: Facts> Modules<F> {
    /// Reads `named_files`, which become the first modules.
    pub fn new(named_files: &[PathBuf]) -> Self {
        let mut modules = Self {
            all: Vec::new(),
            ids: HashMap::new(),
            import_roots: Vec::new(),
            named: HashMap::new(),
        };
        for file in named_files {
            let id = modules.read(file);
            let path = modules.all[id].path.clone();
            let name = path
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            modules.named.entry(name).or_default().push(path);
        }
        modules
    }

    /// Returns the module's id, and reads it if that has not been done.
    pub fn read(&mut self, file: &Path) -> usize {
        let path = files::absolute(file);
        if let Some(&id) = self.ids.get(&path) {
            return id;
        }
        let shown = if file.is_relative() {
            file.display().to_string()
        } else {
            files::shown(&path)
        };
        self.ids.insert(path.clone(), self.all.len());
        self.all.push(Module::read(path, shown));
        self.all.len() - 1
    }

    /// Follows the imports of the modules `ids`, and those of whatever they import.
    pub fn follow(&mut self, mut ids: Vec<usize>) {
        while let Some(id) = ids.pop() {
            for import in std::mem::take(&mut self.all[id].unfollowed) {
                let targets = self.resolve(id, &import);
                ids.extend(&targets);
                self.all[id].links.push(Link { import, targets });
            }
        }
    }

    /// Reads the modules that `import` runs when it stands in the module `importer`.
    pub fn resolve(&mut self, importer: usize, import: &Import) -> Vec<usize> {
        let importer = self.all[importer].path.clone();
        let mut roots = Vec::new();
        if import.dots > 0 {
            roots.extend(importer.ancestors().nth(import.dots).map(PathBuf::from));
        } else {
            roots.extend(self.import_roots.iter().cloned());
            for folder in importer.ancestors().skip(1) {
                roots.extend([folder.to_owned(), folder.join("src")]);
            }
            let parts: Vec<&str> = import.module.split('.').collect();
            for file in self.named.get(parts[parts.len() - 1]).into_iter().flatten() {
                roots.extend(file.ancestors().nth(parts.len()).map(PathBuf::from));
            }
        }
        let mut found = roots.iter().map(|root| files_run_by(import, root));
        let files = found.find(|files| !files.is_empty() && *files != [importer.clone()]);
        files
            .into_iter()
            .flatten()
            .map(|file| self.read(&file))
            .collect()
    }

    /// The definitions in the modules for which `is_wanted` holds.
    pub fn glue(&self, runner: Runner, is_wanted: impl Fn(usize) -> bool) -> Glue {
        let mut files = Vec::new();
        for (id, module) in self.all.iter().enumerate() {
            if is_wanted(id) && module.error.is_none() {
                files.push(module.file.clone());
            }
        }
        definitions::read(&files, runner)
    }

    /// Each module's id, by the path that its definitions show.
    pub fn ids_by_file(&self) -> HashMap<String, usize> {
        self.all
            .iter()
            .map(|module| module.file.path.clone())
            .zip(0..)
            .collect()
    }
}

impl<F: Facts> Module<F> {
    fn read(path: PathBuf, shown: String) -> Self {
        let mut module = Self {
            path,
            file: StepFile {
                path: shown,
                text: String::new(),
            },
            error: None,
            facts: F::default(),
            imports_at_run_time: false,
            links: Vec::new(),
            unfollowed: Vec::new(),
            imports: Vec::new(),
            names: Names::default(),
        };
        module.error = gw_python::with_stack_for_trees(|| module.fill()).err();
        module
    }

    fn fill(&mut self) -> Result<(), LineError> {
        self.file.text =
            files::read_python(&self.path).map_err(|message| LineError { line: 1, message })?;
        let tree = Tree::parse(&self.file.text)?;
        gw_python::check_compiles(&tree)?;
        let nodes = Nodes::of(&tree);
        self.facts = F::of(&self.path, &nodes);
        self.imports_at_run_time = nodes.has_any_word(&DYNAMIC_IMPORTS);
        self.imports = nodes.all().flat_map(Import::all_in).collect();
        self.unfollowed = self
            .imports
            .iter()
            .filter(|it| F::is_followed(it))
            .cloned()
            .collect();
        self.names = Names::of(&nodes);
        Ok(())
    }

    /// Notes an import that no statement makes, as that of a plugin which the module names.
    pub fn add_import(&mut self, import: Import) {
        self.imports.push(Import {
            is_unconditional: true,
            ..import
        });
    }

    pub fn unreadable(&self) -> Option<UnreadableFile> {
        Some(UnreadableFile {
            path: self.file.path.clone(),
            error: self.error.clone()?,
        })
    }

    /// Describes an import of this module that may bring steps from outside the checkout.
    pub fn unseen_steps(&self) -> Option<String> {
        let mut links = self.links.iter();
        let link = links.find(|link| link.targets.is_empty() && link.import.may_bring_steps())?;
        Some(format!(
            "`{}`, which {}:{} imports",
            link.import.module, self.file.path, link.import.line
        ))
    }
}

/// The files that the import runs if `root` is on Python's path, or none if it is not found there.
fn files_run_by(import: &Import, root: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    let mut place = root.to_owned();
    if import.module.is_empty() {
        files.extend(Some(place.join("__init__.py")).filter(|file| file.is_file()));
    }
    for part in import.module.split('.').filter(|part| !part.is_empty()) {
        place.push(part);
        match file_of_module(&place) {
            Some(file) => files.push(file),
            None if place.is_dir() => {}
            None => return Vec::new(),
        }
    }
    if place.is_dir() {
        files.extend(
            import
                .names
                .iter()
                .filter_map(|name| file_of_module(&place.join(name))),
        );
    }
    files
}

pub(super) fn file_of_module(place: &Path) -> Option<PathBuf> {
    [place.join("__init__.py"), place.with_extension("py")]
        .into_iter()
        .find(|file| file.is_file())
}
