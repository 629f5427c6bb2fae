//! What is kept of a module once it has been parsed.

use std::collections::BTreeSet;

#[derive(Debug, Default)]
pub struct Module {
    /// It is false for a module of types, imports and exports alone.
    pub has_code_to_run: bool,
    /// The modules that load whenever this one does. An import of types alone loads none.
    pub imports: Vec<Import>,
    /// It is `None` unless the source shows them all.
    pub exports: Option<BTreeSet<String>>,
    /// Each name that the module uses and does not bind, with the line of its first use.
    pub globals: Vec<(String, usize)>,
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
}
