//! What `init` learns about a repository before it writes anything.

use anyhow::{Context, Result, ensure};
use gw_changes::{Head, Repo};
use gw_project::{Installation, Project};

use super::own_source::OwnSource;
use crate::args::InitArgs;

pub const PATH: &str = ".github/workflows/gatewright.yml";

/// All that the workflow depends on.
pub struct Plan {
    pub installation: Installation,
    pub python: String,
    pub default_branch: String,
    pub shards: u16,
    /// The folder in which the tests run, if all of them belong to one project below the root.
    pub subproject: Option<String>,
    /// Whether the merge queue and the default branch also run only what a change can reach.
    pub selects_everywhere: bool,
    pub gatewright: OwnSource,
}

impl Plan {
    pub fn of(repo: &Repo, args: &InitArgs) -> Result<Self> {
        let project = Project::at(repo, &Head::WorkingTree)?;
        let files = project.tree().all_files(repo)?;
        let installation = Installation::of(&project, &files);
        ensure!(
            !installation.test_folders.is_empty(),
            "found no Python tests here; add one, or name yours under `project: {{test: [GLOB]}}` in .gatewright.yml"
        );
        let python = installation.python.clone().context(
            "the project allows no Python from 3.9 on, which recording needs; name one in .python-version",
        )?;
        let default_branch = repo.default_branch_name().context(
            "cannot tell which branch is the default; check it out, or run `git remote set-head origin --auto`",
        )?;
        Ok(Self {
            installation,
            python,
            default_branch,
            shards: args.shards,
            subproject: project.only_subproject(&files).map(|it| it.to_string()),
            selects_everywhere: args.select_everywhere,
            gatewright: match &args.install_from {
                Some(requirement) => OwnSource::Named(requirement.clone()),
                None => OwnSource::of_this_program(),
            },
        })
    }
}
