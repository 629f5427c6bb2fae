//! The files whose change must never go untested.

use gw_project::{Basis, Classification, RepoPath};

/// Source and tests count with their data, since programs read that too. So does all other Python,
/// because a test may import a script, unless the config says what the file is.
pub fn is_code(path: RepoPath<'_>, file: Classification) -> bool {
    file.role.is_source_or_tests() || (path.is_python() && file.basis != Basis::Config)
}
