//! The differences between two outlines of a module.

use gw_python::Kind;

use crate::outline::{Item, Outline};

pub struct Edit<'a> {
    pub kind: EditKind,
    /// This is the later version, unless the item was removed.
    pub item: &'a Item,
    /// The earlier version, if there is one besides.
    pub old: Option<&'a Item>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EditKind {
    Added,
    Removed,
    /// It now runs before something that it used to follow, or the other way round.
    Moved,
    Header,
    /// Only a function's defaults or annotations differ, and it accepts the same calls.
    Signature,
    Body,
    Docstring,
}

pub fn between<'a>(before: &'a Outline, after: &'a Outline) -> Vec<Edit<'a>> {
    let mut edits = Vec::new();
    let mut is_kept = vec![false; before.items.len()];
    let mut furthest = 0;
    for (item, partner) in after.items.iter().zip(after.partners_in(before)) {
        let old = partner.map(|index| &before.items[index]);
        let mut add = |kind| edits.push(Edit { kind, item, old });
        let Some(index) = partner else {
            add(EditKind::Added);
            continue;
        };
        is_kept[index] = true;
        let old = &before.items[index];
        if index < furthest {
            add(EditKind::Moved);
        }
        furthest = furthest.max(index);
        if old.fingerprints.body != item.fingerprints.body {
            add(EditKind::Body);
        }
        if old.fingerprints.docstring != item.fingerprints.docstring {
            add(EditKind::Docstring);
        }
        if old.fingerprints.header == item.fingerprints.header {
            continue;
        }
        let has_same_shape =
            item.kind == Kind::Function && old.fingerprints.shape == item.fingerprints.shape;
        if has_same_shape {
            add(EditKind::Signature);
        } else {
            add(EditKind::Header);
            // What the old header did no longer happens.
            edits.push(Edit {
                kind: EditKind::Header,
                item: old,
                old: None,
            });
        }
    }
    for (item, is_kept) in before.items.iter().zip(is_kept) {
        if !is_kept {
            edits.push(Edit {
                kind: EditKind::Removed,
                item,
                old: None,
            });
        }
    }
    edits
}

impl Edit<'_> {
    /// If the edit lies wholly in the bodies of nested functions, these are their positions in `recorded`.
    pub fn nested_bodies_in(&self, recorded: &Item) -> Option<Vec<u32>> {
        let (old, new) = (self.old?.nested.as_ref()?, self.item.nested.as_ref()?);
        let is_same_otherwise = old.rest == new.rest && old.rest == recorded.nested.as_ref()?.rest;
        let pairs = (0..).zip(old.bodies.iter().zip(&new.bodies));
        let edited = Vec::from_iter(pairs.filter(|(_, (old, new))| old != new).map(|(at, _)| at));
        (self.kind == EditKind::Body && is_same_otherwise && !edited.is_empty()).then_some(edited)
    }

    /// Says what happened, as in "the body of `total` changed".
    pub fn describe(&self) -> String {
        let subject = self.item.subject();
        match self.kind {
            EditKind::Added => format!("{subject} was added"),
            EditKind::Removed => format!("{subject} was removed"),
            EditKind::Moved => format!("{subject} was moved"),
            EditKind::Header => format!("{subject} changed"),
            EditKind::Signature => format!("the signature of {subject} changed"),
            EditKind::Body => format!("the body of {subject} changed"),
            EditKind::Docstring => format!("the docstring of {subject} changed"),
        }
    }
}
