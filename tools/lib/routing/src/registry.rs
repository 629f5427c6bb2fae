//! The module registry: the units that a project tests and measures separately.

use std::collections::HashSet;
use std::num::NonZeroU8;
use std::path::Path;

use anyhow::{Result, bail};
use gw_files::yaml;
use serde::Deserialize;

/// Other programs read the same file, so unknown keys are allowed here and in each module.
#[derive(Debug, Deserialize)]
pub struct Registry {
    pub modules: Vec<Module>,
}

#[derive(Debug, Deserialize)]
pub struct Module {
    #[serde(rename = "module")]
    pub name: String,
    pub tier: String,
    /// How many jobs share the module's tests.
    pub shard_count: NonZeroU8,
    /// Globs for the module's own files.
    #[serde(default)]
    pub roots: Vec<String>,
    /// What the module's tests pass to pytest's `--cov`.
    #[serde(default)]
    pub cov_targets: Vec<String>,
    /// Use [`Module::test_folders`], which fills in the default.
    pub test_dirs: Option<Vec<String>>,
}

impl Registry {
    pub fn load(path: &Path) -> Result<Self> {
        let registry: Self = yaml::read(path)?;
        let file = path.display();
        if registry.modules.is_empty() {
            bail!("{file} lists no module; add one under `modules`");
        }
        let mut names = HashSet::new();
        for Module { name, tier, .. } in &registry.modules {
            for word in [name, tier] {
                if !is_safe_in_file_name(word) {
                    bail!(
                        "{file}: {word:?} goes into file names; \
                         use only letters, digits, `.`, `_` and `-`"
                    );
                }
            }
            if !names.insert(name) {
                bail!("{file} lists the module {name} twice; keep one row");
            }
        }
        Ok(registry)
    }
}

fn is_safe_in_file_name(word: &str) -> bool {
    !word.is_empty()
        && word
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-'))
}

impl Module {
    /// Returns the folders that hold the module's tests. The default is `tests/NAME`.
    pub fn test_folders(&self) -> Vec<String> {
        match &self.test_dirs {
            Some(folders) if !folders.is_empty() => folders.clone(),
            _ => vec![format!("tests/{}", self.name)],
        }
    }

    /// Yields the file name of each shard's coverage report.
    pub fn report_names(&self) -> impl Iterator<Item = String> {
        let Self { name, tier, .. } = self;
        let count = self.shard_count.get();
        (1..=count).map(move |shard| format!("coverage-{tier}-{name}-shard{shard}-of-{count}.xml"))
    }
}
