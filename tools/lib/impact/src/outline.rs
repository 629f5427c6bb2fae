//! What a map keeps of a module: enough to tell which of its definitions a later version changes.

use std::collections::{HashMap, VecDeque};

use gw_python::{Action, Definitions, Fingerprint, Fingerprints, Kind, NestedBodies};
use serde::{Deserialize, Serialize};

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
    pub nested: Option<NestedBodies>,
    /// The names that it binds in its module or class.
    pub binds: Vec<String>,
    pub actions: Vec<Action>,
    /// Whether loading it can do nothing but bind its names.
    pub only_binds: bool,
    /// Whether a condition chooses between this function or class and another of its name.
    pub has_rival: bool,
}

impl Item {
    /// The name of its class, which is empty outside of one.
    pub fn class(&self) -> &str {
        self.name.rsplit_once('.').map_or("", |(class, _)| class)
    }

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
        let mut uses_of_name: HashMap<&str, usize> = HashMap::new();
        for definition in &definitions.list {
            *uses_of_name.entry(&definition.name).or_default() += 1;
        }
        let mut items = Vec::new();
        for definition in &definitions.list {
            let is_named_code = matches!(definition.kind, Kind::Function | Kind::Class);
            items.push(Item {
                name: definition.name.clone(),
                kind: definition.kind,
                line: *definition.lines.start(),
                fingerprints: definition.fingerprints,
                nested: definition.nested.clone(),
                binds: definition.binds.clone(),
                actions: definition.actions.clone(),
                only_binds: definition.only_binds,
                has_rival: is_named_code
                    && definition.is_conditional
                    && uses_of_name[definition.name.as_str()] > 1,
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
