//! review-gate with the real pytest, which judges what a stand-in runner cannot.

mod accounting;
mod coverage;
mod environment;
mod fair_base;
mod hazards;
mod in_ci;
mod job_summary;
mod memory;
mod once_only;
mod outside;
mod own_code;
mod random_edits;
mod recording;
mod reports;
mod same_failure;
mod secrets;
mod selection;
mod shards;
mod shop;
mod stopping;
mod subfolder;
mod whole_run;
