//! Where an imported module must lie in the checkout, and what else than a file can supply it.

use std::path::{Path, PathBuf};

use super::build_files;
use super::imports::Import;
use super::modules::{Facts, Modules};
use crate::files;

impl<F: Facts> Modules<F> {
    /// Where the imported module must lie, without its ending, if it is surely none of a library's.
    pub(super) fn sure_place_of(&self, importer: usize, import: &Import) -> Option<PathBuf> {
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

    /// Whether a build, or the package around it, may make a module that has no file.
    pub(super) fn may_be_made(&self, importer: usize, place: &Path) -> bool {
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

    /// Whether the two lie in one folder at the top of the project, such as `tests` or `features`.
    pub(super) fn is_in_suite_of(&self, id: usize, path: &Path) -> bool {
        let top = files::project_root();
        let own = &self.all[id].path;
        let suite = own.ancestors().skip(1).take_while(|it| *it != top).last();
        suite.map_or(path.parent() == own.parent(), |suite| {
            path.starts_with(suite)
        })
    }
}

/// A module can also be a folder, a compiled file, or be made from a file of the same name, as from a `.proto`.
pub(super) fn exists_in_any_form(place: &Path) -> bool {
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
