//! Import circles among Python modules.
//!
//! An import inside a function or under `TYPE_CHECKING` counts too. It hides a circle from the
//! interpreter, but not from a reader.

use anyhow::{Result, anyhow};
use gw_python::ast::AnyNodeRef;
use gw_python::{Nodes, Tree};

use crate::circles::{Circle, Imports};
use crate::sources::Sources;

/// `sources` must be read from a folder that is on Python's import path.
pub fn python_circles(sources: &Sources) -> Result<Vec<Circle>> {
    let mut imports = Imports::default();
    for (file, text) in &sources.files {
        let tree = Tree::parse(text).map_err(|error| anyhow!("{file}: {error}"))?;
        for name in Nodes::of(&tree)
            .all()
            .flat_map(|it| imported_names(it.syntax()))
        {
            if let Some(used) = file_of(&name, file, sources) {
                imports.add(file, &used, &name);
            }
        }
    }
    Ok(imports.circles())
}

/// Returns the dotted names that a statement imports, such as `a.b` for `from a import b as c`.
fn imported_names(syntax: AnyNodeRef<'_>) -> Vec<String> {
    let (prefix, aliases) = match syntax {
        AnyNodeRef::StmtImport(import) => (String::new(), &import.names),
        AnyNodeRef::StmtImportFrom(import) => {
            let module = import.module.as_ref().map(|module| format!("{module}."));
            let dots = ".".repeat(import.level as usize);
            (dots + &module.unwrap_or_default(), &import.names)
        }
        _ => return Vec::new(),
    };
    let names = aliases
        .iter()
        .map(|alias| format!("{prefix}{}", alias.name));
    names.collect()
}

/// Finds the innermost module in a dotted name. A name from outside `sources` has none.
fn file_of(name: &str, importer: &str, sources: &Sources) -> Option<String> {
    let without_dots = name.trim_start_matches('.');
    let dots = name.len() - without_dots.len();

    let mut parts = Vec::new();
    if dots > 0 {
        parts.extend(importer.split('/'));
        parts.truncate(parts.len().checked_sub(dots)?);
    }
    parts.extend(without_dots.split('.'));

    while !parts.is_empty() {
        let path = parts.join("/");
        for file in [format!("{path}/__init__.py"), format!("{path}.py")] {
            if sources.files.contains_key(&file) {
                return Some(file);
            }
        }
        parts.pop();
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Counts the circles in a package whose module `b` imports its module `a`.
    fn circles(a: &str) -> usize {
        let sources = Sources::made_up(&[
            ("shop/__init__.py", ""),
            ("shop/a.py", a),
            ("shop/b.py", "from shop import a"),
        ]);
        python_circles(&sources).unwrap().len()
    }

    #[test]
    fn every_form_of_import_closes_a_circle() {
        for a in [
            "import os, shop.b as other",
            "from shop import (\n  c,\n  b,\n)",
            "from shop.b import *",
            "from . import b",
            "from ..shop.b import price",
            "def late():\n  x = 1; from .b import price",
            "if TYPE_CHECKING: from shop.b import Price",
        ] {
            assert_eq!(circles(a), 1, "{a}");
        }
    }

    #[test]
    fn other_words_do_not() {
        for a in [
            "import b",
            "import shop",
            "'import shop.b'  # import shop.b",
        ] {
            assert_eq!(circles(a), 0, "{a}");
        }
    }
}
