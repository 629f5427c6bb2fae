//! Snapshots of each built program: its text, `--json`, `--github`, `--help` and usual errors.
//!
//! After a deliberate change of output, run `INSTA_UPDATE=always cargo test --workspace` and read the diff.

mod ci_lanes;
mod coverage_diff;
mod dispatch;
mod findings;
mod project;
mod prose_scan;
mod released;
mod review_gate;
mod scenario_contract;
mod transcript;
