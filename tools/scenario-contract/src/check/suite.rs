//! Applies the rules that look at a whole suite, once each feature file has been checked.

use std::collections::{BTreeSet, HashSet};

use gw_findings::{Finding, Severity};

use super::checked::{Call, CheckedFeature};
use super::context::Context;
use crate::definitions::Presence;
use crate::gherkin::Keywords;
use crate::rules;
use crate::skips::Fate;

pub struct Suite<'a> {
    pub features: &'a [CheckedFeature],
    pub context: &'a Context<'a>,
    /// Where a finding about all the features is reported.
    pub features_folder: &'a str,
    /// Where a finding about all the step files is reported.
    pub steps_folder: &'a str,
}

impl Suite<'_> {
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        if self.context.index.definitions.is_empty() && self.context.setup.unseen_steps.is_none() {
            let problem = "there is no step definition here";
            let finding = Finding::new(rules::NO_STEP_DEFINITIONS, self.steps_folder, 1, problem);
            findings.push(finding.with_fix("check --steps and --runner"));
        }
        if self.features.is_empty() {
            let problem = "there is no .feature file here";
            let finding = Finding::new(rules::NO_FEATURES, self.features_folder, 1, problem);
            findings.push(finding.with_fix("check --features"));
            return findings;
        }

        let all_parsed = self.all_parsed();
        findings.extend(self.nothing_gates(all_parsed));
        findings.extend(self.failing_functions());
        findings.extend(self.calls_that_do_not_fit());
        // A file that did not parse may hold the only step that uses a definition.
        if all_parsed {
            findings.extend(self.unused_definitions());
        }
        findings
    }

    fn all_parsed(&self) -> bool {
        self.features
            .iter()
            .flat_map(|feature| &feature.findings)
            .all(|finding| finding.rule != rules::PARSE_ERROR)
    }

    fn nothing_gates(&self, all_parsed: bool) -> Option<Finding> {
        let best_fate = self
            .features
            .iter()
            .filter_map(|feature| feature.best_fate)
            .min();
        let (problem, fix) = match best_fate {
            Some(Fate::Runs) => return None,
            Some(Fate::MayBeSkipped) => ("every scenario may be skipped", "check that one runs"),
            _ if !all_parsed => ("no scenario gates", "fix the PARSE_ERROR"),
            Some(Fate::Skipped) => (
                "no scenario gates, as each is skipped or manual",
                "let one run",
            ),
            None => ("no scenario gates", "finish a draft and drop its @wip"),
        };
        let finding = Finding::new(rules::NO_GATING_SCENARIOS, self.features_folder, 1, problem)
            .with_fix(fix);
        if best_fate == Some(Fate::MayBeSkipped) {
            return Some(finding.with_severity(Severity::Warning));
        }
        Some(finding)
    }

    /// A function that fails is proved to fail the suite only if a step binds to it.
    fn failing_functions(&self) -> Vec<Finding> {
        let used = self
            .features
            .iter()
            .flat_map(|feature| &feature.used_definitions);
        let used = used.map(|&id| &self.context.index.definitions[id]);
        let places: BTreeSet<(&str, usize)> = used.map(|it| (it.file.as_str(), it.line)).collect();
        let mut findings = Vec::new();
        for (lines, finding) in &self.context.setup.failing_functions {
            let file = finding.file.as_str();
            let is_called = places
                .range((file, *lines.start())..=(file, *lines.end()))
                .next()
                .is_some();
            findings.push(finding.clone().with_severity(if is_called {
                Severity::Error
            } else {
                Severity::Warning
            }));
        }
        findings
    }

    fn calls_that_do_not_fit(&self) -> Vec<Finding> {
        let mut calls: Vec<Call> = self
            .features
            .iter()
            .flat_map(|feature| &feature.calls)
            .copied()
            .collect();
        calls.sort_unstable();
        calls.dedup();
        let mut findings = Vec::new();
        for call in calls {
            let definition = &self.context.index.definitions[call.definition];
            if let Some(problem) = definition.why_a_call_fails(call.has_attachment) {
                let finding = Finding::new(
                    rules::WRONG_PARAMETERS,
                    &definition.file,
                    definition.line,
                    problem,
                );
                findings.push(finding.with_fix("make the pattern and the function agree"));
            }
        }
        findings.dedup();
        findings
    }

    fn unused_definitions(&self) -> Vec<Finding> {
        let mut used: HashSet<usize> = self
            .features
            .iter()
            .flat_map(|feature| feature.used_definitions.iter().copied())
            .collect();
        let keywords = self.context.setup.language.unwrap_or(Keywords::english());
        for line in &self.context.setup.nested_steps {
            if let Some((_, text)) = keywords.step_in_any_case(line) {
                used.extend(self.context.index.matching(text).unwrap_or_default());
            }
        }
        let mut findings = Vec::new();
        for (id, definition) in self.context.index.definitions.iter().enumerate() {
            // A definition with a fault matches nothing, and has a finding of its own.
            if used.contains(&id)
                || definition.presence == Presence::Possible
                || self.context.index.fault(id).is_some()
            {
                continue;
            }
            let finding = Finding::new(
                rules::UNUSED_DEFINITION,
                &definition.file,
                definition.line,
                "no step uses this definition",
            );
            findings.push(finding.with_fix("remove it"));
        }
        findings
    }
}
