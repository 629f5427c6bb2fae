//! What `record` says when it is done.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use gw_cli::output::{self, count, printable};
use gw_cli::{Common, github, style};
use serde_json::{Value, json};

use crate::always_run::AlwaysRun;
use crate::decide::audit::Audit;
use crate::plan::WhyWhole;
use crate::render::failures::messages;
use crate::render::listing::{Kind, Row, SHOWN_OF_A_KIND, listing};
use crate::test_run::Test;

pub struct Summary {
    pub map: PathBuf,
    pub tests_recorded: usize,
    /// The number of tests in the map, with those that an earlier recording still vouches for.
    pub tests_in_map: usize,
    /// Whether a part of the suite has run, and the map of the whole has stayed as it was.
    pub leaves_map: bool,
    pub failed: Vec<Test>,
    pub flaky: BTreeSet<String>,
    /// The tests in quarantine that have failed.
    pub quarantined: Vec<Test>,
    /// The tests that used to pass, and that a broken import has turned into skips.
    pub now_skipped: Vec<String>,
    /// This is `None` if the earlier map was brought up to date.
    pub why_whole: Option<WhyWhole>,
    pub audit: Option<Audit>,
    pub always_run: AlwaysRun,
}

const SHOWN_CAUSES: usize = 5;

impl Summary {
    pub fn print(&self, common: &Common) -> Result<()> {
        let (line, rows) = (self.line(), self.rows());
        if common.github {
            github::set_outputs([("map", self.map.display().to_string())])?;
            let cells = rows
                .iter()
                .map(|it| [it.kind.word().into(), it.name.clone(), it.detail.clone()]);
            github::add_summary(&format!(
                "### review-gate record\n\n{}\n\n{}",
                github::markdown(&line),
                github::markdown_table(["Result", "Name", "Detail"], cells)
            ))?;
        }
        if common.json {
            return output::json(&self.json());
        }
        output::text(&format!(
            "{}{}: {}\n{}",
            listing(&rows, SHOWN_OF_A_KIND),
            style::good(if self.leaves_map {
                "tested"
            } else {
                "recorded"
            }),
            printable(&line),
            self.what_always_runs()
        ))
    }

    fn what_always_runs(&self) -> String {
        let AlwaysRun { share, causes } = &self.always_run;
        if causes.is_empty() {
            return String::new();
        }
        let mut text = format!(
            "{:.0}% of the suite's time will run on every change:\n",
            share * 100.0
        );
        for cause in causes.iter().take(SHOWN_CAUSES) {
            let (percent, tests) = (cause.share * 100.0, count(cause.tests, "test"));
            text += &format!("{percent:>5.0}%  {tests}: {}\n", printable(&cause.reason));
        }
        text
    }

    fn whole_because(&self) -> Option<String> {
        self.why_whole.as_ref().map(WhyWhole::without_advice)
    }

    fn line(&self) -> String {
        let mut line = format!("{} ran", count(self.tests_recorded, "test"));
        if let Some(why) = self.whole_because() {
            line += &format!(", because {why}");
        }
        if self.why_whole.is_none() || self.leaves_map {
            line += &format!("; the map has {}", self.tests_in_map);
        }
        if self.leaves_map {
            line += ", and is left as it was, since the arguments ask for a part of them";
        }
        if !self.failed.is_empty() {
            line += &format!(
                "; {} failed, and will run on every change",
                self.failed.len()
            );
        }
        match &self.audit {
            Some(Audit {
                why_whole: Some(why),
                ..
            }) => {
                line + &format!(
                    ". There was nothing to audit, because {}",
                    why.without_advice()
                )
            }
            Some(audit) if audit.left_out.is_empty() => {
                line + ". The audit passes: the earlier map would have missed no failure"
            }
            Some(audit) => {
                let missed = audit.left_out.len();
                line + &format!(". The audit fails: the earlier map would have missed {missed}")
            }
            None => line,
        }
    }

    fn rows(&self) -> Vec<Row> {
        let missed = self.audit.iter().flat_map(|audit| &audit.left_out);
        let missed = missed
            .map(|id| Kind::Missed.row(id, "it fails, and the earlier map would have left it out"));
        let failed = self
            .failed
            .iter()
            .map(|test| Kind::Failed.row(&test.id, messages(test)));
        let why = "it passed before, and is skipped now that a module fails to import";
        let skipped = self.now_skipped.iter().map(|id| Kind::Removed.row(id, why));
        let flaky = self.flaky.iter().map(|id| Kind::Flaky.row(id, ""));
        let quarantined = self.quarantined.iter();
        let quarantined = quarantined.map(|test| Kind::Quarantined.row(&test.id, messages(test)));
        let rows = missed.chain(failed).chain(skipped);
        rows.chain(flaky).chain(quarantined).collect()
    }

    fn json(&self) -> Value {
        let mut document = json!({
            "map": self.map.display().to_string(),
            "tests_recorded": self.tests_recorded,
            "tests_in_map": self.tests_in_map,
            "failed": self.failed.iter().map(|test| &test.id).collect::<Vec<_>>(),
            "flaky": self.flaky,
            "quarantined": self.quarantined.iter().map(|test| &test.id).collect::<Vec<_>>(),
            "whole_because": self.whole_because(),
            "now_skipped": self.now_skipped,
            "always_run": self.always_run,
        });
        if let Some(audit) = &self.audit {
            document["audit"] = json!(audit);
        }
        document
    }
}
