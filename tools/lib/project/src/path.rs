//! A path from the root of a repository.

use std::fmt;

/// The extensions of Python in all its forms: modules, stubs, Cython, bytecode and path files.
const PYTHON_EXTENSIONS: &[&str] = &["py", "pyi", "pyw", "pyx", "pxd", "pxi", "pyc", "pth"];

/// A file or folder, spelled as git spells it: from the root, with `/` between its parts and none
/// at either end. The root itself is the empty path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RepoPath<'a>(&'a str);

impl<'a> RepoPath<'a> {
    pub const ROOT: RepoPath<'static> = RepoPath("");

    /// Accepts the `./src/` and `.` that people write for `src` and the root.
    pub fn new(path: &'a str) -> Self {
        let path = path.trim_start_matches("./").trim_end_matches('/');
        Self(if path == "." { "" } else { path })
    }

    pub fn as_str(self) -> &'a str {
        self.0
    }

    pub fn is_root(self) -> bool {
        self.0.is_empty()
    }

    /// The folder that holds this path. The root is its own parent.
    pub fn parent(self) -> Self {
        Self(&self.0[..self.0.rfind('/').unwrap_or(0)])
    }

    /// The last part of the path.
    pub fn name(self) -> &'a str {
        self.0.rsplit_once('/').map_or(self.0, |(_, name)| name)
    }

    /// The name without its extension.
    pub fn stem(self) -> &'a str {
        let name = self.name();
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }

    /// What follows the last dot of the name, or nothing if it has no dot.
    pub fn extension(self) -> &'a str {
        self.name().rsplit_once('.').map_or("", |(_, end)| end)
    }

    /// Whether the extension is one of `extensions`, in any letter case.
    pub fn has_extension(self, extensions: &[&str]) -> bool {
        let own = self.extension();
        extensions
            .iter()
            .any(|known| own.eq_ignore_ascii_case(known))
    }

    /// Whether this is Python in any form, and not only a `.py` file.
    pub fn is_python(self) -> bool {
        self.has_extension(PYTHON_EXTENSIONS)
    }

    /// The folders above this path, outermost first and without the root: `a` and `a/b` for
    /// `a/b/c`.
    pub fn folders(self) -> impl DoubleEndedIterator<Item = RepoPath<'a>> {
        let slashes = self.0.match_indices('/');
        slashes.map(move |(slash, _)| Self(&self.0[..slash]))
    }

    /// Whether this path is `folder` itself or lies anywhere below it.
    pub fn is_within(self, folder: RepoPath<'_>) -> bool {
        self.relative_to(folder).is_some()
    }

    /// The same path as seen from `folder`, or `None` if it lies outside that folder.
    pub fn relative_to(self, folder: RepoPath<'_>) -> Option<Self> {
        if folder.is_root() {
            return Some(self);
        }
        match self.0.strip_prefix(folder.0)? {
            "" => Some(RepoPath::ROOT),
            rest => rest.strip_prefix('/').map(Self),
        }
    }

    /// The relative path that leads from this folder to `other`, with `..` where it must.
    pub fn way_to(self, other: RepoPath<'_>) -> String {
        let mut shared = self;
        let mut steps = Vec::new();
        while !other.is_within(shared) {
            shared = shared.parent();
            steps.push("..");
        }
        let below = other.relative_to(shared).filter(|rest| !rest.is_root());
        steps.extend(below.map(RepoPath::as_str));
        RepoPath(&steps.join("/")).to_string()
    }

    /// Follows `relative` from this folder, resolving its `.` and `..` parts.
    pub fn join(self, relative: &str) -> String {
        let mut parts: Vec<&str> = Vec::new();
        for part in self.0.split('/').chain(relative.split('/')) {
            match part {
                "" | "." => {}
                ".." if parts.last().is_some_and(|last| *last != "..") => {
                    parts.pop();
                }
                _ => parts.push(part),
            }
        }
        parts.join("/")
    }
}

impl fmt::Display for RepoPath<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_root() { "." } else { self.0 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_holds_only_what_lies_below_it() {
        let path = RepoPath::new("./src/shop/cart.py");
        for folder in [".", "src/", "./src/shop", "src/shop/cart.py"] {
            assert!(path.is_within(RepoPath::new(folder)), "{folder}");
        }
        for folder in ["sr", "src/shop/cart", "shop"] {
            assert!(!path.is_within(RepoPath::new(folder)), "{folder}");
        }
    }

    #[test]
    fn the_way_between_two_paths_goes_up_only_as_far_as_it_must() {
        for (from, to, way) in [
            ("", "a/b", "a/b"),
            ("a", "a", "."),
            ("a/b", "", "../.."),
            ("a/b", "a/bc/d.py", "../bc/d.py"),
        ] {
            assert_eq!(RepoPath::new(from).way_to(RepoPath::new(to)), way);
        }
    }

    #[test]
    fn a_dot_in_a_folder_is_no_extension() {
        let path = RepoPath::new("a.py/Makefile");
        assert_eq!((path.stem(), path.extension()), ("Makefile", ""));
    }

    #[test]
    fn joining_resolves_dots_and_keeps_a_way_out_of_the_repository() {
        assert_eq!(RepoPath::new("a/b").join("./../c/"), "a/c");
        assert_eq!(RepoPath::new("a").join("../../c"), "../c");
    }
}
