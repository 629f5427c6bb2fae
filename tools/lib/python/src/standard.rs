//! The names that every Python has without an install or an import.

const MODULES: &str = include_str!("standard/modules.txt");
const BUILT_INS: &str = include_str!("standard/built_ins.txt");

/// Whether any of Python 3.9 to 3.15 has a top-level module of this name.
pub fn is_standard_module(name: &str) -> bool {
    MODULES.split_whitespace().any(|known| known == name)
}

/// Whether any of them lets a module use this name without binding it.
pub(crate) fn is_built_in(name: &str) -> bool {
    let is_special = name.starts_with("__") && name.ends_with("__");
    is_special || BUILT_INS.split_whitespace().any(|known| known == name)
}
