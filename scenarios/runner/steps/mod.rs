mod commands;
mod coverage;
mod projects;
mod repository;
mod review;
