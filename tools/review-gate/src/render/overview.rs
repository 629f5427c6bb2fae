//! What `history` and `report` both show: the saving, and what stands in the way of more.

use std::collections::BTreeMap;

use anyhow::Result;
use gw_cli::output::{count, printable};
use gw_cli::{github, style};
use serde::Serialize;

use crate::always_run::AlwaysRun;

const SHOWN_AS_TEXT: usize = 5;

pub struct Overview<'a> {
    pub title: &'a str,
    /// These are whole sentences, and the first one matters most.
    pub headlines: Vec<String>,
    pub chart: Chart,
    /// What one occurrence of a cause is called, such as `commit`.
    pub occasion: &'a str,
    pub causes: &'a [WholeCause],
    pub always_run: Option<&'a AlwaysRun>,
    pub flaky: &'a [FlakyTest],
}

pub struct Chart {
    pub title: String,
    /// The oldest comes first.
    pub bars: Vec<Bar>,
}

pub struct Bar {
    /// It is short enough to stand below the chart.
    pub label: String,
    pub detail: String,
    pub seconds_saved: f64,
}

/// One reason for which the whole suite has run.
#[derive(Serialize)]
pub struct WholeCause {
    pub reason: String,
    pub remedy: String,
    pub times: usize,
}

#[derive(Serialize)]
pub struct FlakyTest {
    pub id: String,
    pub times: usize,
}

/// Each item is a reason and its remedy. The most frequent comes first.
pub fn rank_causes<'a>(occurrences: impl Iterator<Item = (&'a str, &'a str)>) -> Vec<WholeCause> {
    let cause = |((reason, remedy), times): ((&str, &str), usize)| WholeCause {
        reason: reason.into(),
        remedy: remedy.into(),
        times,
    };
    most_frequent_first(occurrences)
        .into_iter()
        .map(cause)
        .collect()
}

pub fn most_frequent_first<T: Ord>(items: impl Iterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts = BTreeMap::new();
    for item in items {
        *counts.entry(item).or_insert(0) += 1;
    }
    let mut ranked = Vec::from_iter(counts);
    ranked.sort_by_key(|(_, times)| std::cmp::Reverse(*times));
    ranked
}

pub fn duration(seconds: f64) -> String {
    match seconds {
        ..120.0 => format!("{seconds:.1} s"),
        ..7200.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}

impl Overview<'_> {
    pub fn text(&self) -> String {
        let mut text = self.headlines.join("\n") + "\n";
        let causes = self.causes.iter().map(|cause| {
            let (times, reason) = (count(cause.times, self.occasion), printable(&cause.reason));
            let remedy = style::faint(printable(&cause.remedy));
            format!("{times:>12}  {reason}\n{:14}{remedy}\n", "")
        });
        text += &section("Why everything ran", causes.collect());
        let always = self
            .always_run
            .iter()
            .flat_map(|it| &it.causes)
            .map(|cause| {
                let (percent, tests) = (cause.share * 100.0, count(cause.tests, "test"));
                format!("{percent:>11.0}%  {tests}: {}\n", printable(&cause.reason))
            });
        text += &section("What runs on every change", always.collect());
        let flaky = self.flaky.iter().map(|test| {
            format!(
                "{:>12}  {}\n",
                count(test.times, "run"),
                printable(&test.id)
            )
        });
        text + &section("The flakiest tests", flaky.collect())
    }

    pub fn add_job_summary(&self) -> Result<()> {
        let headlines = github::markdown(&self.headlines.join(" "));
        github::add_summary(&format!("### {}\n\n{headlines}\n", self.title))
    }
}

fn section(heading: &str, rows: Vec<String>) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let shown = &rows[..rows.len().min(SHOWN_AS_TEXT)];
    let mut text = format!("\n{}\n{}", style::strong(heading), shown.concat());
    if rows.len() > shown.len() {
        text += &format!(
            "{:14}and {} more (--json lists all)\n",
            "",
            rows.len() - shown.len()
        );
    }
    text
}
