//! Applies the rules to text that has already been read.

mod bindings;
mod checked;
mod context;
mod definition;
mod feature;
mod lost;
mod placeholders;
mod structure;
mod suggestions;
mod suite;
mod tags;

pub use checked::CheckedFeature;
pub use context::Context;
pub use definition::{definition, repeated_types};
pub use feature::{expand, feature};
pub use suggestions::suggest;
pub use suite::Suite;
pub use tags::Vocabulary;
