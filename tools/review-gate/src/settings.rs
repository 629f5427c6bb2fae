//! The `review-gate` section of the config, with Spec Kitty's settings and layout as its defaults.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gw_files::config::{self, Section};
use serde::Deserialize;

use crate::spec_kitty::{self, Words};

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub workflows: Option<Vec<PathBuf>>,
    pub census: Option<PathBuf>,
    pub catch_alls: Vec<String>,
    /// The folder whose subfolders the census lists.
    pub source_root: String,
    pub tests_root: String,
    pub test_files: Option<Vec<String>>,
    pub test_scope: Option<Words>,
    pub test_command: Option<String>,
    pub setup_command: Option<String>,
    pub timeout: Option<NonZeroU64>,
    pub block: Option<bool>,
    pub strict: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            workflows: None,
            census: None,
            catch_alls: vec!["core_misc".into(), "e2e".into(), "any_src".into()],
            source_root: "src/specify_cli".into(),
            tests_root: "tests".into(),
            test_files: None,
            test_scope: None,
            test_command: None,
            setup_command: None,
            timeout: None,
            block: None,
            strict: false,
        }
    }
}

impl Section for Settings {
    const NAME: &'static str = "review-gate";
}

impl Settings {
    pub fn load(root: &Path) -> Result<Self> {
        let (own, theirs) = (config::load::<Self>(root)?, spec_kitty::Review::load(root)?);
        Ok(Self {
            test_scope: own
                .test_scope
                .or(theirs.pre_review_test_command)
                .filter(|words| !words.0.is_empty()),
            test_command: own
                .test_command
                .or(theirs.test_command)
                .filter(|command| !command.trim().is_empty()),
            block: own.block.or(theirs.fail_on_pre_review_regression),
            source_root: own.source_root.trim_matches('/').into(),
            tests_root: own.tests_root.trim_matches('/').into(),
            ..own
        })
    }
}
