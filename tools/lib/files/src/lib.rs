//! Reading and writing files within limits: text, YAML, the config, globs and journals.

pub mod atomic;
pub mod config;
pub mod globs;
pub mod input;
pub mod journal;
pub mod paths;
pub mod posix_shell;
pub mod scratch;
pub mod yaml;
