//! The commands. Each gathers its input, and prints an answer.

pub mod baseline;
pub mod explain;
pub mod history;
mod plans;
pub mod record;
pub mod results;
pub mod run;
pub mod scope;
mod shard;
