//! Where the names that a module imports come from.

use std::collections::HashMap;

use ruff_python_ast::AnyNodeRef;

use crate::nodes::Nodes;

/// The imports of every scope count alike.
pub struct ImportedNames<'t>(HashMap<&'t str, Origin<'t>>);

struct Origin<'t> {
    /// The top-level package, which is empty for a relative import.
    package: &'t str,
    /// The name before any `as`.
    name: &'t str,
}

impl<'t> ImportedNames<'t> {
    pub fn of(nodes: &Nodes<'t>) -> Self {
        let top_of = |module: &'t str| module.split('.').next().unwrap_or(module);
        let mut origins = HashMap::new();
        for node in nodes.all() {
            let (aliases, from) = match node.syntax() {
                AnyNodeRef::StmtImport(import) => (&import.names, None),
                AnyNodeRef::StmtImportFrom(import) => {
                    let module = import.module.as_deref().filter(|_| import.level == 0);
                    (&import.names, Some(module.unwrap_or_default()))
                }
                _ => continue,
            };
            for alias in aliases {
                let dotted = alias.name.as_str();
                let package = top_of(from.unwrap_or(dotted));
                let (bound, name) = match &alias.asname {
                    Some(bound) => (bound.as_str(), dotted.rsplit('.').next().unwrap_or(dotted)),
                    None => (top_of(dotted), top_of(dotted)),
                };
                origins.insert(bound, Origin { package, name });
            }
        }
        Self(origins)
    }

    /// What `name` was called before it was imported.
    pub fn original(&self, name: &'t str) -> &'t str {
        self.0.get(name).map_or(name, |origin| origin.name)
    }

    /// The top-level package from which `name` is imported. It is empty for a relative import.
    pub fn package_of(&self, name: &str) -> Option<&'t str> {
        Some(self.0.get(name)?.package)
    }
}
