//! The step definitions. Each registers itself through its attribute.

mod commands;
mod coverage;
mod missions;
mod passes;
mod projects;
mod repository;
mod review;
