//! Applies the rules to text that has already been read. Nothing here touches a file.

mod bindings;
mod feature;
mod lost;
mod misreads;
mod problem;
mod structure;
mod suite;
mod tags;

pub use bindings::definition;
pub use feature::{CheckedFeature, expand, feature};
pub use suite::Suite;
pub use tags::Vocabulary;
