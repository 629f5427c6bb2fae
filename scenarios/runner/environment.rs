//! The runner's settings come from environment variables, which Cargo and Bazel can both pass.

/// Reads a variable. An empty one counts as unset.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
