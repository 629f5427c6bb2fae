//! The flags that name a change, which every program spells alike.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use gw_changes::{ChangeSet, Repo, Revisions};

#[derive(Debug, Clone, Default, Args)]
#[command(next_help_heading = "Range")]
pub struct RangeArgs {
    /// The commit to compare with [default: the merge base with the default branch, or in GitHub
    /// Actions the event's base]
    #[arg(long, value_name = "REV")]
    pub base: Option<String>,
    /// Compare with the merge base of --base and the head instead
    #[arg(long)]
    pub merge_base: bool,
    /// The commit to judge [default: the working tree, untracked files included]
    #[arg(long, value_name = "REV")]
    pub head: Option<String>,
}

impl RangeArgs {
    pub fn revisions(&self) -> Revisions {
        Revisions {
            base: self.base.clone(),
            merge_base: self.merge_base,
            head: self.head.clone(),
        }
    }
}

// A range, or a list of paths in its place.
#[derive(Debug, Clone, Args)]
pub struct ChangeArgs {
    #[command(flatten)]
    pub range: RangeArgs,
    /// Take the changed paths from FILE (`-` is stdin) instead of a range; none is then prose-only
    #[arg(
        long,
        value_name = "FILE",
        conflicts_with_all = ["base", "head", "merge_base"],
        help_heading = "Range"
    )]
    pub paths_from: Option<PathBuf>,
    /// Separate paths with NUL instead of a line break
    #[arg(short = 'z', help_heading = "Range")]
    pub nul: bool,
}

impl ChangeArgs {
    /// Returns the folder that paths and the config are relative to, and the change.
    pub fn load(&self) -> Result<(PathBuf, ChangeSet)> {
        self.load_with(ChangeSet::between)
    }

    /// The same for a program that runs the files, and so must take them as they are on disk.
    pub fn load_up_to_checkout(&self) -> Result<(PathBuf, ChangeSet)> {
        self.load_with(ChangeSet::up_to_checkout)
    }

    fn load_with(
        &self,
        compare: fn(Repo, &Revisions) -> Result<ChangeSet>,
    ) -> Result<(PathBuf, ChangeSet)> {
        if let Some(file) = &self.paths_from {
            let list = gw_files::input::file_or_stdin(file, "--paths-from")?;
            return Ok((Repo::root_or_here(), ChangeSet::from_list(&list, self.nul)?));
        }
        let repo = Repo::discover()?;
        let root = repo.root().to_owned();
        Ok((root, compare(repo, &self.range.revisions())?))
    }
}
