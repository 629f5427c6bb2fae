//! The names of the runners. What each one does is in `runners`.

use clap::ValueEnum;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, ValueEnum)]
pub enum Runner {
    #[value(alias = "cucumber-rs", alias = "cucumber-rust")]
    Rust,
    #[value(alias = "jvm", alias = "java", alias = "kotlin")]
    CucumberJvm,
    #[value(alias = "js")]
    CucumberJs,
    Behave,
    PytestBdd,
}

impl Runner {
    /// The order in which a project is tried for each runner's layout.
    pub const ALL: [Self; 5] = [
        Self::Behave,
        Self::PytestBdd,
        Self::CucumberJs,
        Self::CucumberJvm,
        Self::Rust,
    ];

    pub fn is_for_python(self) -> bool {
        matches!(self, Self::Behave | Self::PytestBdd)
    }
}
