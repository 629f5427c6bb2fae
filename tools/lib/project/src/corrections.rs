//! The `project` section of the config, which corrects roles for every program.

use std::path::Path;

use anyhow::{Context, Result};
use gw_files::config::{self, Section};
use gw_files::globs::{self, GlobSet};
use indexmap::IndexMap;
use serde::Deserialize;

use crate::path::RepoPath;
use crate::role::Role;

/// The globs of each role, in the order in which they are written.
#[derive(Default, Deserialize)]
struct ProjectSection(IndexMap<Role, Vec<String>>);

impl Section for ProjectSection {
    const NAME: &'static str = "project";
}

pub(crate) struct Corrections(Vec<(Role, GlobSet)>);

impl Corrections {
    pub fn load(root: &Path) -> Result<Self> {
        let section: ProjectSection = config::load(root)?;
        let mut corrections = Vec::new();
        for (role, patterns) in section.0 {
            // People write `prompts` or `prompts/` for a folder, and mean all that it holds.
            let mut with_contents = Vec::new();
            for pattern in &patterns {
                let pattern = pattern.trim_matches('/');
                with_contents.extend([pattern.to_owned(), format!("{pattern}/**")]);
            }
            let globs = globs::compile(&with_contents)
                .with_context(|| format!("in {}, `project.{}`", config::FILE, role.name()))?;
            corrections.push((role, globs));
        }
        Ok(Self(corrections))
    }

    /// The last role that matches wins, so that an exception can follow a broad rule.
    pub fn role(&self, path: RepoPath<'_>) -> Option<Role> {
        let mut last_first = self.0.iter().rev();
        let (role, _) = last_first.find(|(_, globs)| globs.is_match(path.as_str()))?;
        Some(*role)
    }
}
