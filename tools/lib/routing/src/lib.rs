//! Which parts of a project a path belongs to.

mod registry;

pub use registry::{Module, Registry};
