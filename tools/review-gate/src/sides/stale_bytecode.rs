//! Keeps Python from running the bytecode of a file's earlier version.
//!
//! Python trusts its cache if the source has the size and the second of modification that the
//! cache recorded. A quick edit, such as a script's, can keep both. So can undoing an edit, which
//! leaves no trace in the change, and that is why every module is looked at.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use rayon::prelude::*;

/// Removes each cached module that is older than its source, in the folders of the project's `files`.
/// Python would write most of them again in any case, and a cache that cannot be removed is left.
pub fn remove<'p>(checkout: &Path, files: impl Iterator<Item = &'p str>) {
    let modules = files.filter(|path| path.ends_with(".py"));
    let folders: BTreeSet<&Path> = modules
        .filter_map(|path| Path::new(path).parent())
        .collect();
    folders
        .into_par_iter()
        .for_each(|folder| remove_in(&checkout.join(folder)));
}

fn remove_in(folder: &Path) {
    let Ok(caches) = fs::read_dir(folder.join("__pycache__")) else {
        return;
    };
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    for cached in caches.flatten() {
        let name = cached.file_name().to_string_lossy().into_owned();
        let (module, _) = name.split_once('.').unwrap_or_default();
        let source = folder.join(format!("{module}.py"));
        if name.ends_with(".pyc") && modified(&cached.path()) <= modified(&source) {
            let _ = fs::remove_file(cached.path());
        }
    }
}
