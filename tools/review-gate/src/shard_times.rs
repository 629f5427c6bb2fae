//! The committed file of times by which shards are balanced.
//!
//! Machines can hold different test maps, so a split by a map's times could leave a test to none of
//! them. They all have the same commit.

use anyhow::{Context, Result};
use gw_changes::{Head, Objects, Repo};
use gw_files::input;
use gw_impact::{FileTimes, Shard, Split};
use gw_project::{RepoPath, Tree};

pub const FILE: &str = ".gatewright-times.json";
const MAX_BYTES: usize = 64 << 20;

pub fn split(shard: Shard, repo: &Repo, head: &Head) -> Result<Split> {
    let commit = match head {
        Head::Commit(id) => Some(id.clone()),
        Head::WorkingTree => repo.commit("HEAD"),
    };
    let mut times = FileTimes::new();
    if let Some(commit) = commit.map(Head::Commit)
        && Tree::at(repo, &commit).has_file(RepoPath::new(FILE))
    {
        let advice = || {
            format!("cannot read the committed {FILE}; write it again with `review-gate balance`")
        };
        let bytes = Objects::new(repo).read_at(&commit, FILE.into(), MAX_BYTES);
        let bytes = bytes.with_context(advice)?;
        times = serde_json::from_slice(input::without_bom(&bytes)).with_context(advice)?;
    }
    Ok(Split::new(shard, &times))
}
