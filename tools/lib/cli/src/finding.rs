//! Something wrong at a line of a file, and how every program shows it.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::github::{self, Annotation, Level};
use crate::output::{count, printable};
use crate::style;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
    Info,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub rule: &'static str,
    pub severity: Severity,
    pub file: String,
    pub line: usize,
    pub message: String,
}

impl Severity {
    fn word(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Info => "info",
        }
    }
}

impl Finding {
    pub fn text(&self) -> String {
        let word = self.severity.word();
        let severity = match self.severity {
            Severity::Error => style::bad(word),
            Severity::Warning => style::caution(word),
            Severity::Info => style::faint(word),
        };
        format!(
            "{}:{}: {severity} {}: {}\n",
            printable(&self.file),
            self.line,
            style::strong(self.rule),
            printable(&self.message)
        )
    }
}

/// By place, without repeats.
pub fn sort(findings: &mut Vec<Finding>) {
    findings.sort_by(|a, b| {
        (&a.file, a.line, a.rule, &a.message).cmp(&(&b.file, b.line, b.rule, &b.message))
    });
    findings.dedup();
}

pub fn has_error(findings: &[Finding]) -> bool {
    findings
        .iter()
        .any(|finding| finding.severity == Severity::Error)
}

/// `1 error, 2 warnings`.
pub fn tally(findings: &[Finding]) -> String {
    let of = |severity: Severity| {
        count(
            findings.iter().filter(|it| it.severity == severity).count(),
            severity.word(),
        )
    };
    format!("{}, {}", of(Severity::Error), of(Severity::Warning))
}

pub fn to_github(program: &str, findings: &[Finding], stdout_holds_data: bool) -> Result<()> {
    let annotation = |finding: &Finding| Annotation {
        level: match finding.severity {
            Severity::Error => Level::Error,
            Severity::Warning => Level::Warning,
            Severity::Info => Level::Notice,
        },
        title: finding.rule.into(),
        file: Some(finding.file.clone()),
        lines: Some((finding.line, finding.line)),
        message: finding.message.clone(),
    };
    github::annotate(findings.iter().map(annotation), stdout_holds_data)?;
    github::set_outputs([("passes", (!has_error(findings)).to_string())])?;
    let rows = findings.iter().map(|it| {
        [
            format!("{}:{}", it.file, it.line),
            format!("{} {}", it.severity.word(), it.rule),
            it.message.clone(),
        ]
    });
    github::add_summary(&format!(
        "### {program}: {}\n\n{}",
        tally(findings),
        github::markdown_table(["Place", "Rule", "Message"], rows)
    ))
}
