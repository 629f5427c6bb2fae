//! Where a project's packaging settings say that its source lies.
//!
//! This is what finds a namespace package, which has no `__init__.py` to show it. A `setup.py` is
//! a program and is never run, so what only it declares is left to packages and names.

use crate::settings::file::{SettingsFile, SettingsFiles, toml_at, toml_strings};
use crate::settings::ini::Ini;

/// The keys of `pyproject.toml` that name folders of source, one build backend a line.
const FOLDER_KEYS: &[&str] = &[
    "tool.setuptools.packages.find.where",
    "tool.hatch.build.targets.wheel.packages",
    "tool.hatch.build.packages",
    "tool.pdm.build.package-dir",
    "tool.uv.build-backend.module-root",
    "tool.maturin.python-source",
    "tool.scikit-build.wheel.packages",
];

/// The keys that name importable packages or modules. Most backends default to the project's name.
const MODULE_KEYS: &[&str] = &[
    "project.name",
    "project.import-names",
    "tool.setuptools.packages",
    "tool.setuptools.packages.find.include",
    "tool.setuptools.py-modules",
    "tool.poetry.name",
    "tool.flit.module.name",
    "tool.uv.build-backend.module-name",
];

/// The paths are from the project's own folder, and some of them may not exist.
pub(crate) fn declared_sources(files: &SettingsFiles<'_, '_>) -> Vec<String> {
    let mut sources = Vec::new();
    if let Some(SettingsFile::Toml(document)) = files.get("pyproject.toml").as_deref() {
        sources.extend(from_pyproject(document));
    }
    if let Some(SettingsFile::Ini(ini)) = files.get("setup.cfg").as_deref() {
        sources.extend(from_setup_cfg(ini));
    }
    sources
}

fn from_pyproject(document: &toml::Value) -> Vec<String> {
    let mut sources = Vec::new();
    for key in FOLDER_KEYS {
        sources.extend(toml_strings(toml_at(document, key)));
    }
    for key in MODULE_KEYS {
        for module in toml_strings(toml_at(document, key)) {
            sources.extend(places_of_module(&module));
        }
    }
    // setuptools maps each package to a folder, as in `package-dir = {"" = "lib"}`.
    if let Some(toml::Value::Table(folders)) = toml_at(document, "tool.setuptools.package-dir") {
        for folder in folders.values() {
            sources.extend(toml_strings(Some(folder)));
        }
    }
    // Poetry lists tables, as in `packages = [{include = "shop", from = "lib"}]`.
    if let Some(toml::Value::Array(packages)) = toml_at(document, "tool.poetry.packages") {
        for package in packages {
            let from = package.get("from").and_then(toml::Value::as_str);
            for include in toml_strings(package.get("include")) {
                sources.push(format!("{}/{}", from.unwrap_or("."), before_glob(&include)));
            }
        }
    }
    sources
}

fn from_setup_cfg(ini: &Ini) -> Vec<String> {
    let entries = |section: &str, key: &str| -> Vec<String> {
        let value = ini.option(section, key).unwrap_or_default();
        let entries = value.split([',', '\n']).map(str::trim);
        entries
            .filter(|entry| !entry.is_empty())
            .map(String::from)
            .collect()
    };
    let mut sources = entries("options.packages.find", "where");
    // Each entry is `package = folder`, and the package may be empty.
    for mapping in entries("options", "package_dir") {
        if let Some((_package, folder)) = mapping.split_once('=') {
            sources.push(folder.trim().to_owned());
        }
    }
    let modules = [
        entries("metadata", "name"),
        entries("options", "packages"),
        entries("options", "py_modules"),
        entries("options.packages.find", "include"),
    ];
    for module in modules.concat() {
        sources.extend(places_of_module(&module));
    }
    sources
}

/// Where a package or module of this name would lie in a flat layout. A `src` folder needs no
/// declaring.
pub(crate) fn places_of_module(name: &str) -> [String; 2] {
    let path = before_glob(name).replace('-', "_").replace('.', "/");
    let path = path.trim_end_matches('/');
    [path.to_owned(), format!("{path}.py")]
}

/// The fixed start of a pattern such as `shop*` or `shop/**/*.py`.
fn before_glob(pattern: &str) -> &str {
    pattern.split(['*', '?', '[']).next().unwrap_or(pattern)
}
