//! The commands that read feature files. Each gathers its input and prints an answer.

pub mod check;
pub mod list;
mod step_files;
