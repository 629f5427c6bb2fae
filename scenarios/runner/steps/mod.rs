mod commands;
mod coverage;
mod repository;
