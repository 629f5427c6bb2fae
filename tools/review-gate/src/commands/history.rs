//! `history`: estimates what share of the suite's time each past commit would have cost.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use gw_changes::{Entry, Objects};
use gw_cli::output::{self, count};
use gw_cli::{Common, Outcome, github};
use gw_impact::{Change, Needs, TestMap, Version};
use gw_project::{RepoPath, Role};
use gw_python::limits::MAX_SOURCE_BYTES;
use indicatif::ProgressBar;
use serde::Serialize;

use crate::always_run::AlwaysRun;
use crate::args::{CommandArgs, HistoryArgs};
use crate::commands::report;
use crate::maps::{self, Describer, Listed};
use crate::plan::{self, Facts, Grounds, Plan, WhyWhole};
use crate::render::overview::{self, Bar, Chart, Overview, WholeCause, duration};
use crate::render::page;
use crate::sides::HeadSide;
use crate::workspace::{RunnerFlags, Workspace};

#[derive(Serialize)]
struct History {
    /// This is always true, since the tests of today stand in for those of each commit.
    is_estimate: bool,
    commits: Vec<PastCommit>,
    mean_share: f64,
    /// The same over the commits that change source, if there are any.
    mean_share_of_code: Option<f64>,
    suite_seconds: f64,
    causes: Vec<WholeCause>,
    always_run: Option<AlwaysRun>,
}

#[derive(Serialize)]
struct PastCommit {
    commit: String,
    subject: String,
    /// The part of the suite's time that would run, from 0 to 1.
    share: f64,
    changes_code: bool,
    whole_because: Option<String>,
    #[serde(skip)]
    remedy: Option<&'static str>,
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
    let is_source = |file: &gw_changes::Change| {
        project.role(RepoPath::new(&file.path.to_string())) == Role::Source
    };
    let needs = Needs {
        always: Some(&workspace.settings.always_run),
        ..Needs::estimate()
    };
    let mut rows = Vec::new();
    for (commit, files) in progress.wrap_iter(commits.iter().zip(repo.changes_of(&commits)?)) {
        for (map, selection) in &mut findings.fitting {
            let mut changes: Vec<Change> = files
                .iter()
                .map(|file| change_of(file, map, &mut objects))
                .collect();
            describer.classify(map, &mut changes);
            *selection = map
                .select(&changes, needs)
                .map_err(|why| anyhow!("a test map {why}; record it again"))?;
        }
        let facts = Facts {
            grounds: Grounds::Maps(&findings),
            changed: &[],
            whole_suite: &workspace.whole_suite,
            takes_targets: true,
            is_audit: false,
            split: None,
            not_loading: &[],
        };
        let plan = plan::make(&facts, &head)?;
        rows.push(PastCommit {
            commit: commit.id.clone(),
            subject: commit.subject.clone(),
            share: share_of(&plan, suite_seconds),
            changes_code: files.iter().any(is_source),
            remedy: plan.basis().why_whole().map(WhyWhole::remedy),
            whole_because: plan.basis().why_whole().map(ToString::to_string),
        });
    }
    progress.finish_and_clear();
    let mean_of_all = mean_share(rows.iter()).context(
        "history needs at least two commits; make another, or in a shallow clone run `git fetch --unshallow`",
    )?;
    let causes = rows.iter();
    let causes = causes.filter_map(|row| Some((row.whole_because.as_deref()?, row.remedy?)));
    let map = findings.fitting.first().map(|(map, _)| map);
    let always_run = map.map(|map| AlwaysRun::of(map, &workspace.settings.always_run));
    History {
        is_estimate: true,
        mean_share: mean_of_all,
        mean_share_of_code: mean_share(rows.iter().filter(|row| row.changes_code)),
        suite_seconds,
        causes: overview::rank_causes(causes),
        always_run: always_run.transpose()?,
        commits: rows,
    }
    .print(&workspace, args.html.as_deref(), common)?;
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
    fn print(&self, workspace: &Workspace, html: Option<&Path>, common: &Common) -> Result<()> {
        let overview = Overview {
            title: "review-gate history",
            headlines: self.headlines(),
            chart: self.chart(),
            occasion: "commit",
            causes: &self.causes,
            always_run: self.always_run.as_ref(),
            flaky: &report::flakiest_in_usual_log(workspace),
        };
        if let Some(file) = html {
            page::write(&overview, file)?;
        }
        if common.github {
            github::set_outputs([("mean_share", format!("{:.3}", self.mean_share))])?;
            overview.add_job_summary()?;
        }
        if common.json {
            return output::json(self);
        }
        output::text(&overview.text())
    }

    fn headlines(&self) -> Vec<String> {
        let saving = |share: f64| format!("{:.0}%", (1.0 - share) * 100.0);
        let mut headlines = Vec::new();
        if let Some(share) = self.mean_share_of_code {
            let commits = self.commits.iter().filter(|it| it.changes_code).count();
            headlines.push(format!(
                "A commit that changes code would have saved {} of the test time, on average over {commits}.",
                saving(share)
            ));
        }
        let whole = self.commits.iter().filter(|it| it.whole_because.is_some());
        headlines.push(format!(
            "Over all {}, the saving is {} of the suite's {}, and {} would have run everything.",
            count(self.commits.len(), "commit"),
            saving(self.mean_share),
            duration(self.suite_seconds),
            whole.count()
        ));
        headlines.push("This is an estimate, from today's tests.".into());
        headlines
    }

    fn chart(&self) -> Chart {
        let bar = |row: &PastCommit| Bar {
            label: format!("{:.10}", row.commit),
            detail: row.subject.clone(),
            seconds_saved: (1.0 - row.share).max(0.0) * self.suite_seconds,
        };
        Chart {
            title: "Time saved, by commit".into(),
            bars: self.commits.iter().rev().map(bar).collect(),
        }
    }
}

fn mean_share<'a>(commits: impl Iterator<Item = &'a PastCommit>) -> Option<f64> {
    let shares: Vec<f64> = commits.map(|commit| commit.share).collect();
    (!shares.is_empty()).then(|| shares.iter().sum::<f64>() / shares.len() as f64)
}
