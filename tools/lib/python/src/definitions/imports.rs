//! The names that import statements bind.

use ruff_python_ast::Stmt;

use crate::definitions::model::{Import, Reference, Root};

/// This is empty for any other statement.
pub(super) fn of(statement: &Stmt) -> Vec<Import> {
    let mut imports = Vec::new();
    match statement {
        Stmt::Import(import) => {
            for alias in &import.names {
                let mut path = parts(&alias.name);
                // `import a.b` binds `a`, and `import a.b as c` binds `a.b`.
                let binds = match &alias.asname {
                    Some(name) => name.to_string(),
                    None => {
                        path.truncate(1);
                        path.concat()
                    }
                };
                imports.push(Import {
                    binds,
                    target: Reference {
                        root: Root::Import { level: 0 },
                        path,
                    },
                    module: alias.name.to_string(),
                });
            }
        }
        Stmt::ImportFrom(import) => {
            let module = import.module.as_deref().unwrap_or_default();
            for alias in &import.names {
                let mut path = parts(module);
                if alias.name.as_str() != "*" {
                    path.push(alias.name.to_string());
                }
                imports.push(Import {
                    binds: alias.asname.as_ref().unwrap_or(&alias.name).to_string(),
                    target: Reference {
                        root: Root::Import {
                            level: import.level,
                        },
                        path,
                    },
                    module: ".".repeat(import.level as usize) + module,
                });
            }
        }
        _ => {}
    }
    imports
}

fn parts(dotted: &str) -> Vec<String> {
    dotted.split_terminator('.').map(String::from).collect()
}
