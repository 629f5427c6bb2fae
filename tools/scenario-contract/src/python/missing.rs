//! Finds the imports and names that the suite's own files show to be missing.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use gw_findings::Finding;

use super::build_files;
use super::imports::Import;
use super::modules::{Facts, Modules};
use crate::{files, rules};

/// What `from PACKAGE import *` gives, for the runners' own packages.
const STAR_NAMES: [(&str, &str); 2] = [
    (
        "behave",
        "given when then step Given When Then Step use_step_matcher step_matcher use_default_step_matcher \
         register_type fixture use_fixture",
    ),
    (
        "pytest_bdd",
        "given when then step scenario scenarios parsers",
    ),
];

#[derive(Default)]
pub struct Missing {
    /// Each of these keeps a module from loading.
    pub on_load: Vec<Finding>,
    /// Each of these fails a call of the function on those lines.
    pub in_functions: Vec<(RangeInclusive<usize>, Finding)>,
}

impl<F: Facts> Modules<F> {
    /// Checks the modules `loaded`, and the helpers beside them that they import. behave gives the modules
    /// `with_decorators` its names unasked.
    pub fn missing(
        &mut self,
        loaded: impl IntoIterator<Item = usize>,
        with_decorators: &[usize],
    ) -> Missing {
        let mut missing = Missing::default();
        let mut seen: BTreeSet<usize> = loaded.into_iter().collect();
        let mut pending = Vec::from_iter(seen.iter().copied());
        while let Some(id) = pending.pop() {
            self.add_unbound_names(id, with_decorators.contains(&id), &mut missing);
            let imports = self.all[id].imports.clone();
            for import in imports.iter().filter(|it| it.is_unconditional) {
                let place = self.sure_place_of(id, import);
                let fault = match &place {
                    Some(place) => self.fault_of(id, import, place),
                    None => self.renamed_helper(id, import),
                };
                if let Some(problem) = fault {
                    let finding = Finding::new(
                        rules::MISSING_NAME,
                        &self.all[id].file.path,
                        import.line,
                        problem,
                    );
                    missing.on_load.push(finding.with_fix("correct the import"));
                }
                if place.is_none() {
                    continue;
                }
                for helper in self.resolve(id, import) {
                    if !seen.insert(helper) {
                        continue;
                    }
                    missing
                        .on_load
                        .extend(self.all[helper].unreadable().map(|it| it.finding()));
                    // The product's own imports are its tests' business.
                    if self.is_in_suite_of(id, &self.all[helper].path) {
                        pending.push(helper);
                    }
                }
            }
        }
        missing
    }

    fn add_unbound_names(&mut self, id: usize, has_decorators: bool, missing: &mut Missing) {
        if self.all[id].names.unbound.is_empty() {
            return;
        }
        let Some(mut known) = self.all_names_of(id) else {
            return;
        };
        if has_decorators {
            known.extend(star_names("behave").into_iter().flatten());
        }
        let module = &self.all[id];
        // gettext puts this one among the built-in names.
        for unbound in module.names.unbound.iter().filter(|it| it.name != "_") {
            if known.insert(unbound.name.clone()) {
                let problem = format!("`{}` is neither defined nor imported", unbound.name);
                let finding = Finding::new(
                    rules::MISSING_NAME,
                    &module.file.path,
                    unbound.line,
                    problem,
                );
                let finding = finding.with_fix("import it, or correct the name");
                match &unbound.function {
                    Some(lines) => missing.in_functions.push((lines.clone(), finding)),
                    None => missing.on_load.push(finding),
                }
            }
        }
    }

    /// The names of a module, with those that it imports with `*`. It is `None` if there may be others.
    fn all_names_of(&mut self, id: usize) -> Option<HashSet<String>> {
        let mut names = HashSet::new();
        let (mut pending, mut seen) = (vec![id], HashSet::from([id]));
        while let Some(id) = pending.pop() {
            let module = &self.all[id];
            if module.error.is_some() || module.names.may_have_others {
                return None;
            }
            names.extend(module.names.bound.iter().cloned());
            for import in Vec::from_iter(module.imports.iter().filter(|it| it.is_star()).cloned()) {
                if let Some(of_runner) = star_names(&import.module).filter(|_| import.dots == 0) {
                    names.extend(of_runner);
                    continue;
                }
                // A package's `__all__` can name its modules.
                let file = self.sure_place_of(id, &import)?.with_extension("py");
                let target = self.read(file.is_file().then_some(&file)?);
                pending.extend(seen.insert(target).then_some(target));
            }
        }
        Some(names)
    }

    /// Where the imported module must lie, without its ending, if it is surely none of a library's.
    fn sure_place_of(&self, importer: usize, import: &Import) -> Option<PathBuf> {
        let path = &self.all[importer].path;
        let parts = import.module.split('.').filter(|part| !part.is_empty());
        if import.dots > 0 {
            return Some(parts.fold(
                path.ancestors().nth(import.dots)?.into(),
                |it: PathBuf, part| it.join(part),
            ));
        }
        let package = import.package();
        if gw_python::is_standard_module(package)
            || matches!(package, "behave" | "pytest_bdd" | "pytest" | "parse")
        {
            return None;
        }
        // pytest puts the first folder that is no package on the path.
        let own_root = path
            .ancestors()
            .skip(1)
            .find(|it| !it.join("__init__.py").is_file());
        let top = files::project_root();
        let sources = top.join("src");
        let roots = self
            .import_roots
            .iter()
            .map(PathBuf::as_path)
            .chain(own_root)
            .chain([&*top, &*sources]);
        let mut holding = roots.filter(|root| {
            let file = root.join(package).with_extension("py");
            // A folder with no `__init__.py` gives way to a library of its name, so it must hold the very module,
            // or else the importer.
            let module = root
                .join(import.module.replace('.', "/"))
                .with_extension("py");
            (file.is_file() && file != *path)
                || root.join(package).join("__init__.py").is_file()
                || (module.is_file() && module != *path)
                || (import.module.contains('.')
                    && path.starts_with(root.join(package))
                    && module.parent().is_some_and(Path::is_dir))
        });
        let root = holding.next()?;
        // With two of one name, the order of the path decides.
        holding
            .all(|other| other == root)
            .then(|| parts.fold(root.to_owned(), |it, part| it.join(part)))
    }

    fn fault_of(&mut self, importer: usize, import: &Import, place: &Path) -> Option<String> {
        let files = [place.join("__init__.py"), place.with_extension("py")];
        let Some(file) = files.iter().find(|file| file.is_file()) else {
            let is_gone = !exists_in_any_form(place) && place.parent().is_some_and(Path::is_dir);
            let is_proved = is_gone && !self.may_be_made(importer, place);
            return is_proved.then(|| format!("there is no module {}.py", files::shown(place)));
        };
        let target = self.read(file);
        let known = self.all_names_of(target)?;
        let is_missing = |name: &&String| {
            let is_special = name.starts_with("__") || *name == "*";
            let may_be_module = place.is_dir()
                && (exists_in_any_form(&place.join(name))
                    || self.may_be_made(importer, &place.join(name)));
            !known.contains(*name) && !is_special && !may_be_module
        };
        let name = import.names.iter().find(is_missing)?;
        Some(format!("{} has no `{name}`", self.all[target].file.path))
    }

    /// Whether a build, or the package around it, may make a module that has no file.
    fn may_be_made(&self, importer: usize, place: &Path) -> bool {
        let name = place.file_name().unwrap_or_default().to_string_lossy();
        if self.is_in_suite_of(importer, place) {
            return name == "_version";
        }
        let package = place.with_file_name("__init__.py");
        name.starts_with('_')
            || name.contains("_pb2")
            || build_files::mention(&name)
            || files::mentions(&place.with_file_name(".gitignore"), &name)
            || ["sys.modules", "__path__", "meta_path"]
                .iter()
                .any(|sign| files::mentions(&package, sign))
    }

    /// An import of an unknown module is taken for a library's. It is none if no dependency has that
    /// name, and a file beside the importer, which nothing imports, has all that it asks for.
    fn renamed_helper(&mut self, importer: usize, import: &Import) -> Option<String> {
        let is_plain = import.dots == 0 && !import.module.contains('.') && !import.names.is_empty();
        if !is_plain
            || gw_python::is_standard_module(&import.module)
            || star_names(&import.module).is_some()
        {
            return None;
        }
        let folder = self.all[importer].path.parent();
        let is_imported = |stem: &OsStr| {
            self.all
                .iter()
                .flat_map(|it| &it.imports)
                .any(|it| it.module.split('.').any(|part| stem == part))
        };
        let helper = self.all.iter().find(|other| {
            let imported = || other.imports.iter().flat_map(|it| &it.names);
            let defines = |name: &String| {
                other.names.bound.contains(name) && !imported().any(|it| it == name)
            };
            other.path.parent() == folder
                && import.names.iter().all(defines)
                && !other.path.file_stem().is_some_and(is_imported)
        })?;
        let problem = format!(
            "there is no module `{}`, and {} has these names",
            import.module, helper.file.path
        );
        (self.resolve(importer, import).is_empty() && !build_files::may_install(&import.module))
            .then_some(problem)
    }

    /// Whether the two lie in one folder at the top of the project, such as `tests` or `features`.
    fn is_in_suite_of(&self, id: usize, path: &Path) -> bool {
        let top = files::project_root();
        let own = &self.all[id].path;
        let suite = own.ancestors().skip(1).take_while(|it| *it != top).last();
        suite.map_or(path.parent() == own.parent(), |suite| {
            path.starts_with(suite)
        })
    }
}

fn star_names(package: &str) -> Option<impl Iterator<Item = String>> {
    let (_, names) = STAR_NAMES.iter().find(|(name, _)| *name == package)?;
    Some(names.split_whitespace().map(String::from))
}

/// A module can also be a folder, a compiled file, or be made from a file of the same name, as from a `.proto`.
fn exists_in_any_form(place: &Path) -> bool {
    let name = place.file_name().unwrap_or_default().to_string_lossy();
    let name = name.trim_end_matches("_grpc").trim_end_matches("_pb2");
    let mut entries = place
        .parent()
        .into_iter()
        .flat_map(std::fs::read_dir)
        .flatten()
        .flatten();
    entries.any(|entry| entry.file_name().to_string_lossy().split('.').next() == Some(name))
}
