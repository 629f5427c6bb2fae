//! What is kept of a module once it has been parsed.

use std::collections::BTreeSet;

#[derive(Debug, Default)]
pub struct Module {
    /// It is false for a module of types, imports and exports alone.
    pub has_code_to_run: bool,
    /// The modules that load whenever this one does. An import of types alone loads none.
    pub imports: Vec<Import>,
    /// It is `None` unless the source shows them all, apart from those of `export *`.
    pub exports: Option<BTreeSet<String>>,
    /// The names that the module uses and does not bind.
    pub globals: Vec<Global>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Global {
    pub name: String,
    pub line: usize,
    /// How surely it is needed, on that line.
    pub need: Need,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    OnLoad,
    /// It stands in a function, and under no condition.
    WhenCalled,
    Perhaps,
}

#[derive(Debug)]
pub struct Import {
    /// The package or the path, as it is written.
    pub specifier: String,
    pub line: usize,
    /// The exports that it takes by name, and whose lack would make the module fail.
    pub names: Vec<String>,
    /// Whether nothing but types use it, so that TypeScript drops it unless it checks them.
    pub is_only_for_types: bool,
    /// Whether it is an `export *`, which hands on the other module's exports.
    pub is_reexport_of_all: bool,
}
