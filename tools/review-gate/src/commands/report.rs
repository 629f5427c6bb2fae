//! `report`: sums up the evidence log.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use bstr::ByteSlice;
use gw_cli::output::{self, count};
use gw_cli::{Common, Outcome};
use gw_files::input;
use jiff::civil::Date;
use jiff::tz::Offset;
use jiff::{Timestamp, ToSpan};
use serde::{Deserialize, Serialize};

use crate::always_run::AlwaysRun;
use crate::args::{CommandArgs, ReportArgs};
use crate::maps::MapFile;
use crate::render::overview::{self, Bar, Chart, FlakyTest, Overview, WholeCause, duration};
use crate::render::page;
use crate::workspace::Workspace;

/// Past this many runs, the chart has one bar for each week.
const MAX_BARS: usize = 100;

/// What matters here of one line of the log. An earlier release may have left out any key with a default.
#[derive(Deserialize)]
struct LoggedRun {
    at: String,
    outcome: String,
    #[serde(default)]
    head_commit: Option<String>,
    #[serde(default)]
    seconds_left_out: f64,
    #[serde(default)]
    tests_left_out: usize,
    #[serde(default)]
    whole_because: Option<String>,
    #[serde(default)]
    remedy: String,
    #[serde(default)]
    flaky: Vec<String>,
}

#[derive(Serialize)]
struct Report {
    runs: usize,
    /// The recorded time of the tests that the runs left out.
    seconds_saved: f64,
    causes: Vec<WholeCause>,
    always_run: Option<AlwaysRun>,
    flaky: Vec<FlakyTest>,
}

pub fn run(args: &ReportArgs, common: &Common) -> Result<Outcome> {
    let workspace = Workspace::of_checkout(&CommandArgs::default())?;
    let runs = read_runs(&args.logs, &workspace)?;
    let map = MapFile::read(&workspace.map_paths(args.map.as_slice())[0]);
    if let (Some(_), Err(_)) = (&args.map, &map.map) {
        output::warning(&format!(
            "{} is no usable test map, so it is left out",
            map.path
        ));
    }
    let always_run = map
        .map
        .ok()
        .map(|map| AlwaysRun::of(&map, &workspace.settings.always_run));
    let causes = runs.iter();
    let causes = causes.filter_map(|(_, run)| Some((run.whole_because.as_deref()?, &*run.remedy)));
    let report = Report {
        runs: runs.len(),
        seconds_saved: runs.iter().map(|(_, run)| run.seconds_left_out).sum(),
        causes: overview::rank_causes(causes),
        always_run: always_run.transpose()?,
        flaky: flakiest(&runs),
    };

    let overview = Overview {
        title: "review-gate report",
        headlines: headlines(&report, &runs),
        chart: chart(&runs)?,
        occasion: "run",
        causes: &report.causes,
        always_run: report.always_run.as_ref(),
        flaky: &report.flaky,
    };
    if let Some(file) = &args.html {
        page::write(&overview, file)?;
    }
    if common.github {
        overview.add_job_summary()?;
    }
    if common.json {
        output::json(&report)?;
    } else {
        output::text(&overview.text())?;
    }
    Ok(Outcome::Pass)
}

/// The flaky tests of the usual log, if there is one.
pub fn flakiest_in_usual_log(workspace: &Workspace) -> Vec<FlakyTest> {
    flakiest(&read_runs(&[], workspace).unwrap_or_default())
}

/// Each run has its time, and the oldest comes first.
type Runs = Vec<(Timestamp, LoggedRun)>;

fn read_runs(named: &[PathBuf], workspace: &Workspace) -> Result<Runs> {
    let usual = [workspace.store()?.usual_evidence_log()];
    let logs = if named.is_empty() { &usual[..] } else { named };
    let mut runs = Vec::new();
    for log in logs.iter().filter(|log| !named.is_empty() || log.exists()) {
        runs.extend(read_log(log)?);
    }
    ensure!(
        !runs.is_empty(),
        "the evidence log has no run; run `review-gate run` first, or name CI's logs with --evidence"
    );
    runs.sort_by_key(|(at, _)| *at);
    Ok(runs)
}

fn read_log(log: &Path) -> Result<Runs> {
    let bytes = input::file_or_stdin(log, "--evidence")?;
    let lines = input::without_bom(&bytes).lines();
    let (mut runs, mut unread) = (Vec::new(), 0);
    for line in lines.filter(|line| !line.trim().is_empty()) {
        let run = serde_json::from_slice::<LoggedRun>(line).ok();
        match run.and_then(|run| Some((run.at.parse().ok()?, run))) {
            Some(run) => runs.push(run),
            // A run that was killed can leave half a line.
            None => unread += 1,
        }
    }
    if unread > 0 {
        let lines = count(unread, "line");
        output::warning(&format!(
            "passing over {lines} of {} with no run in UTF-8 JSON",
            log.display()
        ));
    }
    Ok(runs)
}

fn flakiest(runs: &Runs) -> Vec<FlakyTest> {
    let ranked = overview::most_frequent_first(runs.iter().flat_map(|(_, run)| &run.flaky));
    let test = |(id, times): (&String, usize)| FlakyTest {
        id: id.clone(),
        times,
    };
    ranked.into_iter().map(test).collect()
}

fn headlines(report: &Report, runs: &Runs) -> Vec<String> {
    let selections = runs.iter().filter(|(_, run)| run.tests_left_out > 0);
    let failing = runs.iter().filter(|(_, run)| run.outcome == "new_failures");
    vec![
        format!(
            "Selection saved {} of test time in {}.",
            duration(report.seconds_saved),
            count(report.runs, "run")
        ),
        format!(
            "{} left tests out, and {} found new failures. The time is what the tests took when they were recorded.",
            count(selections.count(), "run"),
            failing.count()
        ),
    ]
}

fn chart(runs: &Runs) -> Result<Chart> {
    let day = |at: &Timestamp| Offset::UTC.to_datetime(*at).date();
    if runs.len() <= MAX_BARS {
        let bar = |(at, run): &(Timestamp, LoggedRun)| Bar {
            label: day(at).to_string(),
            detail: format!(
                "{:.10} {}",
                run.head_commit.as_deref().unwrap_or_default(),
                run.outcome.replace('_', " ")
            ),
            seconds_saved: run.seconds_left_out,
        };
        return Ok(Chart {
            title: "Time saved, by run".into(),
            bars: runs.iter().map(bar).collect(),
        });
    }
    let mut weeks: BTreeMap<Date, Vec<f64>> = BTreeMap::new();
    for (at, run) in runs {
        let since_monday = day(at).weekday().to_monday_zero_offset();
        let monday = day(at).checked_sub(since_monday.days())?;
        weeks.entry(monday).or_default().push(run.seconds_left_out);
    }
    let bar = |(monday, saved): (Date, Vec<f64>)| Bar {
        label: monday.to_string(),
        detail: count(saved.len(), "run"),
        seconds_saved: saved.iter().sum(),
    };
    Ok(Chart {
        title: "Time saved, by week".into(),
        bars: weeks.into_iter().map(bar).collect(),
    })
}
