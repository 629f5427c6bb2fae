//! The settings files of one folder. Tools share some of them, so each is parsed only once.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use anyhow::Result;

use crate::path::RepoPath;
use crate::settings::ini::Ini;
use crate::tree::Tree;

pub(crate) enum SettingsFile {
    Ini(Ini),
    Toml(toml::Value),
    /// The file is there, and cannot be read or parsed.
    Malformed {
        text: String,
        problem: String,
    },
}

impl SettingsFile {
    /// Like coverage.py, it takes any file that is not named `*.toml` for INI.
    pub fn parse(name: &str, text: Result<String>) -> Self {
        let malformed = |text: String, error: anyhow::Error| Self::Malformed {
            text,
            problem: format!("{error:#}"),
        };
        let text = match text {
            Ok(text) => text,
            Err(error) => return malformed(String::new(), error),
        };
        let parsed = if name.ends_with(".toml") {
            toml::from_str(&text).map(Self::Toml).map_err(Into::into)
        } else {
            Ini::parse(&text).map(Self::Ini)
        };
        parsed.unwrap_or_else(|error| malformed(text, error))
    }
}

pub(crate) struct SettingsFiles<'a, 'r> {
    tree: &'a Tree<'r>,
    pub folder: RepoPath<'a>,
    parsed: RefCell<HashMap<&'static str, Rc<SettingsFile>>>,
}

impl<'a, 'r> SettingsFiles<'a, 'r> {
    pub fn new(tree: &'a Tree<'r>, folder: RepoPath<'a>) -> Self {
        Self {
            tree,
            folder,
            parsed: RefCell::default(),
        }
    }

    /// Returns `None` if the folder has no such file.
    pub fn get(&self, name: &'static str) -> Option<Rc<SettingsFile>> {
        let path = self.folder.join(name);
        let path = RepoPath::new(&path);
        if !self.tree.has_file(path) {
            return None;
        }
        let mut parsed = self.parsed.borrow_mut();
        let file = parsed
            .entry(name)
            .or_insert_with(|| Rc::new(SettingsFile::parse(name, self.tree.text(path))));
        Some(file.clone())
    }
}

/// The value at a dotted key, such as `tool.pytest`.
pub(crate) fn toml_at<'v>(document: &'v toml::Value, dotted_key: &str) -> Option<&'v toml::Value> {
    let mut value = document;
    for key in dotted_key.split('.') {
        value = value.get(key)?;
    }
    Some(value)
}

/// The strings of an array, or a lone string. Any other value has none.
pub(crate) fn toml_strings(value: Option<&toml::Value>) -> Vec<String> {
    match value {
        Some(toml::Value::String(text)) => vec![text.clone()],
        Some(toml::Value::Array(items)) => {
            let strings = items.iter().filter_map(toml::Value::as_str);
            strings.map(String::from).collect()
        }
        _ => Vec::new(),
    }
}

pub fn in_pyproject(files: &SettingsFiles<'_, '_>, dotted_key: &str) -> Option<toml::Value> {
    match files.get("pyproject.toml")?.as_ref() {
        SettingsFile::Toml(document) => toml_at(document, dotted_key).cloned(),
        _ => None,
    }
}
