//! What the rules have found in one feature file.

use std::collections::HashMap;

use gw_findings::{Finding, Severity};

use crate::skips::Fate;

/// Whether the vocabulary holds is known only once every file has been read. So this has the answer
/// for both cases, until `settle` picks one.
#[derive(Default)]
pub struct CheckedFeature {
    pub findings: Vec<Finding>,
    /// Whether the file has one of the vocabulary's prefixed tags.
    pub adopts_vocabulary: bool,
    pub vocabulary_findings: Vec<Finding>,
    /// The findings about scenarios with `@wip`, as they stand if that is the team's own tag.
    pub draft_findings: Vec<Finding>,
    /// The text of each step that matches nothing, by what its finding says.
    pub steps_to_suggest_for: HashMap<String, String>,
    pub scenarios: usize,
    /// The fate of the scenario that is surest to run, leaving out those with `@wip`.
    pub best_fate: Option<Fate>,
    pub best_fate_of_drafts: Option<Fate>,
    pub steps: usize,
    /// The ids of the definitions that some step binds to.
    pub used_definitions: Vec<usize>,
    /// The calls that are sure to be made, without repeats.
    pub calls: Vec<Call>,
    /// Whether the file must be searched for `gatewright: ignore` comments.
    pub may_hold_suppression: bool,
}

/// A step's call of the one definition that it binds to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Call {
    pub definition: usize,
    pub has_attachment: bool,
}

impl CheckedFeature {
    pub fn settle(&mut self, vocabulary_holds: bool) {
        let drafts = self.draft_findings.drain(..);
        if vocabulary_holds {
            self.findings.append(&mut self.vocabulary_findings);
            self.findings
                .extend(drafts.map(|finding| finding.with_severity(Severity::Info)));
        } else {
            self.findings.extend(drafts);
            self.best_fate = self
                .best_fate
                .into_iter()
                .chain(self.best_fate_of_drafts)
                .min();
        }
        gw_findings::sort(&mut self.findings);
    }

    pub(super) fn note_fate(&mut self, fate: Fate, is_draft: bool) {
        let best = if is_draft {
            &mut self.best_fate_of_drafts
        } else {
            &mut self.best_fate
        };
        *best = Some(best.map_or(fate, |best| best.min(fate)));
    }
}
