//! Every rule that looks at one feature file.

mod bindings;
mod lost;
mod misreads;
mod problem;
mod tags;

pub use bindings::of_definition;
use gw_findings::Finding;
use problem::Problem;
pub use tags::Vocabulary;

use crate::definitions::{Index, Runner};
use crate::gherkin::{self, Document, Heading, Scenario};
use crate::rules;

#[derive(Default)]
pub struct Checked {
    pub findings: Vec<Finding>,
    pub scenarios: usize,
    pub gating: usize,
    pub steps: usize,
    /// The definitions that some step binds to.
    pub used: Vec<usize>,
    /// Whether the file must be searched for `gatewright: ignore` comments.
    pub may_hold_suppression: bool,
}

/// The scenarios, and the errors of Gherkin's own grammar.
pub fn expand<'a>(file: &str, document: &Document<'a>) -> (Vec<Scenario<'a>>, Vec<Finding>) {
    let scenarios = document.scenarios();
    let errors = document
        .errors
        .iter()
        .chain(scenarios.as_ref().err())
        .map(|(line, message)| Finding::new(rules::PARSE_ERROR, file, *line, message))
        .collect();
    (scenarios.unwrap_or_default(), errors)
}

pub fn feature(file: &str, text: &str, index: &Index, vocabulary: &Vocabulary) -> Checked {
    let document = gherkin::parse(text);
    let (scenarios, mut findings) = expand(file, &document);
    let mut problems = structure(&document);
    problems.extend(lost::problems(&document));
    if index
        .definitions
        .iter()
        .any(|definition| definition.runner == Runner::Rust)
    {
        problems.extend(misreads::problems(&document, text));
    }
    problems.extend(
        scenarios
            .iter()
            .flat_map(|scenario| vocabulary.problems(scenario)),
    );
    findings.extend(problems.into_iter().map(|problem| problem.in_file(file)));
    let used = bindings::check(file, &scenarios, index, &mut findings);
    gw_findings::sort(&mut findings);
    let (gating, steps) = (
        scenarios.iter().filter(|it| tags::is_gating(it)).count(),
        scenarios.iter().map(|it| it.steps.len()).sum(),
    );
    Checked {
        findings,
        scenarios: scenarios.len(),
        gating,
        steps,
        used,
        may_hold_suppression: gw_findings::may_hold_suppression(text),
    }
}

/// What Gherkin accepts although it can run nothing.
fn structure(document: &Document<'_>) -> Vec<Problem> {
    let is_scenario = |heading| matches!(heading, Heading::Scenario | Heading::Outline);
    let mut problems = Vec::new();
    match document.blocks.first() {
        None if document.errors.is_empty() => problems.push(Problem::new(
            rules::PARSE_ERROR,
            1,
            "the file has no Feature",
            "add one, or remove the file",
        )),
        Some(feature)
            if !document
                .blocks
                .iter()
                .any(|block| is_scenario(block.heading)) =>
        {
            problems.push(Problem::new(
                rules::NO_SCENARIOS,
                feature.line,
                "this feature has no scenario",
                "add one",
            ));
        }
        _ => {}
    }
    for (index, block) in document
        .blocks
        .iter()
        .enumerate()
        .filter(|(_, block)| is_scenario(block.heading))
    {
        let examples = document.examples_of(index);
        if block.steps.is_empty() {
            problems.push(Problem::new(
                rules::NO_STEPS,
                block.line,
                "this scenario has no step, so it always passes",
                "add some",
            ));
        }
        if (block.heading == Heading::Outline || !examples.is_empty())
            && examples.iter().all(|it| it.rows.len() < 2)
        {
            problems.push(Problem::new(
                rules::NO_EXAMPLES,
                block.line,
                "this outline has no row of examples, so it never runs",
                "add some",
            ));
        }
    }
    problems
}
