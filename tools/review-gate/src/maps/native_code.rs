//! Finds the variables that a compiled library may read, as libpq reads `PGHOST`.
//!
//! No recorder sees a call of `getenv` from C, but the library has to hold the name that it asks for.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

/// Gives the file name of a library for each of `variables` that one spells. A relative path is looked
/// for in each of `folders`.
pub fn readers(
    variables: &BTreeSet<&str>,
    libraries: &BTreeSet<String>,
    folders: &[PathBuf],
) -> BTreeMap<String, String> {
    let mut readers = BTreeMap::new();
    if variables.is_empty() {
        return readers;
    }
    for library in libraries {
        let mut places = folders.iter().map(|folder| folder.join(library));
        // A library that is gone went with its package, and the users of that run anyway.
        let Some(code) = places.find_map(|path| fs::read(path).ok()) else {
            continue;
        };
        let file_name = Path::new(library).file_name().unwrap_or_default();
        for &name in variables.iter().filter(|name| spells(&code, name)) {
            readers.insert(name.to_owned(), file_name.display().to_string());
        }
    }
    readers
}

/// Rust and Go pack their strings with nothing between them, so a name of several words counts
/// anywhere. One word, such as `PATH`, is part of too many others, and has to be a whole C string.
fn spells(code: &[u8], name: &str) -> bool {
    if name.contains('_') {
        return code.contains_str(name);
    }
    let is_in_a_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    code.find_iter(&format!("{name}\0"))
        .any(|start| !code[..start].last().is_some_and(is_in_a_name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_word_must_be_a_whole_string() {
        let code = b"\0PGHOST\0XPATH\0USERS\0errorPOLARS_MAX_THREADSinvalid";
        let names = ["PGHOST", "PATH", "USER", "POLARS_MAX_THREADS", "SHOP_MODE"];
        assert_eq!(
            names.map(|name| spells(code, name)),
            [true, false, false, true, false]
        );
    }
}
