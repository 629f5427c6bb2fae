//! Cucumber-JVM, for Java and Kotlin.

mod glue;

use std::path::PathBuf;

use gw_findings::{Finding, Severity};

use super::profile::{Places, Rules, existing};
use crate::definitions::{Index, Presence};
use crate::gherkin::Dialect;
use crate::rules;
use crate::runner::Runner;

pub(super) static RULES: Rules = Rules {
    name: "Cucumber-JVM",
    dialect: Dialect {
        reads_encoding: true,
        ..Dialect::CUCUMBER
    },
    byte_order_mark: None,
    several_matches: Some(Severity::Error),
    prefers_own_keyword: false,
    find,
    load: glue::load,
    check_document: |_, _| Vec::new(),
    check_definition,
};

/// Maven and Gradle share this layout.
fn find(_: &[PathBuf]) -> Option<Places> {
    let features = existing(&["src/test/resources"]);
    let steps = existing(&[
        "src/test/java",
        "src/test/kotlin",
        "src/main/java",
        "src/main/kotlin",
    ]);
    (!features.is_empty() && !steps.is_empty()).then(|| Places::found(features, steps))
}

/// The whole glue is checked before each scenario, so a duplicate fails them all, used or not.
fn check_definition(index: &Index, id: usize) -> Option<Finding> {
    let definition = &index.definitions[id];
    let twin = index.earlier_twins(id).find(|twin| {
        twin.runner == Runner::CucumberJvm
            && twin.scope == definition.scope
            && twin.presence != Presence::Never
    })?;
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
