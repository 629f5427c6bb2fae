mod commands;
mod coverage;
mod missions;
mod passes;
mod projects;
mod repository;
mod review;
