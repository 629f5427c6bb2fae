//! The `review-gate` section of the config, with Spec Kitty's settings and layout as its defaults.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gw_files::config::{self, Section};
use serde::Deserialize;

use crate::scope_source::Source;
use crate::spec_kitty::{self, Words};

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub workflows: Option<Vec<PathBuf>>,
    pub census: Option<PathBuf>,
    pub catch_alls: Vec<String>,
    /// The census lists the subfolders of this folder.
    pub source_root: String,
    /// A filter group's globs under this folder name its tests.
    pub tests_root: String,
    pub test_files: Option<Vec<String>>,
    pub scope_source: Option<Source>,
    pub test_scope: Option<Words>,
    /// Globs of the files that matter to no test but those that were seen to read them.
    pub inert: Vec<String>,
    /// A test map is good only while these have the values that they had.
    pub environment_variables: Vec<String>,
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
            scope_source: None,
            test_scope: None,
            inert: Vec::new(),
            environment_variables: Vec::new(),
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
        let mut settings: Self = config::load(root)?;
        let spec_kittys = spec_kitty::Review::load(root)?;
        settings.test_scope = settings.test_scope.or(spec_kittys.pre_review_test_command);
        settings.test_command = settings.test_command.or(spec_kittys.test_command);
        settings.block = settings.block.or(spec_kittys.fail_on_pre_review_regression);
        // An empty value is how people switch one of these off.
        settings.test_scope.take_if(|words| words.0.is_empty());
        settings
            .test_command
            .take_if(|command| command.trim().is_empty());
        settings.source_root = settings.source_root.trim_matches('/').into();
        settings.tests_root = settings.tests_root.trim_matches('/').into();
        Ok(settings)
    }
}
