//! Applies every rule that looks at one feature file.

use std::collections::HashSet;
use std::path::Path;

use gw_findings::{Finding, Severity};

use super::bindings::{self, Run, Stake};
use super::checked::CheckedFeature;
use super::context::Context;
use super::{lost, placeholders, structure, tags};
use crate::gherkin::{self, Document, Keywords, Scenario};
use crate::line_error::LineError;
use crate::rules;
use crate::runners::Setup;
use crate::skips::Fate;

pub fn feature(file: &str, text: &str, context: &Context<'_>) -> CheckedFeature {
    let rules = context.runner.rules();
    let document = gherkin::parse(
        text,
        &rules.dialect,
        context.setup.language.unwrap_or(Keywords::english()),
    );
    let mut checked = CheckedFeature::default();
    let scenarios = expand(file, &document, &mut checked.findings);

    let mut problems = structure::problems(&document);
    problems.extend(lost::problems(&document));
    problems.extend(placeholders::problems(&document));
    if context.setup.hooks_fill_examples {
        for problem in &mut problems {
            if [rules::NO_EXAMPLES, rules::UNKNOWN_PLACEHOLDER].contains(&problem.rule) {
                *problem = problem.clone().unproved();
                checked.note_fate(Fate::MayBeSkipped, false);
            }
        }
    }
    problems.extend((rules.check_document)(&document, text));
    checked
        .findings
        .extend(problems.into_iter().map(|problem| problem.in_file(file)));

    checked.adopts_vocabulary = tags::is_adopted_by(&document);
    let tag_problems = context.vocabulary.problems(&scenarios).into_iter();
    checked.vocabulary_findings = tag_problems.map(|problem| problem.in_file(file)).collect();

    excuse_skipped_scenarios(&scenarios, context.setup, &mut checked.findings);

    let runs = runs(file, &document, &scenarios, context.setup, &mut checked);
    bindings::check(file, &runs, context, &mut checked);
    if let Some(release) = context.setup.old_release {
        release.withdraw_errors(&document, text, &mut checked.findings);
        release.withdraw_errors(&document, text, &mut checked.draft_findings);
    }
    checked.scenarios = scenarios.len();
    checked.steps = scenarios.iter().map(|scenario| scenario.steps.len()).sum();
    checked.may_hold_suppression = gw_findings::may_hold_suppression(text);
    checked
}

/// A scenario that the runner skips does not pass, so it may stand as a note with no steps.
fn excuse_skipped_scenarios(scenarios: &[Scenario<'_>], setup: &Setup, findings: &mut [Finding]) {
    let mut skipped_lines = HashSet::new();
    for scenario in scenarios
        .iter()
        .filter(|scenario| scenario.steps.is_empty())
    {
        if setup.skips.fate(scenario) == Fate::Skipped {
            skipped_lines.insert(scenario.block.line);
        }
    }
    for finding in findings {
        if finding.rule == rules::NO_STEPS && skipped_lines.contains(&finding.line) {
            finding.severity = Severity::Info;
        }
    }
}

/// Lists each way in which a scenario is run, and notes in `checked` those that nothing runs.
fn runs<'a>(
    file: &str,
    document: &Document<'_>,
    scenarios: &'a [Scenario<'a>],
    setup: &'a Setup,
    checked: &mut CheckedFeature,
) -> Vec<Run<'a>> {
    let tests = setup
        .tests
        .as_ref()
        .map(|tests| tests.of_feature(Path::new(file)));
    if let Some(tests) = tests.as_ref().filter(|_| document.errors.is_empty()) {
        checked.findings.extend(tests.missing_names(file, document));
    }
    let mut runs = Vec::new();
    for scenario in scenarios {
        let is_draft = scenario.has_tag("@wip");
        let fate = if scenario.has_tag("@manual") {
            Fate::Skipped
        } else {
            setup.skips.fate(scenario)
        };
        let mut add = |fate: Fate, test| {
            runs.push(Run {
                scenario,
                test,
                stake: Stake { fate, is_draft },
            });
            fate
        };
        let Some(tests) = &tests else {
            checked.note_fate(add(fate, None), is_draft);
            continue;
        };
        let own_tests = tests.of_scenario(scenario);
        if own_tests.is_empty() {
            let fate = if tests.may_be_more() {
                fate
            } else {
                Fate::Skipped
            };
            checked.note_fate(add(fate, None), is_draft);
        }
        for test in own_tests {
            let fate = if test.may_be_skipped() {
                fate.max(Fate::MayBeSkipped)
            } else {
                fate
            };
            checked.note_fate(add(fate, Some(test)), is_draft);
        }
        if fate != Fate::Skipped
            && let Some(problem) = tests.why_unbound(scenario, document.blocks[0].line)
        {
            let findings = if is_draft {
                &mut checked.draft_findings
            } else {
                &mut checked.findings
            };
            findings.push(problem.in_file(file));
        }
    }
    runs
}

/// Returns the document's scenarios, and adds the errors of Gherkin's own grammar to `findings`.
pub fn expand<'a>(
    file: &str,
    document: &'a Document<'a>,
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
