mod commands;
mod coverage;
mod repository;
mod review;
