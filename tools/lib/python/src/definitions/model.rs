//! What is known of a module's definitions.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::definitions::fingerprint::Fingerprint;

pub type LineRange = RangeInclusive<u32>;

#[derive(Debug, Default)]
pub struct Definitions {
    /// Covers the whole module, apart from its comments and its spacing.
    pub fingerprint: Fingerprint,
    /// Covers the module's own docstring.
    pub docstring: Fingerprint,
    /// These are in source order, so a class comes right before its members.
    pub list: Vec<Definition>,
}

/// One statement of a module or of a class, or one name of an import statement.
///
/// The branches of an `if` are taken apart. Any other compound statement is one definition.
#[derive(Debug)]
pub struct Definition {
    /// This is the same in two versions of a file, as `Cart.total` is. Definitions can share a name.
    pub name: String,
    pub kind: Kind,
    /// For a member, the position in the list of the outermost class around it.
    pub class: Option<usize>,
    pub lines: LineRange,
    pub fingerprints: Fingerprints,
    /// The names that it binds in its module or class.
    pub binds: Vec<String>,
    /// What it imports as the module loads.
    pub imports: Vec<Import>,
    /// What it reads as the module loads.
    pub at_import: Uses,
    /// What a function's body reads.
    pub when_run: Uses,
    /// The names in a function's annotations, and in strings that may be forward references.
    pub in_annotations: BTreeSet<Reference>,
    /// What it calls as the module loads, decorators included.
    pub calls: BTreeSet<Reference>,
    pub bases: Vec<Reference>,
    /// For a function, the last part of each decorator's name. It is empty for any other expression.
    pub decorators: Vec<String>,
    /// Whether it is an assignment with an annotation, as a field of a dataclass is.
    pub is_annotated: bool,
    /// Whether loading it does something else that shows outside its names, as `os.environ["A"] = ""`
    /// and `raise` do.
    pub reaches_out: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    Function,
    Class,
    Import,
    /// The block under `if __name__ == "__main__"`, which an import does not run.
    Main,
    Statement,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprints {
    /// Covers all that runs at import, with the conditions under which it runs.
    pub header: Fingerprint,
    /// Covers a function's header without its annotations and the values of its defaults. While this
    /// stays the same, the function accepts the same calls.
    pub shape: Fingerprint,
    pub body: Fingerprint,
    pub docstring: Fingerprint,
}

/// One name that an import statement binds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Import {
    /// This is `*` for a star import.
    pub binds: String,
    /// What the name then stands for. For a star import, it is the module.
    pub target: Reference,
    /// The module that the statement names, with any leading dots.
    pub module: String,
}

/// A dotted name such as `shop.limits.MAX`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reference {
    pub root: Root,
    pub path: Vec<String>,
}

/// Where the first part of a reference is looked up.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Root {
    /// Among the module's own names, and then the built-in ones.
    Global,
    /// Among the modules. The level counts the leading dots of a relative import.
    Import { level: u32 },
}

impl Reference {
    pub fn global(path: &[&str]) -> Self {
        Self {
            root: Root::Global,
            path: path.iter().map(ToString::to_string).collect(),
        }
    }

    pub fn last(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }
}

/// What some code can see.
#[derive(Debug, Default, Clone)]
pub struct Uses {
    pub references: BTreeSet<Reference>,
    /// Each name after a dot, and each word in a string, since `getattr` and templates take those.
    pub attributes: BTreeSet<String>,
    pub reflection: BTreeSet<Reflection>,
}

/// The ways in which code can see things that it does not name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reflection {
    /// Any name of its own module, as through `globals()` or `eval`.
    OwnNames,
    /// Any attribute of an object, as through `getattr` with a computed name.
    Attributes,
    /// Any module, through `sys.modules`.
    Modules,
    Docstrings,
    Annotations,
    Subclasses,
    LineNumbers,
}
