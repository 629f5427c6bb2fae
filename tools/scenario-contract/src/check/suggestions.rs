//! Suggests the nearest definition for a step that has none.

use super::checked::CheckedFeature;
use crate::definitions::Index;

/// A suggestion compares a step with every definition, so a suite gets only this many.
const MAX_SUGGESTIONS: usize = 100;

/// Gives its fix to each finding that has none yet.
pub fn suggest(features: &mut [CheckedFeature], index: &Index) {
    let mut suggestions_left = MAX_SUGGESTIONS;
    for feature in features {
        for finding in &mut feature.findings {
            let Some(step) = feature
                .steps_to_suggest_for
                .get(&finding.problem)
                .filter(|_| finding.fix.is_none())
            else {
                continue;
            };
            let nearest = if suggestions_left > 0 {
                index.nearest(step)
            } else {
                None
            };
            suggestions_left = suggestions_left.saturating_sub(1);
            finding.fix = Some(match nearest {
                Some(nearest) => format!(
                    "write one, or use the nearest: `{}` at {}",
                    nearest.text.as_deref().unwrap_or_default(),
                    nearest.place()
                ),
                None => "write one".into(),
            });
        }
    }
}
