//! Reads from the source what no run shows: an import that a guard has swallowed, and a test that is
//! still written down.

use std::collections::BTreeSet;
use std::fs;

use bstr::ByteSlice;
use gw_changes::{ChangeSet, Objects};
use gw_impact::Target;
use gw_python::limits::MAX_SOURCE_BYTES;
use gw_python::{Definitions, Kind};

use crate::maps::parse;
use crate::workspace::Workspace;

/// A name that the change takes from one of the `loaded` modules, and that another of them still
/// imports under a guard such as `try`.
pub fn first_still_imported(workspace: &Workspace, loaded: &BTreeSet<String>) -> Option<String> {
    let removed = removed_names(workspace, loaded);
    if removed.is_empty() {
        return None;
    }
    for path in loaded {
        let bytes = fs::read(workspace.root.join(path)).unwrap_or_default();
        if !removed.iter().any(|name| bytes.contains_str(name)) {
            continue;
        }
        let definitions = parse(&bytes).unwrap_or_default().list;
        // An import with nothing around it is of another kind, and its failure shows by itself.
        let compound = definitions.iter().filter(|it| it.kind == Kind::Statement);
        for import in compound.flat_map(|it| &it.imports) {
            if removed.contains(import.target.last()) {
                return Some(format!("`{}` in {path}", import.target.last()));
            }
        }
    }
    None
}

fn removed_names(workspace: &Workspace, loaded: &BTreeSet<String>) -> BTreeSet<String> {
    let mut removed = BTreeSet::new();
    let ChangeSet::Compared { repo, changes, .. } = &workspace.change else {
        return removed;
    };
    let mut objects = Objects::new(repo);
    for (change, file) in changes.iter().zip(&workspace.changed) {
        if file.is_test || !loaded.contains(&file.path) {
            continue;
        }
        let [before, after] = [&change.base, &change.head].map(|version| {
            let bytes = objects.read(change.path.as_bstr(), version.as_ref()?, MAX_SOURCE_BYTES);
            parse(&bytes.ok()?)
        });
        removed.extend(&top_level_names(before) - &top_level_names(after));
    }
    removed
}

fn top_level_names(module: Option<Definitions>) -> BTreeSet<String> {
    let definitions = module.unwrap_or_default().list.into_iter();
    let top_level = definitions.filter(|it| it.class.is_none());
    top_level.flat_map(|it| it.binds).collect()
}

/// Whether the test's own file still has its `def`. An inherited or generated test has none there.
pub fn is_still_defined(workspace: &Workspace, test: &Target) -> bool {
    let bytes = fs::read(workspace.root.join(&test.file)).unwrap_or_default();
    let name = test.name.replace("::", ".");
    let definitions = parse(&bytes).unwrap_or_default().list;
    let mut functions = definitions.iter().filter(|it| it.kind == Kind::Function);
    functions.any(|it| it.name == name)
}
