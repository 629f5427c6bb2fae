//! Applies the rules that look at a whole suite, once each feature file has been checked.

use std::collections::HashSet;

use gw_findings::Finding;

use super::feature::CheckedFeature;
use crate::definitions::Index;
use crate::rules;

pub struct Suite<'a> {
    pub features: &'a [CheckedFeature],
    pub index: &'a Index,
    /// Where a finding about all the features is reported.
    pub features_folder: &'a str,
    /// Where a finding about all the step files is reported.
    pub steps_folder: &'a str,
}

impl Suite<'_> {
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        if self.index.definitions.is_empty() {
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
        if !self.has_gating_scenario() {
            let fix = if all_parsed {
                "finish a draft and drop its @wip"
            } else {
                "fix the PARSE_ERROR"
            };
            let problem = "no scenario gates";
            let finding =
                Finding::new(rules::NO_GATING_SCENARIOS, self.features_folder, 1, problem);
            findings.push(finding.with_fix(fix));
        }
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

    fn has_gating_scenario(&self) -> bool {
        self.features
            .iter()
            .any(|feature| feature.gating_scenarios > 0)
    }

    fn unused_definitions(&self) -> Vec<Finding> {
        let used: HashSet<usize> = self
            .features
            .iter()
            .flat_map(|feature| feature.used_definitions.iter().copied())
            .collect();
        let mut findings = Vec::new();
        for (id, definition) in self.index.definitions.iter().enumerate() {
            // A definition with a fault matches nothing, and has a finding of its own.
            if used.contains(&id) || self.index.fault(id).is_some() {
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
