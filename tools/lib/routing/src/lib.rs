//! Which parts of a project a path belongs to: the groups of dorny/paths-filter, and the modules of
//! the module registry.
//!
//! [`Routing`] finds the [`Filters`] in a workflow's steps, and a [`Matcher`] tells which of their
//! groups hold a path. [`Trigger`] has the filters of the workflow itself, and [`Registry`] reads
//! the module registry.

mod action;
mod changed_files;
mod documents;
mod filters;
mod floating;
mod glob;
mod invocation;
mod matcher;
mod read_filters;
mod registry;
mod steps;
mod triggers;

pub use action::{Tool, action_input};
pub use documents::DOC_GROUPS;
pub use filters::{ChangeType, Filters, Group, Quantifier, Rule};
pub use glob::Pattern;
pub use invocation::Invocation;
pub use matcher::Matcher;
pub use registry::{Module, Registry};
pub use steps::{FilterStep, Routing, local_file};
pub use triggers::Trigger;
