//! The commands. Each gathers its input, and prints an answer.

pub mod balance;
pub mod baseline;
mod explain;
pub mod history;
pub mod pytest;
pub mod record;
pub mod report;
pub mod results;
pub mod run;
pub mod scope;
