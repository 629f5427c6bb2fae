//! Cucumber-JVM, for Java and Kotlin.

use std::path::PathBuf;

use gw_findings::{Finding, Severity};

use super::profile::{Places, Rules, existing};
use crate::definitions::Index;
use crate::gherkin::Dialect;
use crate::rules;
use crate::runner::Runner;

pub(super) static RULES: Rules = Rules {
    name: "Cucumber-JVM",
    dialect: Dialect::CUCUMBER,
    byte_order_mark: None,
    several_matches: Some(Severity::Error),
    prefers_own_keyword: false,
    find,
    load: None,
    check_document: |_, _| Vec::new(),
    check_definition,
};

/// Maven and Gradle share this layout.
fn find(_: &[PathBuf]) -> Option<Places> {
    let places = Places {
        features: existing(&["src/test/resources"]),
        steps: existing(&["src/test/java", "src/test/kotlin"]),
    };
    (!places.features.is_empty() && !places.steps.is_empty()).then_some(places)
}

/// The whole glue is checked before each scenario, so a duplicate fails them all, used or not.
fn check_definition(index: &Index, id: usize) -> Option<Finding> {
    let definition = &index.definitions[id];
    let twin = index
        .earlier_twins(id)
        .find(|twin| twin.runner == Runner::CucumberJvm)?;
    let problem = format!(
        "Cucumber-JVM runs no scenario, as {} has the same pattern",
        twin.place()
    );
    let finding = Finding::new(
        rules::AMBIGUOUS_STEP,
        &definition.file,
        definition.line,
        problem,
    );
    Some(finding.with_fix("remove one of them"))
}
