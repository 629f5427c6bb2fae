//! Which tests run each scenario, and which definitions each of them sees.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gw_findings::{Finding, Severity};

use super::binding::{Binding, Scenarios};
use crate::definitions::Definition;
use crate::gherkin::{Document, Scenario};
use crate::problem::Problem;
use crate::runner::Runner;
use crate::{files, rules};

/// Some files of steps, by the path that their definitions show.
pub(super) type StepFiles = Arc<HashSet<String>>;

/// One call of `scenarios` or `scenario`.
pub struct Test {
    pub(super) module: String,
    pub(super) binding: Binding,
    /// The files that it sees steps in, or `None` if that may be any.
    pub(super) sees: Option<Vec<StepFiles>>,
    /// Names a library outside the checkout that may define any step for it.
    pub unseen_steps: Option<String>,
    /// Whether pytest finds it when its command names no path.
    pub(super) is_collected: bool,
}

impl Test {
    pub fn module(&self) -> &str {
        &self.module
    }

    pub fn may_be_skipped(&self) -> bool {
        self.binding.may_be_skipped
            || !self.is_collected
            || self.binding.scenarios == Scenarios::Unknown
    }

    pub fn sees(&self, definition: &Definition) -> bool {
        match &self.sees {
            Some(groups) if definition.runner == Runner::PytestBdd => {
                groups.iter().any(|files| files.contains(&definition.file))
            }
            _ => true,
        }
    }
}

#[derive(Default)]
pub struct Tests {
    /// The tests that bind each feature file or folder, by its real path.
    pub(super) by_path: HashMap<PathBuf, Vec<Test>>,
    /// The place of a call whose path is computed, so that it may bind any feature.
    pub(super) unknown: Option<String>,
}

/// The tests that bind one feature file.
pub struct TestsOfFeature<'t> {
    for_all: Vec<&'t Test>,
    by_name: HashMap<&'t str, Vec<&'t Test>>,
    unknown: Option<&'t str>,
}

impl Tests {
    pub fn of_feature(&self, feature: &Path) -> TestsOfFeature<'_> {
        let mut found = TestsOfFeature {
            for_all: Vec::new(),
            by_name: HashMap::new(),
            unknown: self.unknown.as_deref(),
        };
        // Each folder is resolved by itself, because the file may be a link to another folder.
        for place in files::absolute(feature).ancestors() {
            let tests = gw_files::paths::real(place)
                .ok()
                .and_then(|place| self.by_path.get(&place));
            for test in tests.into_iter().flatten() {
                match &test.binding.scenarios {
                    Scenarios::Named(name) => found.by_name.entry(name).or_default().push(test),
                    Scenarios::All | Scenarios::Unknown => found.for_all.push(test),
                }
            }
        }
        found
    }
}

impl<'t> TestsOfFeature<'t> {
    pub fn of_scenario(&self, scenario: &Scenario<'_>) -> Vec<&'t Test> {
        let mut tests = self
            .by_name
            .get(scenario.block.name)
            .cloned()
            .unwrap_or_default();
        // `scenarios` leaves out what its module has bound already.
        let named_in: Vec<&str> = tests.iter().map(|test| test.module()).collect();
        tests.extend(
            self.for_all
                .iter()
                .filter(|test| !named_in.contains(&test.module())),
        );
        tests
    }

    /// Whether a call that could not be read may bind the feature.
    pub fn may_be_more(&self) -> bool {
        self.unknown.is_some()
    }

    /// Finds each `@scenario` that names no scenario of the document.
    pub fn missing_names(&self, file: &str, document: &Document<'_>) -> Vec<Finding> {
        let scenarios = document
            .blocks
            .iter()
            .filter(|block| block.heading.is_scenario());
        let names: HashSet<&str> = scenarios.map(|block| block.name).collect();
        let mut findings = Vec::new();
        for (name, tests) in self
            .by_name
            .iter()
            .filter(|(name, _)| !names.contains(*name))
        {
            for test in tests {
                let problem = format!(
                    "{file} has no scenario `{name:.200}`, so pytest cannot collect this module"
                );
                findings.push(broken(
                    &test.module,
                    &test.binding,
                    problem,
                    "correct the name",
                ));
            }
        }
        findings
    }

    /// Says why the scenario never runs, if it does not. A feature that nothing binds at all is
    /// reported at `feature_line`.
    pub fn why_unbound(&self, scenario: &Scenario<'_>, feature_line: usize) -> Option<Problem> {
        let tests = self.of_scenario(scenario);
        let problem = match tests.first() {
            _ if tests.iter().any(|test| test.is_collected) => return None,
            Some(test) => {
                let text = format!(
                    "only {} binds this, and pytest does not collect that test by default",
                    test.module
                );
                let fix = "check its name and pytest's settings, unless the command names it";
                return Some(
                    Problem::new(rules::UNBOUND_SCENARIO, feature_line, text, fix).unproved(),
                );
            }
            None if self.by_name.is_empty() => {
                let text =
                    "no `scenarios()` or `@scenario` binds this feature, so pytest never runs it";
                Problem::new(
                    rules::UNBOUND_SCENARIO,
                    feature_line,
                    text,
                    "bind it in a test module",
                )
            }
            None => {
                let text = "no `@scenario` names this scenario, so pytest never runs it";
                Problem::new(
                    rules::UNBOUND_SCENARIO,
                    scenario.block.line,
                    text,
                    "add one, or use `scenarios()`",
                )
            }
        };
        // The call that could not be read has a warning of its own.
        self.unknown.is_none().then_some(problem)
    }
}

/// A call that is nested may never be made, so its fault is not proved.
pub(super) fn broken(module: &str, binding: &Binding, problem: String, fix: &str) -> Finding {
    let finding = Finding::new(rules::BROKEN_BINDING, module, binding.line, problem).with_fix(fix);
    if binding.is_nested {
        finding.with_severity(Severity::Warning)
    } else {
        finding
    }
}
