//! The releases before behave 1.3 and pytest-bdd 8, which read some Gherkin in their own way.
//!
//! Where a project pins one, an error on a line of that kind has no proof, and becomes a warning.

use std::collections::HashSet;

use gw_findings::{Finding, Severity};

use crate::gherkin::{Document, Step};
use crate::python::{Version, newest_allowed};
use crate::rules;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OldRelease {
    Behave,
    PytestBdd { major: u32 },
}

impl OldRelease {
    pub fn of_behave() -> Option<Self> {
        // The long-lived development releases of 1.2.7 already read Gherkin as 1.3 does.
        let newest = newest_allowed("behave")?;
        (newest < Version([1, 3, 0]) && newest != Version([1, 2, 7])).then_some(Self::Behave)
    }

    pub fn of_pytest_bdd() -> Option<Self> {
        let Version([major, ..]) = newest_allowed("pytest-bdd")?;
        (major < 8).then_some(Self::PytestBdd { major })
    }

    /// `findings` are those of the feature file that has this text.
    pub fn withdraw_errors(self, document: &Document<'_>, text: &str, findings: &mut [Finding]) {
        let lines: Vec<&str> = text.lines().collect();
        let mut unsettled = HashSet::new();
        for block in &document.blocks {
            let with_no_keyword = block.steps.iter().take_while(|step| step.kind.is_none());
            let others = block
                .steps
                .iter()
                .filter(|step| self.has_other_text(step, &lines));
            unsettled.extend(with_no_keyword.chain(others).map(|step| step.line));
        }
        for finding in findings
            .iter_mut()
            .filter(|it| it.severity == Severity::Error)
        {
            // pytest-bdd had a parser of its own, which took nearly any line.
            let is_unsettled = match finding.rule {
                rule if rule == rules::PARSE_ERROR && self != Self::Behave => true,
                rule if rule == rules::PARSE_ERROR || rule == rules::UNBOUND_STEP => {
                    unsettled.contains(&finding.line)
                }
                _ => false,
            };
            if is_unsettled {
                finding.severity = Severity::Warning;
                finding.problem +=
                    ", unless the older release that the project pins reads it otherwise";
            }
        }
    }

    /// Whether definitions are matched against another text than today.
    fn has_other_text(self, step: &Step<'_>, lines: &[&str]) -> bool {
        match self {
            // The colon before a table or a doc string was dropped.
            Self::Behave => {
                step.text.ends_with(':') && !(step.table.is_empty() && step.doc_string.is_empty())
            }
            Self::PytestBdd { major } => {
                let indentation = |line: &str| line.len() - line.trim_start().len();
                let next = lines
                    .iter()
                    .skip(step.line)
                    .find(|line| !line.trim().is_empty());
                // Lines that are indented further belonged to the step's text, and ` #` ended it.
                next.is_some_and(|next| indentation(next) > indentation(lines[step.line - 1]))
                    || step.text.contains(" #")
                    || (major < 5 && step.text.contains('<'))
            }
        }
    }
}
