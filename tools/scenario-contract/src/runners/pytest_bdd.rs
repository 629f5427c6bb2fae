//! pytest-bdd, as of 9. It reads Gherkin with Cucumber's parser, and then applies rules of its own.

mod bindings;
mod loading;
mod settings;
mod test_module;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use gw_findings::{Finding, Severity};

use super::profile::{Places, Rules};
use crate::definitions::Index;
use crate::gherkin::{Dialect, Document, RunsOnce};
use crate::problem::Problem;
use crate::rules;

pub(super) static RULES: Rules = Rules {
    name: "pytest-bdd",
    dialect: Dialect {
        fills_backgrounds: true,
        fills_values: false,
        outline_runs_once: RunsOnce::WithoutRows,
        ..Dialect::CUCUMBER
    },
    byte_order_mark: Some(Severity::Error),
    // It picks one and goes on.
    several_matches: Some(Severity::Warning),
    prefers_own_keyword: false,
    find,
    load: loading::load,
    check_document,
    check_definition,
};

/// The suite is the top folders that hold its tests, with every feature that these bind.
fn find(_: &[PathBuf]) -> Option<Places> {
    let top_folder = |path: &Path| match path.components().count() {
        1 if path.is_file() => PathBuf::from("."),
        _ => path.components().take(1).collect(),
    };
    let (tests, bound) = loading::tests_and_their_features();
    let mut steps: Vec<PathBuf> = tests.iter().map(|test| top_folder(test)).collect();
    steps.dedup();
    let mut features = steps.clone();
    features.extend(
        bound
            .iter()
            .filter(|path| path.is_relative())
            .map(|path| top_folder(path)),
    );
    features.sort();
    features.dedup();
    (!steps.is_empty()).then_some(Places::found(features, steps))
}

fn check_document(document: &Document<'_>, _: &str) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut lines_by_name = HashMap::new();
    for block in &document.blocks {
        if let Some(first) = block.steps.first().filter(|step| step.kind.is_none()) {
            problems.push(Problem::new(
                rules::PARSE_ERROR,
                first.line,
                "pytest-bdd refuses And, But or `*` as a first step",
                "start it with Given, When or Then",
            ));
        }
        if block.heading.is_scenario()
            && let Some(earlier) = lines_by_name.insert(block.name, block.line)
        {
            problems.push(Problem::new(
                rules::DUPLICATE_SCENARIO,
                earlier,
                format!(
                    "pytest-bdd never runs this, as the scenario on line {} has the same name",
                    block.line
                ),
                "rename one of them",
            ));
        }
    }
    problems
}

/// Each parser has its own types, so one that another definition is given does not count.
fn check_definition(index: &Index, id: usize) -> Option<Finding> {
    let definition = Some(&index.definitions[id]).filter(|it| it.lacks_types)?;
    let problem = "the pattern has a type that its parser is not given";
    let finding = Finding::new(
        rules::UNSUPPORTED_EXPRESSION,
        &definition.file,
        definition.line,
        problem,
    );
    Some(finding.with_fix("pass the type in `extra_types`"))
}
