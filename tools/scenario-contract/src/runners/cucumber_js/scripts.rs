//! The scripts that load, and the file that each import means.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use gw_javascript::{EXTENSIONS, Error, Import, Module};

use super::aliases::Aliases;
use super::endings::file_at;
use crate::files;

pub(super) struct Scripts {
    /// They are known by their absolute paths.
    pub all: BTreeMap<PathBuf, Result<Module, Error>>,
    aliases: Aliases,
}

impl Scripts {
    pub fn with_all_imports(mut pending: Vec<PathBuf>) -> Self {
        let mut scripts = Self {
            all: BTreeMap::new(),
            aliases: Aliases::read(),
        };
        while let Some(path) = pending.pop() {
            let extension = path.extension().unwrap_or_default().to_string_lossy();
            if scripts.all.contains_key(&path) || !EXTENSIONS.contains(&&*extension) {
                continue;
            }
            let text = files::read(&path).map_err(|_| Error::NotRead);
            let module = text.and_then(|text| gw_javascript::read(&text, &extension));
            for import in module.iter().flat_map(|it| &it.imports) {
                pending.extend(scripts.file_of(import, &path));
            }
            scripts.all.insert(path, module);
        }
        scripts
    }

    /// Where an import points. It is `None` for a package.
    pub fn place_of(&self, import: &Import, importer: &Path) -> Option<PathBuf> {
        let specifier = import.specifier.split('?').next()?;
        if is_relative(import) {
            return Some(files::absolute(&importer.parent()?.join(specifier)));
        }
        self.aliases.place_of(specifier)
    }

    pub fn file_of(&self, import: &Import, importer: &Path) -> Option<PathBuf> {
        file_at(&self.place_of(import, importer)?)
    }

    /// Whether neither the script nor any that it hands on with `export *` can export the name.
    pub fn surely_lacks(&self, script: &Path, name: &str) -> bool {
        let (mut pending, mut seen) = (vec![script.to_owned()], BTreeSet::new());
        while let Some(path) = pending.pop() {
            let Some(Ok(module)) = self.all.get(&path) else {
                return false;
            };
            if module.exports.as_ref().is_none_or(|it| it.contains(name)) {
                return false;
            }
            for import in module.imports.iter().filter(|it| it.is_reexport_of_all) {
                match self.file_of(import, &path) {
                    Some(file) => pending.extend(seen.insert(file.clone()).then_some(file)),
                    None => return false,
                }
            }
        }
        true
    }
}

pub(super) fn is_relative(import: &Import) -> bool {
    matches!(import.specifier.split('/').next(), Some("." | ".."))
}
