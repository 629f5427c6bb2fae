//! The prose-only proof over a whole change, with its one config. Every program that drops
//! prose-only files asks here, so they always agree on which those are.

mod config;
mod document_readers;
mod documents;
mod judge;
mod other_readers;
mod policy;
mod readers;
mod verdict;

pub use config::Config;
pub use gw_prose::Reason;
pub use gw_python::with_stack_for_trees;
pub use judge::Judge;
pub use policy::Policy;
pub use readers::refuse_what_is_read;
pub use verdict::{ChangeVerdict, FileVerdict, Kind};
