//! The `review-gate` section of the config, with Spec Kitty's settings and layout as its defaults.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gw_files::config::{self, Section};
use gw_impact::NamedTests;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::scope_source::{self, Source};
use crate::spec_kitty::{self, Words};

/// How tests are chosen and run. A flag with the same name wins over its key.
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Exit 1 on new failures, instead of warning.
    pub block: Option<bool>,
    /// Block, and also when there is no verdict.
    pub strict: bool,
    /// The limit in seconds for each run of the tests. The default is no limit.
    pub timeout: Option<NonZeroU64>,
    /// A shell command that runs `{targets}` and writes JUnit XML to `{output_file}`. The default
    /// is pytest.
    pub test_command: Option<String>,
    /// The folder in which the tests run, for a project that does not lie at the root. The default is
    /// the project in which you stand.
    pub working_directory: Option<String>,
    /// A shell command that prepares a fresh checkout of the base.
    pub setup_command: Option<String>,
    /// Globs of the files that matter to no test but those that were seen to read them.
    pub inert: Vec<String>,
    /// The tests that run on every change: folders, files or node ids, from the repository's root.
    #[schemars(with = "Vec<String>")]
    pub always_run: NamedTests,
    /// The tests whose failures are shown and block nothing, named in the same way.
    #[schemars(with = "Vec<String>")]
    pub quarantine: NamedTests,
    /// How often a failed test is tried again. If it passes, it is flaky.
    pub retries: u8,
    /// A test map is good only while these variables have the values that they had.
    pub environment_variables: Vec<String>,
    /// Where the scope comes from. The default is the first source that applies.
    #[serde(deserialize_with = "scope_source::from_config")]
    pub scope_source: Option<Source>,
    /// The targets to run for every change.
    pub test_scope: Option<Words>,
    /// Globs of the test files. The default is the files whose role is `test`.
    pub test_files: Option<Vec<String>>,
    /// For the `derived` scope: the workflows whose filter groups map source to tests.
    pub workflows: Option<Vec<PathBuf>>,
    /// For the `derived` scope: a filter group's globs under this folder name its tests.
    pub tests_root: String,
    /// For the `derived` scope: the groups that name no tests, besides any that holds `src/**`.
    pub catch_alls: Vec<String>,
    /// For the `derived` scope: Spec Kitty's census, which gives the tests of groups that list only
    /// source.
    pub census: Option<PathBuf>,
    /// For the `derived` scope: the folder whose subfolders the census lists.
    pub source_root: String,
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
            always_run: NamedTests::default(),
            quarantine: NamedTests::default(),
            retries: 1,
            environment_variables: Vec::new(),
            test_command: None,
            working_directory: None,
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
