//! The prose-only proof over a whole change, with its one config. Every tool that drops prose-only files asks
//! here, so they always agree on which those are.

mod judge;
mod paths;
mod policy;
mod verdict;

pub use gw_prose::Reason;
pub use judge::Judge;
pub use paths::is_manifest;
pub use policy::Policy;
pub use verdict::{ChangeVerdict, FileVerdict, Kind};
