//! The `dispatch` section of the config.

use std::path::PathBuf;

use dispatch_read::KeywordOnly;
use gw_files::config::Section;
use gw_findings::Severities;
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub keyword_only: KeywordOnly,
    pub model_catalog: Option<PathBuf>,
    /// Only `profiles lint` reads these.
    pub rules: Severities,
}

impl Section for Config {
    const NAME: &'static str = "dispatch";
}
