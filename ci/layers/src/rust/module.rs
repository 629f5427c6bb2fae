//! What is known about a module once its source is read.

use std::collections::{BTreeMap, BTreeSet};

/// The names between the `::` of a path.
pub type Path = Vec<String>;

/// A crate's modules by their paths. The root has the empty path.
pub type Modules = BTreeMap<Path, Module>;

#[derive(Default)]
pub struct Module {
    /// An inline module shares this with its parent.
    pub file: String,
    /// The names of its own items, apart from child modules.
    pub defines: BTreeSet<String>,
    pub imports: Vec<Import>,
    /// Every path in its code, as it is written.
    pub mentions: BTreeSet<Path>,
}

/// One leaf of a `use` tree.
pub struct Import {
    pub path: Path,
    pub binds: Binding,
    pub is_reexport: bool,
}

#[derive(PartialEq, Eq)]
pub enum Binding {
    Name(String),
    /// Every name of the module that the path leads to.
    Glob,
}
