//! `results`: reads one JUnit file, and says whether it shows a whole run.

use std::path::Path;

use anyhow::Result;
use gw_cli::output::{count, printable};
use gw_cli::{Common, Outcome, github, output, style};
use gw_junit::{Results, Status};
use serde::Serialize;

pub fn run(file: &Path, exit_code: Option<i32>, common: &Common) -> Result<Outcome> {
    let results = Results::read(file, exit_code);
    let tests = results
        .cases
        .iter()
        .map(|case| (case.id.as_str(), case.status));
    Tally::of(tests, results.why_incomplete()).print(common)?;
    Ok(Outcome::Pass)
}

/// A run in numbers, which `baseline` prints too.
#[derive(Default, Serialize)]
pub struct Tally<'a> {
    complete: bool,
    reason: Option<String>,
    total: usize,
    passed: usize,
    failed: usize,
    skipped: usize,
    failing: Vec<&'a str>,
    flaky: Vec<&'a str>,
}

impl<'a> Tally<'a> {
    /// `tests` gives the id and the status of each.
    pub fn of(
        tests: impl Iterator<Item = (&'a str, Status)>,
        why_incomplete: Option<String>,
    ) -> Self {
        let mut tally = Self {
            complete: why_incomplete.is_none(),
            reason: why_incomplete,
            ..Self::default()
        };
        for (id, status) in tests {
            tally.total += 1;
            match status {
                Status::Passed => tally.passed += 1,
                Status::Flaky => {
                    tally.passed += 1;
                    tally.flaky.push(id);
                }
                Status::Skipped => tally.skipped += 1,
                Status::Failed | Status::FailedToLoad => {
                    tally.failed += 1;
                    tally.failing.push(id);
                }
            }
        }
        tally
    }

    pub fn print(&self, common: &Common) -> Result<()> {
        if common.github {
            github::set_outputs([
                ("complete", self.complete.to_string()),
                ("failed", self.failed.to_string()),
            ])?;
        }
        if common.json {
            return output::json(self);
        }
        let mut text = String::new();
        for id in &self.failing {
            text += &format!("{}  {}\n", style::bad("failed"), printable(id));
        }
        text += &match &self.reason {
            None => style::good("complete"),
            Some(why) => format!("{} ({})", style::caution("incomplete"), printable(why)),
        };
        let Self {
            passed,
            failed,
            skipped,
            ..
        } = self;
        let total = count(self.total, "test");
        output::text(&format!(
            "{text}: {passed} passed, {failed} failed and {skipped} skipped, of {total}\n"
        ))
    }
}
