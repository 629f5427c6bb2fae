//! The module registry: the units that a project tests and measures separately.

use std::collections::HashSet;
use std::num::NonZeroU8;
use std::path::Path;

use anyhow::{Result, ensure};
use gw_files::yaml;
use serde::Deserialize;

/// Keys that are not listed here belong to other readers of the file.
#[derive(Debug, Deserialize)]
pub struct Registry {
    pub modules: Vec<Module>,
}

#[derive(Debug, Deserialize)]
pub struct Module {
    #[serde(rename = "module")]
    pub name: String,
    pub tier: String,
    pub shard_count: NonZeroU8,
    #[serde(default)]
    pub roots: Vec<String>,
    #[serde(default)]
    pub cov_targets: Vec<String>,
    pub test_dirs: Option<Vec<String>>,
}

impl Registry {
    pub fn load(path: &Path) -> Result<Self> {
        let registry: Self = yaml::read(path)?;
        let file = path.display();
        ensure!(
            !registry.modules.is_empty(),
            "{file} lists no module; add one under `modules`"
        );
        let mut seen = HashSet::new();
        for Module { name, tier, .. } in &registry.modules {
            for word in [name, tier] {
                let fits = !word.is_empty()
                    && word
                        .chars()
                        .all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
                ensure!(
                    fits,
                    "{file}: {word:?} goes into file names; use only letters, digits, `.`, `_` and `-`"
                );
            }
            ensure!(
                seen.insert(name),
                "{file} lists the module {name} twice; keep one row"
            );
        }
        Ok(registry)
    }
}

impl Module {
    pub fn test_folders(&self) -> Vec<String> {
        let listed = self.test_dirs.clone().filter(|folders| !folders.is_empty());
        listed.unwrap_or_else(|| vec![format!("tests/{}", self.name)])
    }

    /// The file name of each shard's coverage report.
    pub fn report_names(&self) -> impl Iterator<Item = String> {
        let Self {
            name,
            tier,
            shard_count,
            ..
        } = self;
        (1..=shard_count.get())
            .map(move |shard| format!("coverage-{tier}-{name}-shard{shard}-of-{shard_count}.xml"))
    }
}
