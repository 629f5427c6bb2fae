//! The programming languages that step definitions are read from.

use std::path::Path;

use crate::runner::Runner;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    Rust,
    Java,
    Kotlin,
    /// This covers TypeScript too.
    JavaScript,
    Python,
}

impl Language {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()? {
            "rs" => Some(Self::Rust),
            "java" => Some(Self::Java),
            "kt" => Some(Self::Kotlin),
            "py" => Some(Self::Python),
            other => gw_javascript::EXTENSIONS
                .contains(&other)
                .then_some(Self::JavaScript),
        }
    }

    pub fn is_used_by(self, runner: Runner) -> bool {
        match runner {
            Runner::Rust => self == Self::Rust,
            Runner::CucumberJvm => matches!(self, Self::Java | Self::Kotlin),
            Runner::CucumberJs => self == Self::JavaScript,
            Runner::Behave | Runner::PytestBdd => self == Self::Python,
        }
    }
}
