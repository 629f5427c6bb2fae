//! Finds the file for an import that may lack its ending.

use std::path::{Path, PathBuf};

use gw_javascript::EXTENSIONS;

/// Tries what Node and the usual loaders of TypeScript try.
pub(super) fn file_at(place: &Path) -> Option<PathBuf> {
    let endings = || EXTENSIONS.iter().chain(&["json", "node", "coffee", "d.ts"]);
    let longer = endings().map(|ending| place.with_added_extension(ending));
    // TypeScript names a module by the JavaScript that it becomes.
    let is_script = place
        .extension()
        .is_some_and(|it| EXTENSIONS.iter().any(|known| it == *known));
    let sources = ["ts", "tsx", "mts", "cts"]
        .iter()
        .filter(|_| is_script)
        .map(|it| place.with_extension(it));
    let indexes = endings().map(|ending| place.join(format!("index.{ending}")));
    let mut candidates = [place.to_owned()]
        .into_iter()
        .chain(longer)
        .chain(sources)
        .chain(indexes);
    candidates
        .find(|file| file.is_file())
        .or(Some(place.join("package.json")).filter(|it| it.is_file()))
}
