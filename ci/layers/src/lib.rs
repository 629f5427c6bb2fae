//! Checks the shape of this repository: which crate may depend on which, and that no imports run in
//! a circle. `tests/suite` applies these checks to the real sources.

mod circles;
mod layers;
mod python;
mod rust;
mod sources;
mod workspace;

pub use circles::Circle;
pub use layers::layer_faults;
pub use python::python_circles;
pub use rust::rust_circles;
pub use sources::Sources;
pub use workspace::{Member, members};
