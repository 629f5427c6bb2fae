//! Plans and verdicts, for people and for GitHub.

pub mod failures;
pub mod github;
mod job_summary;
pub mod listing;
pub mod overview;
pub mod page;
pub mod plan;
pub mod verdict;
