//! Past commits and their changes.

use anyhow::{Context, Result};
use bstr::ByteSlice;

use crate::change::{RAW_DIFF, nul_separated};
use crate::{Change, Repo};

#[derive(Debug)]
pub struct Commit {
    pub id: String,
    pub subject: String,
    /// `None` for a root commit, and at the edge of a shallow clone.
    pub parent: Option<String>,
}

impl Repo {
    /// The last `limit` commits of `revisions` that are not merges, newest first.
    pub fn history(&self, revisions: &str, limit: usize) -> Result<Vec<Commit>> {
        let limit = format!("--max-count={}", limit.min(i32::MAX as usize));
        let format = "--format=%H%x00%P%x00%s";
        let log = self
            .run([
                "rev-list",
                "--no-merges",
                "--encoding=UTF-8",
                format,
                &limit,
                "--end-of-options",
                revisions,
                "--",
            ])
            .with_context(|| {
                format!("cannot list the commits of {revisions:?}; name a branch, commit or range")
            })?;
        Ok(log.lines().filter_map(parse_commit).collect())
    }

    /// What each of `commits` changed, in their order.
    pub fn changes_of(&self, commits: &[Commit]) -> Result<Vec<Vec<Change>>> {
        let ids: String = commits
            .iter()
            .map(|commit| format!("{}\n", commit.id))
            .collect();
        let diffs = self.run_with_input(
            [&["diff-tree", "--stdin"][..], &RAW_DIFF].concat(),
            ids.as_bytes(),
        )?;

        // A commit's id comes before its changes, and is left out when it has none.
        let mut fields = nul_separated(&diffs).peekable();
        let mut all = vec![Vec::new(); commits.len()];
        for (commit, changes) in commits.iter().zip(&mut all) {
            if fields.next_if_eq(&commit.id.as_bytes()).is_some() {
                while let Some(header) = fields.next_if(|field| field.starts_with(b":")) {
                    changes.push(Change::from_raw(header, fields.next())?);
                }
            }
        }
        Ok(all)
    }
}

fn parse_commit(line: &[u8]) -> Option<Commit> {
    let mut fields = line
        .splitn_str(3, "\0")
        .map(|field| field.to_str_lossy().into_owned());
    let (id, parent, subject) = (fields.next()?, fields.next()?, fields.next()?);
    Some(Commit {
        id,
        subject,
        parent: Some(parent).filter(|id| !id.is_empty()),
    })
}
