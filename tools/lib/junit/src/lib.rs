//! Reads JUnit XML as pytest, nextest, jest, node and Bazel write it, and tells whether it shows a
//! whole run.

mod case;
mod collect;
mod results;
mod xml;

pub use case::{Case, Status};
pub use results::Results;
