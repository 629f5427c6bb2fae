//! What `run --github` tells GitHub Actions.

use anyhow::Result;
use gw_cli::github::{self, Annotation, Level};

use super::failures::message;
use super::job_summary;
use super::verdict::explanation;
use crate::decide::verdict::Decision;
use crate::evidence::Evidence;

pub fn publish(evidence: &Evidence<'_>, stdout_holds_data: bool) -> Result<()> {
    let is_blocked = evidence.decision == Decision::Block;
    github::annotate(annotations(evidence), stdout_holds_data)?;
    github::set_outputs([
        ("outcome", evidence.report.verdict.name().to_owned()),
        ("blocked", is_blocked.to_string()),
    ])?;
    github::add_summary(&job_summary::of(evidence))
}

fn annotations(evidence: &Evidence<'_>) -> Vec<Annotation> {
    let verdict = evidence.report.verdict;
    let annotation = |message: String| Annotation {
        level: if evidence.decision == Decision::Block {
            Level::Error
        } else {
            Level::Warning
        },
        title: format!("review-gate: {}", verdict.name()),
        file: None,
        lines: None,
        message,
    };
    let mut annotations = Vec::new();
    for test in &evidence.report.blame.new {
        for failure in &test.failures {
            let text = format!(
                "{}: {}\nTo repeat it: {}",
                test.id,
                message(failure),
                evidence.rerun_command(test)
            );
            let mut at_failure = annotation(text);
            if !test.file.is_empty() {
                at_failure.file = Some(test.file.clone());
                at_failure.lines = failure.line.map(|line| (line, line));
            }
            annotations.push(at_failure);
        }
    }
    if verdict.is_undecided() {
        annotations.push(annotation(explanation(evidence)));
    }
    annotations
}
