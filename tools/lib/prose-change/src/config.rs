//! The `prose-scan` section of the config.

use gw_files::config::Section;
use schemars::JsonSchema;
use serde::Deserialize;

/// What counts as prose, for every program that uses the proof.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Globs of the files that are documents, in place of the built-in rules.
    pub(crate) doc_globs: Option<Vec<String>>,
    /// Globs of the files in which every edit is code.
    pub(crate) always_code: Vec<String>,
    /// Regular expressions for your own tools' directives. A comment or docstring that matches one
    /// is code.
    pub(crate) directives: Vec<String>,
    /// With `code`, any edit of a docstring with a fenced example is code, even one above the example.
    pub(crate) runtime_docstrings: Option<RuntimeDocstrings>,
}

#[derive(Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub(crate) enum RuntimeDocstrings {
    Code,
}

impl Section for Config {
    const NAME: &'static str = "prose-scan";
}
