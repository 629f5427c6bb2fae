//! The outcome of a check: the findings that remain once config and suppressions have applied.

use crate::finding::{self, Finding};
use crate::rule::Severity;
use crate::severities::Severities;
use crate::suppression::Suppressions;
use crate::wording::count;

#[derive(Debug, Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// How many findings a comment hid. Those of a rule that is off do not count.
    pub suppressed: usize,
}

impl Report {
    /// Keeps the order of `findings`, unless there are bad suppressions to sort in among them.
    pub fn new(
        mut findings: Vec<Finding>,
        severities: &Severities,
        suppressions: &Suppressions,
    ) -> Self {
        if !suppressions.mistakes.is_empty() {
            findings.extend(suppressions.mistakes.iter().cloned());
            finding::sort(&mut findings);
        }
        let mut report = Self::default();
        for finding in findings {
            let Some(severity) = severities.of(&finding) else {
                continue;
            };
            if suppressions.hide(&finding) {
                report.suppressed += 1;
            } else {
                report.findings.push(finding.with_severity(severity));
            }
        }
        report
    }

    pub fn passes(&self) -> bool {
        self.number_of(Severity::Error) == 0
    }

    /// The totals for a summary line, such as `1 error, 2 warnings, 3 suppressed`.
    pub fn tally(&self) -> String {
        let errors = count(self.number_of(Severity::Error), "error");
        let warnings = count(self.number_of(Severity::Warning), "warning");
        match self.suppressed {
            0 => format!("{errors}, {warnings}"),
            suppressed => format!("{errors}, {warnings}, {suppressed} suppressed"),
        }
    }

    fn number_of(&self, severity: Severity) -> usize {
        self.findings
            .iter()
            .filter(|finding| finding.severity == severity)
            .count()
    }
}
