//! Finds a use such as `helpers.fill` of a name that the imported module lacks.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use gw_findings::Finding;
use regex::Regex;

use super::attribute_uses::Origin;
use super::imports::Import;
use super::modules::{Facts, Modules, file_of_module};
use super::sure_use::SureUse;
use crate::{files, rules};

/// The attributes that any module of the project may set on another, by an assignment or by name.
static MAY_BE_SET: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let pattern =
        r#"\.(\w+)\s*(?::[^=\n]*|,[^=()\n]*)?=[^=]|(?:setattr|patch|object)\([^)]*?["'.](\w+)["']"#;
    let pattern = Regex::new(pattern).expect("the pattern is valid");
    let mut names = HashSet::new();
    for file in files::search(&files::project_root(), files::is_python) {
        let text = files::read_python(&file).unwrap_or_default();
        let found = pattern.captures_iter(&text);
        names.extend(found.map(|groups| groups.extract::<1>().1[0].to_owned()));
    }
    names
});

impl<F: Facts> Modules<F> {
    pub(super) fn missing_attributes(&mut self, id: usize) -> Vec<(SureUse, Finding)> {
        let mut missing = Vec::new();
        let mut modules: HashMap<Origin, Option<PathBuf>> = HashMap::new();
        let mut problems: HashMap<(PathBuf, Vec<String>), Option<String>> = HashMap::new();
        for used in std::mem::take(&mut self.all[id].names.attributes) {
            let module = modules
                .entry(used.origin)
                .or_insert_with_key(|origin| self.module_of(id, origin));
            let Some(module) = module.clone() else {
                continue;
            };
            let problem = problems
                .entry((module, used.path))
                .or_insert_with_key(|(module, path)| self.lack_along(id, module, path));
            if let Some(problem) = problem {
                let file = &self.all[id].file.path;
                let finding = Finding::new(rules::MISSING_NAME, file, used.place.line, &*problem);
                missing.push((used.place, finding.with_fix("correct the name")));
            }
        }
        missing
    }

    /// Where the imported thing lies, if it surely is a module of the checkout.
    fn module_of(&mut self, importer: usize, origin: &Origin) -> Option<PathBuf> {
        let import = Import {
            dots: origin.dots,
            ..Import::of_module(&origin.module, 0)
        };
        let place = self.sure_place_of(importer, &import)?;
        match &origin.member {
            Some(member) => self.submodule(&place, member),
            None => Some(place),
        }
    }

    /// A package can bind the name of one of its modules to something else.
    fn submodule(&mut self, package: &Path, name: &str) -> Option<PathBuf> {
        let place = package.join(name);
        if !place.is_dir() && file_of_module(&place).is_none() {
            return None;
        }
        let Some(file) = file_of_module(package) else {
            return Some(place);
        };
        let id = self.read(&file);
        (!self.all_names_of(id)?.contains(name)).then_some(place)
    }

    fn lack_along(&mut self, importer: usize, module: &Path, path: &[String]) -> Option<String> {
        let mut place = module.to_owned();
        for name in path {
            match self.submodule(&place, name) {
                Some(inner) => place = inner,
                None => {
                    let problem = self.lack_in(importer, &place, std::slice::from_ref(name))?;
                    return (!MAY_BE_SET.contains(name)).then_some(problem);
                }
            }
        }
        None
    }
}
