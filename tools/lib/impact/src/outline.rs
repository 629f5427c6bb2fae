//! What a map keeps of a module: enough to tell which of its definitions a later version changes.

use std::collections::{HashMap, VecDeque};

use gw_python::{Definitions, Fingerprint, Fingerprints, Kind};
use serde::{Deserialize, Serialize};

use crate::confined::Callees;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Outline {
    pub(crate) fingerprint: Fingerprint,
    pub(crate) docstring: Fingerprint,
    /// There is one for each definition, in the same order.
    pub(crate) items: Vec<Item>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Item {
    pub name: String,
    pub kind: Kind,
    pub line: u32,
    pub fingerprints: Fingerprints,
    pub is_member: bool,
    /// The names of the module that it gives their values. For a member, that is its class.
    pub binds: Vec<String>,
    /// Whether loading it can do nothing but bind its names.
    pub is_confined: bool,
    /// Whether it is a class with a base from outside the standard library.
    pub has_other_base: bool,
    pub imports: Vec<Imported>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Imported {
    /// The module that the statement names, with any leading dots.
    pub module: String,
    /// The last name in the statement, which may be that of a submodule.
    pub name: String,
}

impl Item {
    /// What a message calls it.
    pub fn subject(&self) -> String {
        let name = &self.name;
        if self.kind == Kind::Import {
            return format!("the import of `{name}`");
        }
        if name.is_empty() || name.ends_with('.') || name.contains("if ") {
            return "a statement".into();
        }
        format!("`{name}`")
    }
}

impl Outline {
    pub fn of(definitions: &Definitions) -> Self {
        let callees = Callees::of(definitions);
        let mut items = Vec::new();
        for definition in &definitions.list {
            let top_level = definition
                .class
                .map_or(definition, |class| &definitions.list[class]);
            let imports = definition.imports.iter();
            items.push(Item {
                name: definition.name.clone(),
                kind: definition.kind,
                line: *definition.lines.start(),
                fingerprints: definition.fingerprints,
                is_member: definition.class.is_some(),
                binds: top_level.binds.clone(),
                is_confined: callees.is_confined(definition),
                has_other_base: !definition
                    .bases
                    .iter()
                    .all(|base| callees.is_plain_base(base)),
                imports: imports
                    .map(|import| Imported {
                        module: import.module.clone(),
                        name: import.target.last().to_owned(),
                    })
                    .collect(),
            });
        }
        Self {
            fingerprint: definitions.fingerprint,
            docstring: definitions.docstring,
            items,
        }
    }

    /// For each of these items, the position of the same one in `other`. Items of one name are
    /// paired by their headers first, and then in order.
    pub(crate) fn partners_in(&self, other: &Self) -> Vec<Option<usize>> {
        let mut by_header: HashMap<_, VecDeque<usize>> = HashMap::new();
        for (index, item) in other.items.iter().enumerate() {
            by_header
                .entry((&item.name, item.fingerprints.header))
                .or_default()
                .push_back(index);
        }
        let mut partners = Vec::new();
        let mut is_taken = vec![false; other.items.len()];
        for item in &self.items {
            let partner = by_header
                .get_mut(&(&item.name, item.fingerprints.header))
                .and_then(VecDeque::pop_front);
            if let Some(index) = partner {
                is_taken[index] = true;
            }
            partners.push(partner);
        }

        let mut by_name: HashMap<_, VecDeque<usize>> = HashMap::new();
        for (index, item) in other
            .items
            .iter()
            .enumerate()
            .filter(|(index, _)| !is_taken[*index])
        {
            by_name.entry(&item.name).or_default().push_back(index);
        }
        for (item, partner) in self.items.iter().zip(&mut partners) {
            if partner.is_none() {
                *partner = by_name.get_mut(&item.name).and_then(VecDeque::pop_front);
            }
        }
        partners
    }
}
