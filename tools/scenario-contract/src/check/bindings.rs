//! Checks that each step binds to exactly one definition, and that each definition can be used.

use gw_findings::{Finding, Rule, Severity};

use super::tags::is_gating;
use crate::definitions::{Definition, Index, Runner, TooSlow};
use crate::gherkin::{Scenario, ScenarioStep};
use crate::rules;

/// A suggestion compares a step with every definition, so one file gets only this many.
const MAX_SUGGESTIONS: usize = 20;

#[derive(Clone, Copy)]
struct DistinctStep<'a> {
    step: &'a ScenarioStep<'a>,
    /// Whether any scenario that has this step is in the gating pass.
    gates: bool,
}

struct Binder<'a> {
    file: &'a str,
    index: &'a Index,
    suggestions_left: usize,
}

/// Adds a finding for each step that does not bind, and returns the ids of the definitions used.
pub(super) fn check(
    file: &str,
    scenarios: &[Scenario<'_>],
    index: &Index,
    findings: &mut Vec<Finding>,
) -> Vec<usize> {
    let mut binder = Binder {
        file,
        index,
        suggestions_left: MAX_SUGGESTIONS,
    };
    let mut used = Vec::new();
    for distinct in distinct_steps(scenarios) {
        let step = distinct.step;
        let matching = match matching(&step.text, index) {
            Ok(matching) => matching,
            Err(too_slow) => {
                findings.push(binder.too_slow(step, too_slow));
                continue;
            }
        };
        let reachable = index.reachable(&matching, step.kind);
        if reachable.is_empty() {
            findings.push(binder.unbound(distinct, &matching));
        } else if let Some(competing) = index.ambiguous(&reachable) {
            findings.push(binder.ambiguous(distinct, &competing));
        }
        used.extend(reachable);
    }
    used.sort_unstable();
    used.dedup();
    used
}

/// A background's step comes once for each scenario, and an outline's once for each row. This keeps
/// one of each, in the order of their lines.
fn distinct_steps<'a>(scenarios: &'a [Scenario<'a>]) -> Vec<DistinctStep<'a>> {
    let mut steps = Vec::new();
    for scenario in scenarios {
        let gates = is_gating(scenario);
        for step in &scenario.steps {
            steps.push(DistinctStep { step, gates });
        }
    }
    // Among equal steps a gating one sorts first, so it is the one that is kept.
    steps.sort_unstable_by_key(|distinct| (distinct.identity(), !distinct.gates));
    steps.dedup_by_key(|distinct| distinct.identity());
    steps
}

impl<'a> DistinctStep<'a> {
    fn identity(self) -> impl Ord + 'a {
        (self.step.line, &self.step.text, self.step.kind)
    }

    /// A draft or a manual scenario need not bind yet.
    fn severity(self) -> Severity {
        if self.gates {
            Severity::Error
        } else {
            Severity::Info
        }
    }
}

/// Reads a no-break space as a space, unless the step matches only as it is written.
fn matching(text: &str, index: &Index) -> Result<Vec<usize>, TooSlow> {
    if !text.is_ascii() {
        let with_plain_spaces = index.matching(&text.replace('\u{a0}', " "))?;
        if !with_plain_spaces.is_empty() {
            return Ok(with_plain_spaces);
        }
    }
    index.matching(text)
}

impl Binder<'_> {
    fn too_slow(&self, step: &ScenarioStep<'_>, too_slow: TooSlow) -> Finding {
        let definition = &self.index.definitions[too_slow.definition];
        let problem = format!("it backtracks too much on {}:{}", self.file, step.line);
        finding_at(definition, rules::UNSUPPORTED_EXPRESSION, problem).with_fix("simplify it")
    }

    /// `matching` is the definitions that match the step's text but not its keyword.
    fn unbound(&mut self, distinct: DistinctStep<'_>, matching: &[usize]) -> Finding {
        let step = distinct.step;
        let fix = if let Some(&id) = matching.first() {
            let place = place(&self.index.definitions[id]);
            format!("{place} matches under another keyword, so change one of them")
        } else {
            self.suggestion(&step.text)
                .unwrap_or_else(|| "write one".into())
        };
        let problem = format!("no definition matches `{:?} {:.200}`", step.kind, step.text);
        Finding::new(rules::UNBOUND_STEP, self.file, step.line, problem)
            .with_fix(fix)
            .with_severity(distinct.severity())
    }

    fn suggestion(&mut self, text: &str) -> Option<String> {
        self.suggestions_left = self.suggestions_left.checked_sub(1)?;
        let nearest = self.index.nearest(text)?;
        Some(format!(
            "write one, or use the nearest: `{}` at {}",
            nearest.text.as_deref().unwrap_or_default(),
            place(nearest)
        ))
    }

    /// `competing` has at least two definitions.
    fn ambiguous(&self, distinct: DistinctStep<'_>, competing: &[usize]) -> Finding {
        let definitions = &self.index.definitions;
        let first = &definitions[competing[0]];
        let second = &definitions[competing[1]];
        // pytest-bdd picks one and goes on. That is an error only if the patterns are the same,
        // since the other can then never be picked.
        let runner_copes = first.runner == Runner::PytestBdd && first.text != second.text;
        let severity = if distinct.gates && runner_copes {
            Severity::Warning
        } else {
            distinct.severity()
        };

        let step = distinct.step;
        let places: Vec<String> = competing
            .iter()
            .map(|&id| place(&definitions[id]))
            .collect();
        let problem = format!("`{:.200}` matches {}", step.text, places.join(" and "));
        Finding::new(rules::AMBIGUOUS_STEP, self.file, step.line, problem)
            .with_fix("narrow all but one")
            .with_severity(severity)
    }
}

/// Finds what is wrong with a definition in itself, whichever steps there are.
pub fn definition(index: &Index, id: usize) -> Option<Finding> {
    let definition = &index.definitions[id];
    if let Some(fault) = index.fault(id) {
        return Some(finding_at(definition, rules::UNSUPPORTED_EXPRESSION, fault));
    }
    if let Some(earlier) = index.shadowing(id) {
        let place = place(earlier);
        let problem = format!("behave refuses to load this, as {place} matches its text");
        let finding = finding_at(definition, rules::AMBIGUOUS_STEP, problem);
        return Some(finding.with_fix("put the narrower first"));
    }
    if let Some(name) = index.unknown_type(id) {
        let problem =
            format!("the type `{name}` has no literal pattern, so any text passes for it here");
        let finding = finding_at(definition, rules::UNSUPPORTED_EXPRESSION, problem);
        return Some(finding.with_severity(Severity::Info));
    }
    None
}

fn finding_at(definition: &Definition, rule: &'static Rule, problem: impl Into<String>) -> Finding {
    Finding::new(rule, &definition.file, definition.line, problem)
}

fn place(definition: &Definition) -> String {
    format!("{}:{}", definition.file, definition.line)
}
