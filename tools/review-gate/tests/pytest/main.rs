//! review-gate with the real pytest, which judges what a stand-in runner cannot.

mod environment;
mod fair_base;
mod own_code;
mod same_failure;
mod shop;
mod whole_run;
