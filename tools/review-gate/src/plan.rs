//! The one plan: which tests run for a change, and why. Doubt runs everything.
//!
//! [`make`] is the only place that decides this. `run`, `record`, `scope`, `baseline` and `history`
//! consume its answer, and none can alter it. Nothing here reads a file or starts a process.

mod basis;
mod choose;
mod facts;
mod findings;
mod make;
mod model;
mod router;
mod shares;
#[cfg(test)]
pub mod tests;
mod widening;

pub use basis::{Basis, WhyWhole};
pub use facts::{Checkout, Facts, Grounds, PinnedScope, Routing, WholeSuite};
pub use findings::{Complaint, MapFindings, MapProblem};
pub use make::make;
pub use model::{Audited, Expectation, Plan, TestEdits};
pub use router::Router;
pub use shares::Shares;
pub use widening::Widening;
