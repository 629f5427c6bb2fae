//! The answer of `golden` as text or JSON.

use std::path::Path;

use anyhow::Result;
use gw_cli::output::{count, printable};
use gw_cli::{Common, output, style};
use serde_json::json;

use super::cases::{Case, Runs};

pub struct Report<'a> {
    pub file: &'a Path,
    pub cases: &'a [Case],
    /// What each case really runs.
    pub actual: &'a [Runs],
}

/// One line for each name that only one side has. The order of a list means nothing.
fn differences(expected: &Runs, actual: &Runs) -> Vec<String> {
    let mut lines = Vec::new();
    for ((key, expected), (_, actual)) in expected.lists().into_iter().zip(actual.lists()) {
        for name in expected.iter().filter(|name| !actual.contains(name)) {
            lines.push(style::bad(format!(
                "  - {key}: {} is expected, and does not run",
                printable(name)
            )));
        }
        for name in actual.iter().filter(|name| !expected.contains(name)) {
            lines.push(style::caution(format!(
                "  + {key}: {} runs, and is not expected",
                printable(name)
            )));
        }
    }
    lines
}

impl Report<'_> {
    fn broken(&self) -> impl Iterator<Item = (&Case, &Runs)> {
        let all = self.cases.iter().zip(self.actual);
        all.filter(|(case, actual)| !differences(&case.expected(), actual).is_empty())
    }

    pub fn all_hold(&self) -> bool {
        self.broken().next().is_none()
    }

    pub fn answer(&self, is_updated: bool, common: &Common) -> Result<()> {
        if common.json {
            let describe = |(case, actual): (&Case, &Runs)| json!({"name": case.title(), "line": case.line, "expected": case.expected(), "actual": actual});
            let differing: Vec<_> = self.broken().map(describe).collect();
            return output::json(
                &json!({"cases": self.cases.len(), "differing": differing, "updated": is_updated}),
            );
        }
        let mut lines = Vec::new();
        for (case, actual) in self.broken() {
            lines.push(format!(
                "{}:{}: {}",
                self.file.display(),
                case.line,
                printable(&case.title())
            ));
            lines.extend(differences(&case.expected(), actual));
        }
        let (broken, all) = (self.broken().count(), count(self.cases.len(), "case"));
        lines.push(match (broken, is_updated) {
            (0, _) => style::good(format!("pass: no difference in {all}")),
            (_, true) => format!("updated {broken} of {all}"),
            (_, false) => style::bad(format!(
                "fail: a difference in {broken} of {all}; mend the workflow, or accept it with --update (in Bazel, run the test's .update target)"
            )),
        });
        output::text(&(lines.join("\n") + "\n"))
    }
}
