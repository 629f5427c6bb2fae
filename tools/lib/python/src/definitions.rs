//! A module as a list of definitions: what each binds, what it uses, and a fingerprint of its text.
//!
//! Test selection compares these lists to see what a change touched. Start reading at `model`.

mod branches;
mod collect;
mod fingerprint;
mod imports;
mod model;
mod nested;
mod scopes;
#[cfg(test)]
mod tests;
mod uses;

pub use fingerprint::Fingerprint;
pub use model::{
    Action, Definition, Definitions, Fingerprints, Import, Kind, LineRange, NestedBodies,
    Reference, Reflection, Root, Uses,
};

use crate::error::Error;
use crate::tree::{Tree, with_stack_for_trees};

pub fn definitions(text: &str) -> Result<Definitions, Error> {
    with_stack_for_trees(|| collect::definitions(text, Tree::parse(text)?.body()))
}
