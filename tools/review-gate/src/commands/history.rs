//! `history`: estimates what share of the suite's time each past commit would have cost.

use anyhow::{Result, anyhow};
use gw_changes::{Entry, Objects};
use gw_cli::output::{self, count, printable};
use gw_cli::{Common, Outcome, github, style};
use gw_impact::{Change, Needs, TestMap, Version};
use gw_python::limits::MAX_SOURCE_BYTES;
use indicatif::ProgressBar;
use serde::Serialize;

use crate::args::{CommandArgs, HistoryArgs};
use crate::maps::{self, Describer, Listed};
use crate::plan::{self, Facts, Grounds, Plan};
use crate::sides::HeadSide;
use crate::workspace::{RunnerFlags, Workspace};

#[derive(Serialize)]
struct History {
    /// This is always true, since the tests of today stand in for those of each commit.
    is_estimate: bool,
    commits: Vec<PastCommit>,
    mean_share: f64,
    suite_seconds: f64,
}

#[derive(Serialize)]
struct PastCommit {
    commit: String,
    subject: String,
    /// The part of the suite's time that would run, from 0 to 1.
    share: f64,
    whole_because: Option<String>,
}

pub fn run(args: &HistoryArgs, common: &Common) -> Result<Outcome> {
    let workspace = Workspace::of_checkout(&CommandArgs::default())?;
    let (repo, project) = (workspace.repo()?, workspace.project()?);
    let listed = Listed::at(repo, &workspace.head)?;
    let describer = Describer::new(&workspace, &workspace.head, &project, &listed, &[])?;
    let runner = workspace.runner(&CommandArgs::default(), &RunnerFlags::default())?;
    let head = HeadSide::new(&workspace, &runner);
    let mut findings = maps::of_any_environment(&workspace.map_paths(&args.maps))?;
    let suite_seconds: f64 = findings.known.iter().map(|test| test.seconds).sum();

    let mut commits = repo.history(&args.revisions, args.count)?;
    // With no parent there is nothing to compare a commit with.
    commits.retain(|commit| commit.parent.is_some());
    let progress = ProgressBar::new(commits.len() as u64);
    let mut objects = Objects::new(repo);
    let mut rows = Vec::new();
    for (commit, files) in progress.wrap_iter(commits.iter().zip(repo.changes_of(&commits)?)) {
        for (map, selection) in &mut findings.fitting {
            let mut changes: Vec<Change> = files
                .iter()
                .map(|file| change_of(file, map, &mut objects))
                .collect();
            describer.classify(map, &mut changes);
            *selection = map
                .select(&changes, Needs::estimate())
                .map_err(|why| anyhow!("a test map {why}; record it again"))?;
        }
        let facts = Facts {
            grounds: Grounds::Maps(&findings),
            changed: &[],
            whole_suite: &workspace.whole_suite,
            takes_targets: true,
            is_audit: false,
            split: None,
        };
        let plan = plan::make(&facts, &head)?;
        rows.push(PastCommit {
            commit: commit.id.clone(),
            subject: commit.subject.clone(),
            share: share_of(&plan, suite_seconds),
            whole_because: plan.basis().why_whole().map(ToString::to_string),
        });
    }
    progress.finish_and_clear();
    anyhow::ensure!(
        !rows.is_empty(),
        "history needs at least two commits; make another, or in a shallow clone run `git fetch --unshallow`"
    );

    let mean_share = rows.iter().map(|row| row.share).sum::<f64>() / rows.len() as f64;
    History {
        is_estimate: true,
        commits: rows,
        mean_share,
        suite_seconds,
    }
    .print(common)?;
    Ok(Outcome::Pass)
}

fn share_of(plan: &Plan, suite_seconds: f64) -> f64 {
    match plan.shares() {
        Some(shares) if suite_seconds > 0.0 => shares.planned.seconds / suite_seconds,
        _ => 1.0,
    }
}

fn change_of(file: &gw_changes::Change, map: &TestMap, objects: &mut Objects<'_>) -> Change {
    let path = file.path.to_string();
    let is_module = map.has_outline(&path);
    let mut version = |entry: &Option<Entry>| match entry {
        None => Version::Absent,
        Some(entry) if is_module => Describer::version_of(
            objects
                .read(file.path.as_ref(), entry, MAX_SOURCE_BYTES)
                .ok(),
        ),
        Some(_) => Version::Opaque,
    };
    Change::new(path, version(&file.base), version(&file.head))
}

impl History {
    fn print(&self, common: &Common) -> Result<()> {
        let whole = self
            .commits
            .iter()
            .filter(|row| row.whole_because.is_some())
            .count();
        let summary = format!(
            "on average, a commit would have run {:.0}% of the suite's {:.1} s, and {whole} of {} would \
             have run everything; this is an estimate, from today's tests",
            self.mean_share * 100.0,
            self.suite_seconds,
            count(self.commits.len(), "commit"),
        );
        if common.github {
            github::set_outputs([("mean_share", format!("{:.3}", self.mean_share))])?;
            github::add_summary(&format!(
                "### review-gate history\n\n{}\n",
                github::markdown(&summary)
            ))?;
        }
        if common.json {
            return output::json(self);
        }
        let mut text = String::new();
        for row in &self.commits {
            text += &format!(
                "{:.10} {:>4.0}%  {:.60}\n",
                row.commit,
                row.share * 100.0,
                printable(&row.subject)
            );
            if let Some(why) = &row.whole_because {
                text += &format!("{:18}{}\n", "", style::faint(printable(why)));
            }
        }
        output::text(&format!("{text}\n{summary}\n"))
    }
}
