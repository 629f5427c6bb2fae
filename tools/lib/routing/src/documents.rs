//! Which paths a workflow's filters count as documents.

use anyhow::Result;

use crate::filters::{ChangeType, Quantifier};
use crate::matcher::Matcher;
use crate::steps::Routing;

/// The groups whose files are documents.
pub const DOC_GROUPS: [&str; 2] = ["docs", "corpus"];

impl Routing {
    /// Returns a function that tells whether a path is in one of the [`DOC_GROUPS`]. Returns `None`
    /// if no step has such a group.
    pub fn doc_matcher(&self) -> Result<Option<impl Fn(&str) -> bool + Sync + use<>>> {
        let mut matchers = Vec::new();
        for step in &self.steps {
            let mut filters = step.filters.clone();
            filters
                .groups
                .retain(|group| DOC_GROUPS.contains(&group.name.as_str()));
            if filters.groups.is_empty() {
                continue;
            }
            // Under `some`, a negated pattern adds nearly every file to its group. That must not
            // make source code a document, so here it excludes, as its author meant.
            if filters.quantifier == Quantifier::Some {
                filters.quantifier = Quantifier::SomeWithExcludes;
            }
            matchers.push(Matcher::new(&filters)?);
        }
        if matchers.is_empty() {
            return Ok(None);
        }
        Ok(Some(move |path: &str| is_in_any_group(&matchers, path)))
    }
}

/// A match that fails counts as no match, since it is safe not to take a file for a document.
fn is_in_any_group(matchers: &[Matcher], path: &str) -> bool {
    matchers.iter().any(|matcher| {
        let groups = matcher.groups_of(path, ChangeType::Unknown);
        groups.is_ok_and(|groups| !groups.is_empty())
    })
}
