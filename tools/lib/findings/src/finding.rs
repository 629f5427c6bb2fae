//! One place that breaks a rule.

use crate::rule::{Rule, Severity};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Severity,
    /// The path as the user should see it. It can be a folder's.
    pub file: String,
    /// The line, counted from 1.
    pub line: usize,
    /// What is wrong here.
    pub problem: String,
    /// What to do here. Text output shows it in place of the rule's general fix.
    pub fix: Option<String>,
}

impl Finding {
    /// A finding with the rule's default severity.
    pub fn new(rule: &'static Rule, file: &str, line: usize, problem: impl Into<String>) -> Self {
        Self {
            rule,
            severity: rule.severity,
            file: file.to_owned(),
            line,
            problem: problem.into(),
            fix: None,
        }
    }

    #[must_use]
    pub fn with_fix(mut self, fix: impl Into<String>) -> Self {
        self.fix = Some(fix.into());
        self
    }

    #[must_use]
    pub fn with_severity(mut self, severity: Severity) -> Self {
        self.severity = severity;
        self
    }

    /// The problem and its fix on one line, for the formats that have one field for both.
    pub fn message(&self) -> String {
        match &self.fix {
            Some(fix) => format!("{}; {fix}", self.problem),
            None => self.problem.clone(),
        }
    }

    fn sort_key(&self) -> impl Ord {
        (
            &self.file,
            self.line,
            self.rule.id,
            &self.problem,
            &self.fix,
        )
    }
}

/// Sorts findings by place, and drops repeats.
pub fn sort(findings: &mut Vec<Finding>) {
    findings.sort_by(|one, other| one.sort_key().cmp(&other.sort_key()));
    findings.dedup();
}
