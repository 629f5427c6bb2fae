//! Each step must bind to exactly one definition.

use gw_findings::{Finding, Severity};

use super::tags::is_gating;
use crate::definitions::{Definition, Index, Runner};
use crate::gherkin::Scenario;
use crate::rules;

/// A suggestion compares a step with every definition, so a file that is all unbound gets only so many.
const MAX_SUGGESTIONS: usize = 20;

/// Returns the definitions that are used.
pub fn check(
    file: &str,
    scenarios: &[Scenario<'_>],
    index: &Index,
    findings: &mut Vec<Finding>,
) -> Vec<usize> {
    // A background's step comes once for each scenario, and counts as gating if any of them gates.
    let mut steps = Vec::new();
    for scenario in scenarios {
        let gates = is_gating(scenario);
        steps.extend(scenario.steps.iter().map(|step| (step, gates)));
    }
    steps.sort_unstable_by_key(|&(step, gates)| (step.line, &step.text, step.kind, !gates));
    steps.dedup_by_key(|&mut (step, _)| (step.line, &step.text, step.kind));
    let (mut used, mut suggestions) = (Vec::new(), 0..MAX_SUGGESTIONS);
    for (step, gates) in steps {
        let matching = match matching(&step.text, index) {
            Ok(matching) => matching,
            Err(slow) => {
                let Definition {
                    file: source, line, ..
                } = &index.definitions[slow];
                let problem = format!("it backtracks too much on {file}:{}", step.line);
                let finding = Finding::new(rules::UNSUPPORTED_EXPRESSION, source, *line, problem);
                findings.push(finding.with_fix("simplify it"));
                continue;
            }
        };
        let reachable = index.reachable(&matching, step.kind);
        let mut severity = if gates {
            Severity::Error
        } else {
            Severity::Info
        };
        if reachable.is_empty() {
            let advice = match matching.first() {
                Some(&other) => {
                    format!(
                        "{} matches under another keyword, so change one of them",
                        place(&index.definitions[other])
                    )
                }
                None => suggestions
                    .next()
                    .and_then(|_| index.nearest(&step.text))
                    .map_or("write one".into(), suggestion),
            };
            let problem = format!("no definition matches `{:?} {:.200}`", step.kind, step.text);
            let finding = Finding::new(rules::UNBOUND_STEP, file, step.line, problem);
            findings.push(finding.with_fix(advice).with_severity(severity));
        } else if let Some(rivals) = index.rivals(&reachable) {
            // pytest-bdd picks one and goes on, so this is only a fault if the other can never be picked.
            let [one, other] = [rivals[0], rivals[1]].map(|it| &index.definitions[it]);
            if gates && one.runner == Runner::PytestBdd && one.text != other.text {
                severity = Severity::Warning;
            }
            let places: Vec<_> = rivals
                .iter()
                .map(|&it| place(&index.definitions[it]))
                .collect();
            let problem = format!("`{:.200}` matches {}", step.text, places.join(" and "));
            let finding = Finding::new(rules::AMBIGUOUS_STEP, file, step.line, problem);
            findings.push(
                finding
                    .with_fix("narrow all but one")
                    .with_severity(severity),
            );
        }
        used.extend(reachable);
    }
    used.sort_unstable();
    used.dedup();
    used
}

/// A no-break space reads as a space, unless only a definition that has one matches.
fn matching(text: &str, index: &Index) -> Result<Vec<usize>, usize> {
    let spaced = if text.is_ascii() {
        Vec::new()
    } else {
        index.matching(&text.replace('\u{a0}', " "))?
    };
    if spaced.is_empty() {
        index.matching(text)
    } else {
        Ok(spaced)
    }
}

/// What is wrong with a definition, whichever steps there are.
pub fn of_definition(index: &Index, at: usize) -> Option<Finding> {
    let report = |rule, message: String| {
        Finding::new(
            rule,
            &index.definitions[at].file,
            index.definitions[at].line,
            message,
        )
    };
    if let Some(fault) = index.fault(at) {
        return Some(report(rules::UNSUPPORTED_EXPRESSION, fault.clone()));
    }
    if let Some(earlier) = index.shadowing(at) {
        let message = format!(
            "behave refuses to load this, as {} matches its text",
            place(earlier)
        );
        return Some(report(rules::AMBIGUOUS_STEP, message).with_fix("put the narrower first"));
    }
    let message = format!(
        "the type `{}` has no literal pattern, so any text passes for it here",
        index.loose_type(at)?
    );
    Some(report(rules::UNSUPPORTED_EXPRESSION, message).with_severity(Severity::Info))
}

fn place(definition: &Definition) -> String {
    format!("{}:{}", definition.file, definition.line)
}

fn suggestion(nearest: &Definition) -> String {
    format!(
        "write one, or use the nearest: `{}` at {}",
        nearest.text.as_deref().unwrap_or_default(),
        place(nearest)
    )
}
