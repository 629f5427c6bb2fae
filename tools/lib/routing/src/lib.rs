//! Which parts of a project a path belongs to: dorny/paths-filter's groups, and the module registry.

mod filters;
mod glob;
mod matcher;
mod registry;
mod steps;

pub use filters::{ChangeType, Filters, Group, Quantifier, Rule};
pub use glob::Pattern;
pub use matcher::Matcher;
pub use registry::{Module, Registry};
pub use steps::{FilterStep, Invocation, Routing};

/// The groups whose files are documents.
pub const DOC_GROUPS: [&str; 2] = ["docs", "corpus"];
