//! What is in memory once pytest has collected the whole suite. `docs/memory.md` explains its use.
//!
//! The field names are those of the plugin's JSON.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use crate::node::{Node, Unnamed};

/// This slot has the order of a namespace's names.
pub(crate) const ORDER: &str = "~order";

/// The snapshot of one session of pytest.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Memory {
    pub(crate) namespaces: Vec<Namespace>,
    /// For each file, its tests in their order, with the fixtures that outlive them.
    pub(crate) shared_fixtures: BTreeMap<String, Vec<(String, Vec<String>)>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Namespace {
    pub place: Place,
    /// The name under which its module was loaded.
    pub module: String,
    /// The direct bases of a class of the project, as in `shop.cart:Cart`.
    #[serde(default)]
    pub bases: Vec<String>,
    pub slots: BTreeMap<String, Slot>,
}

/// What tells a namespace from all others, in any process.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Place {
    pub kind: PlaceKind,
    /// The path of the project's file, or the name of the library's module.
    pub home: String,
    /// The name of the class, if it is one.
    pub class: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PlaceKind {
    Module,
    Class,
    /// Each slot is a test function of the file, with its parameters, marks and fixtures.
    Tests,
    /// Each slot is the docstring or the annotations of one of the project's functions.
    Descriptions,
    /// A module or a class of a library, the standard one included.
    Library,
    /// Each slot is something like the working folder, under the name that a message gives it.
    Process,
    /// Each slot is the value of a shared fixture. Only the end of a run has these.
    Fixtures,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Slot {
    /// A hash of the value and all that it holds, down to modules and named classes.
    pub value: u64,
    /// The positions of the project's modules and classes at which that has stopped.
    pub holds: Vec<u32>,
    /// Whether it holds any function, class or module of the project.
    pub holds_project: bool,
    /// Whether it holds a module's table of globals, in which no recorder sees a name looked up.
    pub holds_globals: bool,
    /// Whether the value is a module itself.
    pub is_module: bool,
    /// Whether it is a function of this very name, which no decorator has wrapped or marked.
    pub is_plain_function: bool,
    /// Whether the hash misses a part of the value, such as the inside of a database connection.
    pub is_opaque: bool,
    /// Whether the value is such a thing itself, so that code can change it with nothing to show for that.
    pub is_black_box: bool,
    pub reading: Reading,
    /// Whether it was seen to differ between two identical imports.
    pub is_unsteady: bool,
}

/// Whether Python or a library may read a name of the project unseen.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reading {
    #[default]
    OnlyByName,
    /// A library spells the name, and would have failed where it was missing.
    Spelled,
    /// Without it, a base class or `__getattr__` would answer for the name.
    Overriding,
    /// It is looked for whether or not it is there, as `__eq__` and an overridden method are.
    Sought,
    /// The recorder sees every read of it, as it does for the docstring of a class.
    Observed,
}

impl Place {
    pub fn new(kind: PlaceKind, home: &str, class: &str) -> Self {
        Self {
            kind,
            home: home.to_owned(),
            class: class.to_owned(),
        }
    }

    /// Whether no test's reading of its slots can be seen.
    pub fn is_shared_by_all(&self) -> bool {
        matches!(self.kind, PlaceKind::Library | PlaceKind::Process)
    }

    /// What a message calls one of its slots.
    pub fn describe(&self, name: &str) -> String {
        let Self { home, class, .. } = self;
        match self.kind {
            _ if name == ORDER => format!("the order of the names in {home}"),
            PlaceKind::Fixtures => {
                format!("the fixture `{}`", name.rsplit("::").next().unwrap_or(name))
            }
            PlaceKind::Module => format!("`{name}` in {home}"),
            PlaceKind::Class => format!("`{class}.{name}` in {home}"),
            PlaceKind::Tests => format!("what {home}::{name} is collected with"),
            PlaceKind::Descriptions => format!("`{}`", name.replace(':', ".")),
            PlaceKind::Library if class.is_empty() => format!("`{home}.{name}`"),
            PlaceKind::Library => format!("`{home}.{class}.{name}`"),
            PlaceKind::Process => name.to_owned(),
        }
    }
}

impl Namespace {
    /// The nodes of those who can come by this class as a subclass of another.
    pub fn as_subclass(&self) -> impl Iterator<Item = Node> {
        let of_bases = self.bases.iter().cloned().map(Node::Subclasses);
        of_bases.chain([Node::Any(Unnamed::Subclass)])
    }

    /// The names that only one of the two has, or that have other values.
    pub fn differing<'a>(&'a self, other: &'a Self) -> Vec<&'a str> {
        let value_in_other = |name| other.slots.get(name).map(|slot: &Slot| slot.value);
        let changed = self.slots.iter();
        let changed = changed.filter(move |(name, slot)| value_in_other(*name) != Some(slot.value));
        let added = other
            .slots
            .keys()
            .filter(|name| !self.slots.contains_key(*name));
        let mut names: Vec<&str> = changed
            .map(|(name, _)| name)
            .chain(added)
            .map(String::as_str)
            .collect();
        // The order differs with any new name, which makes the better reason.
        names.sort_by_key(|name| *name == ORDER);
        names
    }
}

impl Memory {
    pub(crate) fn by_place(&self) -> HashMap<&Place, &Namespace> {
        self.namespaces.iter().map(|it| (&it.place, it)).collect()
    }

    /// `again` is a second snapshot of the same files.
    pub fn note_unsteady_slots(&mut self, again: &Self) {
        self.mark_unsteady(again, |slot, other| {
            other.is_none_or(|it| it.value != slot.value)
        });
    }

    /// Takes over what another snapshot knows to be unsteady.
    pub(crate) fn learn_from(&mut self, known: &Self) {
        self.mark_unsteady(known, |_, other| other.is_some_and(|it| it.is_unsteady));
    }

    fn mark_unsteady(&mut self, other: &Self, is_so: impl Fn(&Slot, Option<&Slot>) -> bool) {
        let others = other.by_place();
        for namespace in &mut self.namespaces {
            let Some(other) = others.get(&namespace.place) else {
                continue;
            };
            for (name, slot) in &mut namespace.slots {
                slot.is_unsteady |= is_so(slot, other.slots.get(name));
            }
        }
    }
}
