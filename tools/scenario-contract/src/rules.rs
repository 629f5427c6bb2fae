//! The rules, and the config that relaxes them.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, ensure};
use gw_cli::finding::{Finding, Severity};
use gw_files::config::{self, Section};
use serde::Deserialize;

const ERRORS: &str = "PARSE_ERROR LOST_STEP LOST_SCENARIO NO_FEATURES NO_SCENARIOS NO_STEPS NO_EXAMPLES \
    NO_GATING_SCENARIOS NO_STEP_DEFINITIONS UNBOUND_STEP AMBIGUOUS_STEP UNSUPPORTED_EXPRESSION STEP_FILE_UNREADABLE \
    BAD_PROMISE_ID BAD_WIP_OWNER BAD_WIP_SINCE BAD_DEFECT BAD_QA_REF BAD_TAG_VALUE BAD_BARE_TAG UNKNOWN_PREFIXED_TAG \
    WIP_MISSING_OWNER WIP_MISSING_SINCE WIP_AND_MANUAL DUPLICATE_PROMISE";
const WARNINGS: [&str; 3] = ["UNUSED_DEFINITION", "STALE_WIP", "RUNNER_MISREADS"];

pub fn finding(rule: &'static str, file: &str, line: usize, message: impl Into<String>) -> Finding {
    let severity = if WARNINGS.contains(&rule) {
        Severity::Warning
    } else {
        Severity::Error
    };
    Finding {
        rule,
        severity,
        file: file.into(),
        line,
        message: message.into(),
    }
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    rules: HashMap<String, Level>,
    /// More prefixed tags, each with a regular expression for its value.
    pub tags: HashMap<String, String>,
    pub stale_wip_days: u32,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Level {
    Error,
    Warning,
    Info,
    Off,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            rules: HashMap::new(),
            tags: HashMap::new(),
            stale_wip_days: 90,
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
        let root = here
            .ancestors()
            .find(|folder| folder.join(config::FILE).exists() || folder.join(".git").exists());
        let config: Self = config::load(root.unwrap_or(Path::new(".")))?;
        for rule in config.rules.keys() {
            ensure!(
                ERRORS.split(' ').chain(WARNINGS).any(|known| known == rule),
                "{} names the rule {rule}, which does not exist; correct it",
                config::FILE
            );
        }
        Ok(config)
    }

    /// What is only information, such as a draft's unbound step, is never raised.
    pub fn apply(&self, finding: Finding) -> Option<Finding> {
        let severity = match self.rules.get(finding.rule) {
            Some(Level::Off) => return None,
            Some(Level::Error) if finding.severity != Severity::Info => Severity::Error,
            Some(Level::Warning) if finding.severity != Severity::Info => Severity::Warning,
            Some(_) => Severity::Info,
            None => finding.severity,
        };
        Some(Finding {
            severity,
            ..finding
        })
    }
}
