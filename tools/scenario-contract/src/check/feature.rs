//! Applies every rule that looks at one feature file.

use gw_findings::Finding;

use super::tags::{Vocabulary, is_gating};
use super::{bindings, lost, misreads, structure};
use crate::definitions::{Index, Runner};
use crate::gherkin::{self, Document, Scenario};
use crate::line_error::LineError;
use crate::rules;

#[derive(Default)]
pub struct CheckedFeature {
    pub findings: Vec<Finding>,
    pub scenarios: usize,
    pub gating_scenarios: usize,
    pub steps: usize,
    /// The ids of the definitions that some step binds to.
    pub used_definitions: Vec<usize>,
    /// Whether the file must be searched for `gatewright: ignore` comments.
    pub may_hold_suppression: bool,
}

pub fn feature(file: &str, text: &str, index: &Index, vocabulary: &Vocabulary) -> CheckedFeature {
    let document = gherkin::parse(text);
    let mut findings = Vec::new();
    let scenarios = expand(file, &document, &mut findings);

    let mut problems = structure::problems(&document);
    problems.extend(lost::problems(&document));
    if index.has_runner(Runner::Rust) {
        problems.extend(misreads::problems(&document, text));
    }
    for scenario in &scenarios {
        problems.extend(vocabulary.problems(scenario));
    }
    findings.extend(problems.into_iter().map(|problem| problem.in_file(file)));

    let used_definitions = bindings::check(file, &scenarios, index, &mut findings);
    gw_findings::sort(&mut findings);
    CheckedFeature {
        findings,
        scenarios: scenarios.len(),
        gating_scenarios: scenarios
            .iter()
            .filter(|scenario| is_gating(scenario))
            .count(),
        steps: scenarios.iter().map(|scenario| scenario.steps.len()).sum(),
        used_definitions,
        may_hold_suppression: gw_findings::may_hold_suppression(text),
    }
}

/// Returns the document's scenarios, and adds the errors of Gherkin's own grammar to `findings`.
pub fn expand<'a>(
    file: &str,
    document: &Document<'a>,
    findings: &mut Vec<Finding>,
) -> Vec<Scenario<'a>> {
    for error in &document.errors {
        findings.push(parse_error(file, error));
    }
    match gherkin::scenarios(document) {
        Ok(scenarios) => scenarios,
        Err(error) => {
            findings.push(parse_error(file, &error));
            Vec::new()
        }
    }
}

fn parse_error(file: &str, error: &LineError) -> Finding {
    Finding::new(rules::PARSE_ERROR, file, error.line, &error.message)
}
