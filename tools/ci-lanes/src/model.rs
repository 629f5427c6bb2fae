//! Runs a workflow on paper.
//!
//! Whatever is not given stays a variable, so one run covers every value of it. The answer to
//! "does this job start?" is therefore a condition over those variables: a [`Bdd`].
//!
//! A [`Model`] holds a workflow and the [`Facts`] that are known. [`Model::clean_run`] gives the
//! [`Run`] in which nothing goes wrong, and [`Run::with_fault`] gives the same run with one
//! [`Fault`].

mod evaluate;
mod facts;
mod fate;
mod fault;
mod functions;
mod logic;
mod run;
mod shared;
mod value;

pub use biodivine_lib_bdd::Bdd;
pub use facts::{EndedJob, Facts, JobResult};
pub use fate::Fate;
pub use fault::{Fault, FaultKind};
pub use logic::Unknown;
pub use run::Run;
pub use shared::Model;
pub use value::Value;
