//! Follows `mod` declarations from a crate's root to all its modules.

use anyhow::{Context, Result, bail};
use syn::Item;

use super::module::{Modules, Path};
use super::names::{is_test_only, read_module};
use crate::sources::Sources;

pub fn modules(sources: &Sources, root: &str) -> Result<Modules> {
    let mut modules = Modules::new();
    add_file(sources, Path::new(), root, &mut modules)?;
    Ok(modules)
}

fn add_file(sources: &Sources, path: Path, file: &str, modules: &mut Modules) -> Result<()> {
    let parsed = syn::parse_file(&sources.files[file]);
    let parsed = parsed.with_context(|| format!("cannot parse {file}"))?;
    add_items(sources, path, file, &parsed.items, modules)
}

fn add_items(
    sources: &Sources,
    path: Path,
    file: &str,
    items: &[Item],
    modules: &mut Modules,
) -> Result<()> {
    for item in items {
        if let Item::Mod(child) = item
            && !is_test_only(&child.attrs)
        {
            let mut child_path = path.clone();
            child_path.push(child.ident.to_string());
            match &child.content {
                Some((_, items)) => add_items(sources, child_path, file, items, modules)?,
                None => {
                    let child_file = file_of(sources, &child_path)?;
                    add_file(sources, child_path, &child_file, modules)?;
                }
            }
        }
    }
    modules.insert(path, read_module(file, items));
    Ok(())
}

fn file_of(sources: &Sources, path: &Path) -> Result<String> {
    let stem = path.join("/").replace("r#", "");
    for file in [format!("{stem}.rs"), format!("{stem}/mod.rs")] {
        if sources.files.contains_key(&file) {
            return Ok(file);
        }
    }
    bail!("neither {stem}.rs nor {stem}/mod.rs exists, and #[path] is not followed")
}
