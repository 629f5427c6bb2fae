//! From which test to which each piece of state was in memory, and which tests have never run with one.
//!
//! A piece of state is a hash of a fact about the project's memory, such as "this table has that key".
//! A test's turn is its number among those that have run.

mod past;
mod run;
mod seen;

pub(crate) use past::PastTimelines;
pub(crate) use run::NewState;
pub use run::Timeline;
pub(crate) use seen::Seen;
