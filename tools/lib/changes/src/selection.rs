//! The change that a command works on: a range, or a list of paths that stands in for one.

use std::path::PathBuf;

use anyhow::Result;
use bstr::BString;
use clap::Args;

use crate::{Change, Range, RangeArgs, Repo, Unresolved, path_list};

#[derive(Debug, Clone, Args)]
pub struct ChangeArgs {
    #[command(flatten)]
    pub range: RangeArgs,
    /// Take the changed paths from FILE (`-` is stdin) instead of a range; none is then prose-only
    #[arg(long, value_name = "FILE", conflicts_with_all = ["base", "head", "merge_base"], help_heading = "Range")]
    pub paths_from: Option<PathBuf>,
    /// Separate paths with NUL instead of a line break
    #[arg(short = 'z', help_heading = "Range")]
    pub nul: bool,
}

#[derive(Debug)]
pub enum ChangeSet {
    Compared {
        repo: Repo,
        range: Range,
        changes: Vec<Change>,
    },
    Listed(Vec<BString>),
    Unresolved(Unresolved),
}

impl ChangeArgs {
    /// The change, and the directory that its paths and the config are relative to.
    pub fn load(&self) -> Result<(PathBuf, ChangeSet)> {
        if let Some(file) = &self.paths_from {
            let list = gw_cli::input::file_or_stdin(file, "--paths-from")?;
            return Ok((
                Repo::root_or_here(),
                ChangeSet::Listed(path_list::parse(&list, self.nul)?),
            ));
        }
        let repo = Repo::discover()?;
        let root = repo.root().to_owned();
        Ok(match self.range.resolve(&repo)? {
            Ok(range) => (
                root,
                ChangeSet::Compared {
                    changes: range.changes(&repo)?,
                    repo,
                    range,
                },
            ),
            Err(unresolved) => (root, ChangeSet::Unresolved(unresolved)),
        })
    }
}
