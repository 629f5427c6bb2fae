//! The pure core of `run`: what to run next, and whom to blame.
//!
//! Nothing here starts a process, reads a file or asks git. [`gate::decide`] asks for runs through
//! [`runs::Runs`], and the other modules compare the runs that it gets.

mod account;
pub mod audit;
mod blame;
mod broken_imports;
pub mod cause;
pub mod confirm;
pub mod fairness;
pub mod gate;
mod made_flaky;
mod pairing;
pub mod runs;
mod same_end;
#[cfg(test)]
mod tests;
mod unaccounted;
pub mod verdict;
