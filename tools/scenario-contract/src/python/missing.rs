//! Finds the imports and names that the suite's own files show to be missing.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::ops::RangeInclusive;
use std::path::Path;

use gw_findings::Finding;

use super::build_files;
use super::imports::Import;
use super::modules::{Facts, Modules, file_of_module};
use super::places::exists_in_any_form;
use super::sure_use::SureUse;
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

impl Missing {
    fn add(&mut self, place: &SureUse, finding: Finding) {
        match &place.function {
            Some(lines) => self.in_functions.push((lines.clone(), finding)),
            None => self.on_load.push(finding),
        }
    }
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
            for (place, finding) in self.missing_attributes(id) {
                missing.add(&place, finding);
            }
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
        let Some(mut known) = self.names_from_stars(id) else {
            return;
        };
        if has_decorators {
            known.extend(star_names("behave").into_iter().flatten());
        }
        let module = &self.all[id];
        // gettext puts this one among the built-in names.
        for (name, place) in module.names.unbound.iter().filter(|(name, _)| name != "_") {
            if known.insert(name.clone()) {
                let (problem, fix) = if module.names.bound.contains(name) {
                    ("is used before it is defined", "move its definition up")
                } else if module.names.not_run.contains(name) {
                    (
                        "is defined only in a block that does not run here",
                        "move it out of that block",
                    )
                } else {
                    (
                        "is neither defined nor imported",
                        "import it, or correct the name",
                    )
                };
                let problem = format!("`{name}` {problem}");
                let finding =
                    Finding::new(rules::MISSING_NAME, &module.file.path, place.line, problem);
                missing.add(place, finding.with_fix(fix));
            }
        }
    }

    /// The names of a module, with those that it imports with `*`. It is `None` if there may be others.
    pub(super) fn all_names_of(&mut self, id: usize) -> Option<HashSet<String>> {
        let mut names = self.names_from_stars(id)?;
        let module = &self.all[id];
        names.extend(module.names.bound.iter().cloned());
        // A package often spells out for type checkers what it loads on first use.
        if module.path.ends_with("__init__.py") {
            names.extend(module.names.not_run.iter().cloned());
        }
        Some(names)
    }

    /// It is `None` if the module, or one that it imports with `*`, may have names that its source does not show.
    fn names_from_stars(&mut self, importer: usize) -> Option<HashSet<String>> {
        let mut names = HashSet::new();
        let (mut pending, mut seen) = (vec![importer], HashSet::from([importer]));
        while let Some(id) = pending.pop() {
            let module = &self.all[id];
            if module.error.is_some() || module.names.may_have_others {
                return None;
            }
            if id != importer {
                names.extend(module.names.bound.iter().cloned());
            }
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

    fn fault_of(&mut self, importer: usize, import: &Import, place: &Path) -> Option<String> {
        if file_of_module(place).is_some() {
            return self.lack_in(importer, place, &import.names);
        }
        let is_gone = !exists_in_any_form(place) && place.parent().is_some_and(Path::is_dir);
        let is_proved = is_gone && !self.may_be_made(importer, place);
        is_proved.then(|| format!("there is no module {}.py", files::shown(place)))
    }

    /// Says which of the names the module at `place` surely lacks.
    pub(super) fn lack_in(
        &mut self,
        importer: usize,
        place: &Path,
        names: &[String],
    ) -> Option<String> {
        let target = self.read(&file_of_module(place)?);
        let known = self.all_names_of(target)?;
        let is_missing = |name: &&String| {
            let is_special = name.starts_with("__") || *name == "*";
            let may_be_module = || {
                place.is_dir()
                    && (exists_in_any_form(&place.join(name))
                        || self.may_be_made(importer, &place.join(name)))
            };
            !known.contains(*name) && !is_special && !may_be_module()
        };
        let name = names.iter().find(is_missing)?;
        Some(format!("{} has no `{name}`", self.all[target].file.path))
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
}

fn star_names(package: &str) -> Option<impl Iterator<Item = String>> {
    let (_, names) = STAR_NAMES.iter().find(|(name, _)| *name == package)?;
    Some(names.split_whitespace().map(String::from))
}
