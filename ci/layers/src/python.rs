//! Import circles among Python modules.
//!
//! An import inside a function or under `TYPE_CHECKING` counts too. It hides a circle from the
//! interpreter, but not from a reader.

use anyhow::{Result, anyhow};
use gw_python::Statements;

use crate::circles::{Circle, Imports};
use crate::sources::Sources;

/// `sources` must be read from a folder that is on Python's import path.
pub fn python_circles(sources: &Sources) -> Result<Vec<Circle>> {
    let mut imports = Imports::default();
    for (file, text) in &sources.files {
        let statements = Statements::read(text).map_err(|error| anyhow!("{file}: {error}"))?;
        for statement in &statements.all {
            for tokens in statements.code(statement).split(|token| *token == ";") {
                for name in imported_names(tokens) {
                    if let Some(used) = file_of(&name, file, sources) {
                        imports.add(file, &used, &name);
                    }
                }
            }
        }
    }
    Ok(imports.circles())
}

/// Returns the dotted names that a statement imports, such as `a.b` for `from a import b as c`.
fn imported_names(tokens: &[&str]) -> Vec<String> {
    let Some(keyword) = tokens.iter().position(|token| *token == "import") else {
        return Vec::new();
    };
    let mut prefix = String::new();
    if let Some(from) = tokens[..keyword].iter().rposition(|token| *token == "from") {
        prefix = tokens[from + 1..keyword].concat();
        if !prefix.ends_with('.') {
            prefix.push('.');
        }
    }

    let mut names = Vec::new();
    for entry in tokens[keyword + 1..].split(|token| [",", "(", ")"].contains(token)) {
        if !entry.is_empty() {
            let name = entry.iter().take_while(|token| **token != "as");
            names.push(format!("{prefix}{}", name.copied().collect::<String>()));
        }
    }
    names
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
