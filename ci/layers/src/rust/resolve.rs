//! Follows a path, through imports and re-exports, to the module that defines its item.

use super::module::{Binding, Modules, Path};

/// An item of this crate, in the module that defines it.
pub struct Item {
    pub module: Path,
    pub name: String,
}

pub fn items_used_by(modules: &Modules, user: &Path) -> Vec<Item> {
    let mut resolver = Resolver {
        modules,
        following: Vec::new(),
    };
    let mut items = Vec::new();
    for path in &modules[user].mentions {
        if let Some(Target::Item(item)) = resolver.path(user, path, Prefer::Item) {
            items.push(item);
        }
    }
    for import in &modules[user].imports {
        let is_glob = import.binds == Binding::Glob;
        let prefer = if is_glob {
            Prefer::Module
        } else {
            Prefer::Item
        };
        let item = match resolver.path(user, &import.path, prefer) {
            Some(Target::Item(item)) => item,
            Some(Target::Module(module)) if is_glob => Item {
                module,
                name: "*".to_owned(),
            },
            // An imported module counts through the paths that start with its name.
            Some(Target::Module(_)) | None => continue,
        };
        let is_from_child = item.module.starts_with(user);
        if !(import.is_reexport && is_from_child) {
            items.push(item);
        }
    }
    items
}

enum Target {
    Module(Path),
    Item(Item),
}

/// Which is meant when a module and a function have one name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Prefer {
    Module,
    Item,
}

struct Resolver<'a> {
    modules: &'a Modules,
    /// The imports that are being followed, each as its module and its position there. Without
    /// this, `use glob::glob` or two glob imports of each other would be followed for ever.
    following: Vec<(Path, usize)>,
}

impl Resolver<'_> {
    /// Returns nothing for a local variable, or for a path into another crate.
    fn path(&mut self, from: &Path, path: &[String], prefer: Prefer) -> Option<Target> {
        let mut module = from.clone();
        for (index, name) in path.iter().enumerate() {
            match name.as_str() {
                "crate" => module.clear(),
                "self" => {}
                "super" => {
                    module.pop()?;
                }
                _ => {
                    let is_last = index + 1 == path.len();
                    let prefer = if is_last { prefer } else { Prefer::Module };
                    match self.name(&module, name, prefer) {
                        Some(Target::Module(inner)) => module = inner,
                        Some(item) => return Some(item),
                        None if index == 0 => return None,
                        // The code compiles, so a macro made the item or another crate has it.
                        None => return Some(item_in(&module, name)),
                    }
                }
            }
        }
        Some(Target::Module(module))
    }

    fn name(&mut self, module: &Path, name: &str, prefer: Prefer) -> Option<Target> {
        let mut child = module.clone();
        child.push(name.to_owned());
        let child = self.modules.contains_key(&child).then_some(child);
        if prefer == Prefer::Module && child.is_some() {
            return child.map(Target::Module);
        }

        let imported = self.imported(module, name, prefer);
        let is_defined = self.modules[module].defines.contains(name);
        match imported {
            Some(Target::Module(_)) if prefer == Prefer::Module => imported,
            _ if is_defined => Some(item_in(module, name)),
            Some(_) => imported,
            None => child.map(Target::Module),
        }
    }

    fn imported(&mut self, module: &Path, name: &str, prefer: Prefer) -> Option<Target> {
        let mut from_glob = None;
        for (position, import) in self.modules[module].imports.iter().enumerate() {
            let key = (module.clone(), position);
            if self.following.contains(&key) {
                continue;
            }
            self.following.push(key);
            let mut by_name = None;
            match &import.binds {
                Binding::Name(bound) if bound == name => {
                    by_name = self.path(module, &import.path, prefer);
                }
                Binding::Name(_) => {}
                Binding::Glob => {
                    if let Some(Target::Module(source)) =
                        self.path(module, &import.path, Prefer::Module)
                    {
                        from_glob = from_glob.or(self.name(&source, name, prefer));
                    }
                }
            }
            self.following.pop();
            if by_name.is_some() {
                return by_name;
            }
        }
        from_glob
    }
}

fn item_in(module: &Path, name: &str) -> Target {
    Target::Item(Item {
        module: module.clone(),
        name: name.to_owned(),
    })
}
