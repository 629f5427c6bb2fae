//! The commands. Each gathers its input, and prints an answer.

pub mod baseline;
pub mod results;
pub mod run;
pub mod scope;
