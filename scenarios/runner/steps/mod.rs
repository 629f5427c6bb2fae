mod commands;
mod repository;
