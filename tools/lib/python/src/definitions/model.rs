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
/// An `if`, a `try` and a `with` that has no `as` are taken apart. Any other compound statement is one
/// definition. An import whose error may be caught counts as a plain statement.
#[derive(Debug)]
pub struct Definition {
    /// This is the same in two versions of a file, as `Cart.total` is. Definitions can share a name.
    pub name: String,
    pub kind: Kind,
    /// For a member, the position in the list of the outermost class around it.
    pub class: Option<usize>,
    pub lines: LineRange,
    pub fingerprints: Fingerprints,
    /// It is `None` unless this is a function that defines others.
    pub nested: Option<NestedBodies>,
    /// The lines of each of those, in the same order.
    pub lines_of_nested: Vec<LineRange>,
    /// The names that it binds in its module or class.
    pub binds: Vec<String>,
    /// The names of the decisions that it has a part in. The definitions that depend on one read its name.
    pub decides: Vec<String>,
    /// What it imports as the module loads.
    pub imports: Vec<Import>,
    /// What it reads as the module loads.
    pub at_import: Uses,
    /// What a function's body reads.
    pub when_run: Uses,
    /// The calls that it makes as the module loads, only for their effect.
    pub actions: Vec<Action>,
    /// Whether loading it calls, imports and assigns nothing but its own names.
    pub only_binds: bool,
    /// Whether `at_import` includes a lambda or a function, which may run at any later time.
    pub has_inner_code: bool,
    /// Whether another definition decides if it runs.
    pub is_conditional: bool,
}

/// A call whose result is dropped.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    /// It calls this name itself, as `configure()` does.
    Calls(String),
    /// It calls something that it gets from this name, as `router.routes.add(page)` does.
    CallsInto(String),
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

/// Takes the body of a function apart into those of the functions that it defines, and the rest.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct NestedBodies {
    /// These are in source order. Each includes the functions inside it.
    pub bodies: Vec<Fingerprint>,
    /// Covers all that the outer function does by itself.
    pub rest: Fingerprint,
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
    /// Each name after a dot, with the name before that dot, which is empty in `f().size`. The last name
    /// of a chain also comes before an empty one, since the code hands its value on.
    pub pairs: BTreeSet<(String, String)>,
    /// Each word in a string, since a query or a format can name things that way.
    pub words: BTreeSet<String>,
    pub reflection: BTreeSet<Reflection>,
}

/// The ways in which code can see things that it does not name, and that no recorder sees it use.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reflection {
    /// Any name of its own module, as through `globals()`.
    OwnNames,
    /// Any attribute of an object, as through `attrgetter` with a computed name.
    Attributes,
    /// Any module, through `sys.modules`.
    Modules,
    Subclasses,
    LineNumbers,
}
