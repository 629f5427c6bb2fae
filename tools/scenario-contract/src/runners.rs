//! The runners. Each has one module with all that is particular to it: its Gherkin, where it keeps
//! its files, what it loads, and what it refuses.

mod behave;
mod binding;
mod cucumber_js;
mod cucumber_jvm;
mod old_releases;
mod profile;
mod pytest_bdd;
mod rust;
mod tests_of_features;

pub use old_releases::OldRelease;
pub use profile::{Loaded, Places, Rules, Setup};
pub use tests_of_features::Test;

use crate::runner::Runner;

impl Runner {
    pub fn rules(self) -> &'static Rules {
        match self {
            Self::Rust => &rust::RULES,
            Self::CucumberJvm => &cucumber_jvm::RULES,
            Self::CucumberJs => &cucumber_js::RULES,
            Self::Behave => &behave::RULES,
            Self::PytestBdd => &pytest_bdd::RULES,
        }
    }
}
