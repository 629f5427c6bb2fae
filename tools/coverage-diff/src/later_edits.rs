//! Tells whether a file was edited after a report of it was made.
//!
//! A later time on a file does not show that by itself, since a CI job checks the files out after
//! another has tested them. It does if the file has work that is not committed, or if it was written
//! before the last commit was made, and the report was made in this checkout.

use std::collections::HashSet;
use std::path::Path;
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use bstr::BString;
use gw_changes::{Head, Repo};

/// Clocks and file systems are this coarse.
const SLACK: Duration = Duration::from_secs(1);

/// When a report was made.
#[derive(Debug, Clone, Copy)]
pub struct ReportTime {
    pub written: SystemTime,
    /// What the report itself says, which outlasts a copy or a download.
    pub stated: Option<SystemTime>,
    /// Whether it lies in the checkout, or at least is younger. Any other report is older than every
    /// file, whatever it measured.
    is_of_this_checkout: bool,
}

impl ReportTime {
    pub fn of(report: &Path, stated: Option<SystemTime>, repo: &Repo) -> Option<Self> {
        let written = written_at(report)?;
        let cloned = repo
            .root()
            .join(".git")
            .metadata()
            .and_then(|it| it.created());
        let is_inside = gw_files::paths::real(report).is_ok_and(|it| it.starts_with(repo.root()));
        Some(Self {
            written,
            stated,
            is_of_this_checkout: is_inside || cloned.is_ok_and(|cloned| cloned < written),
        })
    }
}

pub struct LaterEdits<'r> {
    repo: &'r Repo,
    head: &'r Head,
    /// Git is asked for these two only if a file is newer than a report.
    committed_at: OnceLock<Option<SystemTime>>,
    uncommitted: OnceLock<HashSet<BString>>,
}

fn written_at(file: &Path) -> Option<SystemTime> {
    file.metadata().ok()?.modified().ok()
}

impl<'r> LaterEdits<'r> {
    pub fn new(repo: &'r Repo, head: &'r Head) -> Self {
        Self {
            repo,
            head,
            committed_at: OnceLock::new(),
            uncommitted: OnceLock::new(),
        }
    }

    pub fn is_edited_after(&self, path: &str, reports: &[ReportTime]) -> bool {
        let edited = written_at(&self.repo.root().join(path));
        // A commit's files need not be those on disk, and a time in the future says nothing.
        let Some(edited) =
            edited.filter(|it| *self.head == Head::WorkingTree && *it <= SystemTime::now())
        else {
            return false;
        };
        let is_before_edit = |time: SystemTime| time + SLACK < edited;
        let committed_at = || {
            *self
                .committed_at
                .get_or_init(|| self.repo.commit_time("HEAD"))
        };
        // A build can state a fixed time, so as to be reproducible.
        let is_believable = |stated: SystemTime| committed_at().is_some_and(|it| stated >= it);
        let is_older = |report: &ReportTime| {
            is_before_edit(report.written)
                || report
                    .stated
                    .is_some_and(|it| is_before_edit(it) && is_believable(it))
        };
        let was_committed_here = || committed_at().is_some_and(|it| edited < it + SLACK);
        reports
            .iter()
            .filter(|report| is_older(report))
            .any(|report| {
                (report.is_of_this_checkout && was_committed_here())
                    || self.has_uncommitted_work(path)
            })
    }

    fn has_uncommitted_work(&self, path: &str) -> bool {
        let paths = self.uncommitted.get_or_init(|| {
            let changes = self.repo.changes_since("HEAD").unwrap_or_default();
            changes.into_iter().map(|change| change.path).collect()
        });
        paths.contains(path.as_bytes())
    }
}
