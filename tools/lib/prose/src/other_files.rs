//! Searches a project's other files for a reader of a changed docstring.
//!
//! A file reads a docstring if it names its owner in the read, or hands the owner to a library that
//! reads it. A read of a variable's docstring may be of anything that is used as a value anywhere.

use std::collections::HashMap;

use gw_python::{ImportedNames, Nodes, ScopeKind};

use crate::reader_names::{
    COMMAND_DECORATORS, COMMAND_MAKERS, IMPORTING_NAMES, LISTING_NAMES, MODEL_BASES,
    READING_FUNCTIONS, ROUTE_MAKERS, TOOL_DECORATORS, VIEW_BASES, VIEW_METHODS,
};
use crate::uses::{DocstringUses, is_reading_library};
use crate::verdict::EditedDocstring;

/// What the files so far do with docstrings. Each value is the path of one file that does it.
#[derive(Default)]
pub struct DocstringReaders {
    by_name: HashMap<String, String>,
    /// The names that are used as values, which is how they can come to a reader of a variable.
    handed_on: HashMap<String, String>,
    of_a_variable: Option<String>,
    /// This one also lists namespaces, as Python Fire does, and so finds what nobody names.
    that_lists: Option<String>,
    /// This one also imports modules that it does not name.
    that_imports: Option<String>,
    with_models: Option<String>,
    with_views: Option<String>,
    /// This one has a `cmd` shell, whose commands can come from a class of any file.
    with_a_shell: Option<String>,
    /// This one parses source files for their docstrings.
    of_source_files: Option<String>,
    /// The names that a file with models uses. A class among them can be in a model's schema.
    beside_models: HashMap<String, String>,
    /// Each pair is a name, and another under which some file imports it.
    aliases: Vec<(String, String)>,
}

impl DocstringReaders {
    /// A file without any of these words matters only if it uses the name of a docstring's owner.
    pub fn telling_words() -> impl Iterator<Item = &'static str> {
        let lists = [
            &["__doc__", "typer", "Cmd", "TypeAdapter", "get_docstring"],
            READING_FUNCTIONS,
            COMMAND_DECORATORS,
            COMMAND_MAKERS,
            ROUTE_MAKERS,
            TOOL_DECORATORS,
            MODEL_BASES,
            VIEW_BASES,
        ];
        lists.into_iter().flatten().copied()
    }

    pub fn of_file(path: &str, nodes: &Nodes<'_>) -> Self {
        let uses = DocstringUses::of(nodes, &ImportedNames::of(nodes));
        let here_if = |is_so: bool| is_so.then(|| path.to_owned());
        let has_fire = nodes.has_word("Fire");
        let reads_a_variable = uses.reads_unknown || uses.hands_parameters_to_readers || has_fire;
        let lists = reads_a_variable && (has_fire || nodes.has_any_word(LISTING_NAMES));
        let mut readers = Self {
            of_a_variable: here_if(reads_a_variable),
            that_lists: here_if(lists),
            that_imports: here_if(reads_a_variable && nodes.has_any_word(IMPORTING_NAMES)),
            with_models: here_if(nodes.has_any_word(MODEL_BASES)),
            with_views: here_if(nodes.has_any_word(VIEW_BASES)),
            by_name: uses
                .read_by_name
                .into_iter()
                .map(|name| (name, path.into()))
                .collect(),
            with_a_shell: here_if(nodes.has_word("Cmd")),
            of_source_files: here_if(nodes.has_word("get_docstring")),
            ..Self::default()
        };
        readers.add_imports(path, nodes);
        let has_models = readers.with_models.is_some() || nodes.has_word("TypeAdapter");
        for (name, callees) in uses.handed_on {
            if callees
                .iter()
                .any(|callee| is_reading_library(callee, nodes))
            {
                readers.by_name.insert(name.clone(), path.into());
            }
            if has_models {
                readers.beside_models.insert(name.clone(), path.into());
            }
            readers.handed_on.insert(name, path.into());
        }
        readers
    }

    fn add_imports(&mut self, path: &str, nodes: &Nodes<'_>) {
        for import in nodes
            .all()
            .filter_map(|node| node.syntax().stmt_import_from())
        {
            for alias in &import.names {
                if &alias.name == "__doc__" {
                    // In `from . import __doc__`, the module is the folder that the file lies in.
                    let named = import.module.as_ref().and_then(|it| it.rsplit('.').next());
                    let module = named.or(path.rsplit('/').nth(import.level as usize));
                    self.by_name
                        .extend(module.map(|it| (it.into(), path.into())));
                } else if let Some(other) = &alias.asname {
                    self.aliases
                        .push((alias.name.to_string(), other.to_string()));
                }
            }
        }
    }

    /// A file that cannot be read may do anything.
    pub fn of_unreadable_file(path: &str) -> Self {
        let here = || Some(path.to_owned());
        Self {
            of_a_variable: here(),
            that_lists: here(),
            that_imports: here(),
            ..Self::default()
        }
    }

    /// Where both know of a file, this one's is kept.
    pub fn absorb(&mut self, other: Self) {
        for (own, others) in [
            (&mut self.by_name, other.by_name),
            (&mut self.handed_on, other.handed_on),
            (&mut self.beside_models, other.beside_models),
        ] {
            for (name, path) in others {
                own.entry(name).or_insert(path);
            }
        }
        self.of_a_variable = self.of_a_variable.take().or(other.of_a_variable);
        self.that_lists = self.that_lists.take().or(other.that_lists);
        self.that_imports = self.that_imports.take().or(other.that_imports);
        self.with_models = self.with_models.take().or(other.with_models);
        self.with_views = self.with_views.take().or(other.with_views);
        self.with_a_shell = self.with_a_shell.take().or(other.with_a_shell);
        self.of_source_files = self.of_source_files.take().or(other.of_source_files);
        self.aliases.extend(other.aliases);
    }

    /// Says why the docstring may be read. `module` is the last part of its module's name, and `path` is its file.
    pub fn why_read(
        &self,
        docstring: &EditedDocstring,
        module: &str,
        path: &str,
    ) -> Option<String> {
        let name = if docstring.kind == ScopeKind::Module {
            module
        } else {
            &docstring.name
        };
        let aliases = self.aliases.iter().filter(|(original, _)| original == name);
        let mut names = aliases.map(|(_, alias)| alias.as_str()).chain([name]);
        let is_command = docstring.is_method && name.starts_with("do_");
        let reader = names
            .find_map(|name| self.by_name.get(name))
            .or(self
                .beside_models
                .get(name)
                .filter(|_| docstring.kind == ScopeKind::Class))
            .or(self.with_a_shell.as_ref().filter(|_| is_command))
            .or(self.of_source_files.as_ref());
        if let Some(reader) = reader {
            return Some(format!("{reader} reads it"));
        }
        if let Some(path) = self.with_a_reading_base(docstring) {
            return Some(format!(
                "it may be in a model's schema or a route's description, like those of {path}"
            ));
        }
        let of_a_variable = self.of_a_variable.as_ref()?;
        let is_in_reach_of_a_list = docstring.is_method
            || self.that_imports.is_some()
            || self.handed_on.contains_key(module)
            // A package can export what its modules define.
            || path.split('/').any(|package| self.handed_on.contains_key(package));
        let reader = match docstring.kind {
            // Any of its objects has a class's docstring.
            ScopeKind::Class => Some(of_a_variable),
            _ if docstring.is_decorated || self.handed_on.contains_key(name) => Some(of_a_variable),
            ScopeKind::Module => self.that_imports.as_ref(),
            ScopeKind::Function => self
                .that_lists
                .as_ref()
                .or(self.that_imports.as_ref())
                .filter(|_| is_in_reach_of_a_list),
        };
        Some(format!(
            "{} reads the docstring of whatever it is given",
            reader?
        ))
    }

    fn with_a_reading_base(&self, docstring: &EditedDocstring) -> Option<&String> {
        match docstring.kind {
            _ if !docstring.may_inherit => None,
            ScopeKind::Class => self.with_models.as_ref().or(self.with_views.as_ref()),
            _ => self
                .with_views
                .as_ref()
                .filter(|_| VIEW_METHODS.contains(&docstring.name.as_str())),
        }
    }
}
