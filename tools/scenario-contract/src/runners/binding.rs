//! One call by which a test module binds features.

use std::path::PathBuf;

#[derive(Debug, Clone, Default)]
pub(super) struct Binding {
    pub line: usize,
    /// A feature file or a folder of them, or `None` if the source does not settle it.
    pub path: Option<PathBuf>,
    /// The call's own `features_base_dir`.
    pub base: Option<PathBuf>,
    pub scenarios: Scenarios,
    pub may_be_skipped: bool,
    /// Whether the call stands under a condition, or in a function or a class.
    pub is_nested: bool,
    /// Says why the call makes no test, if it makes none.
    pub why_lost: Option<&'static str>,
    /// Whether it decorates a function whose name does not start with `test`.
    pub has_odd_name: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) enum Scenarios {
    All,
    Named(String),
    #[default]
    Unknown,
}
