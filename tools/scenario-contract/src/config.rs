//! The `scenario-contract` section of the config.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use gw_files::config::{self, Section};
use gw_findings::Severities;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::rules::RULES;

/// Writing this section, even an empty one, adopts the vocabulary of tags.
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The level of each rule of `check`, by its id.
    pub rules: Severities,
    /// More prefixed tags, each with a regular expression for its value. `{team: "[a-z]+"}`
    /// allows `@team:payments`.
    pub tags: HashMap<String, String>,
    /// The age in days at which a draft gets the warning `STALE_WIP`.
    pub stale_wip_days: u32,
    /// Whether the project has this section, by which it adopts the vocabulary of tags.
    #[serde(skip)]
    pub is_written: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            rules: Severities::default(),
            tags: HashMap::new(),
            stale_wip_days: 90,
            is_written: false,
        }
    }
}

impl Section for Config {
    const NAME: &'static str = "scenario-contract";
}

impl Config {
    /// From the nearest folder that has the file, up to the repository's root.
    pub fn load() -> Result<Self> {
        let here = std::env::current_dir()?;
        let root = gw_files::paths::within_ceilings(&here)
            .find(|folder| folder.join(config::FILE).exists() || folder.join(".git").exists());
        let Some(mut config) = config::find::<Self>(root.unwrap_or(Path::new(".")))? else {
            return Ok(Self::default());
        };
        config.is_written = true;
        config.rules.require_known(RULES, config::FILE)?;
        Ok(config)
    }
}
