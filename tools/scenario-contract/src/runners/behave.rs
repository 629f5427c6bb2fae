//! behave, as of 1.3. It has a Gherkin parser of its own.

mod grammar;
mod load_order;
mod loading;
mod settings;
mod step_module;

use std::path::{Path, PathBuf};

use gw_findings::{Finding, Severity};
use settings::Settings;

use super::profile::{Places, Rules};
use crate::definitions::{Anchoring, Definition, Index, Presence, Syntax};
use crate::runner::Runner;
use crate::{files, rules};

pub(super) static RULES: Rules = Rules {
    name: "behave",
    dialect: grammar::DIALECT,
    byte_order_mark: Some(Severity::Error),
    // The first match wins, and suites rely on that.
    several_matches: None,
    prefers_own_keyword: true,
    find,
    load: loading::load,
    check_document: grammar::problems,
    check_definition,
};

/// The suite is in the config's `paths`, or else in the topmost folder that has steps of behave's.
fn find(feature_files: &[PathBuf]) -> Option<Places> {
    let settings = Settings::around(Path::new("."));
    let steps_above = |path: &Path| {
        let folders = path
            .ancestors()
            .map(|folder| folder.join(&settings.steps_folder));
        folders.into_iter().find(|steps| holds_steps(steps))
    };
    if let Some(first) = settings.paths.first() {
        let steps = vec![steps_above(first)?];
        return Some(Places::found(settings.paths, steps));
    }
    let mut folders: Vec<&Path> = feature_files
        .iter()
        .flat_map(|file| file.ancestors().skip(1))
        .collect();
    folders.sort_by_key(|folder| {
        (
            *folder != Path::new("features"),
            folder.components().count(),
            *folder,
        )
    });
    folders.dedup();
    let base = folders
        .into_iter()
        .find(|folder| holds_steps(&folder.join(&settings.steps_folder)))?;
    Some(Places::found(
        vec![Path::new(".").join(base)],
        vec![base.join(&settings.steps_folder)],
    ))
}

/// pytest-bdd's users also call their folder `steps`.
fn holds_steps(folder: &Path) -> bool {
    let modules = files::find(&[folder.to_owned()], files::is_python).unwrap_or_default();
    !modules.is_empty()
        && !modules
            .iter()
            .any(|module| files::mentions(module, "pytest_bdd"))
}

fn check_definition(index: &Index, id: usize) -> Option<Finding> {
    let definition = &index.definitions[id];
    let text = definition.text.as_ref()?;
    let finding =
        |rule, problem: String| Finding::new(rule, &definition.file, definition.line, problem);
    if adds_marks(definition) && (text.starts_with('^') || text.ends_with('$')) {
        let problem = "behave's `re` matcher refuses a pattern with `^` or `$` at an end";
        let finding = finding(rules::UNSUPPORTED_EXPRESSION, problem.into());
        return Some(finding.with_fix("remove them, or use the `re0` matcher"));
    }
    let earlier = shadowing(index, id, text)?;
    let problem = format!(
        "behave refuses to load this, as {} matches its text",
        earlier.place()
    );
    let finding = finding(rules::AMBIGUOUS_STEP, problem).with_fix("put the narrower first");
    if earlier.presence == Presence::Certain && definition.presence == Presence::Certain {
        Some(finding)
    } else {
        Some(finding.with_severity(Severity::Warning))
    }
}

/// Finds an earlier definition of the same keyword that has this one's pattern, or that matches
/// it as if it were a step.
fn shadowing<'i>(index: &'i Index, id: usize, text: &str) -> Option<&'i Definition> {
    let mut matching = index.matching(text).unwrap_or_default();
    // A definition with an unknown type may not really match.
    matching.retain(|&earlier| earlier < id && index.unknown_type(earlier).is_none());
    let matching = matching.iter().map(|&earlier| &index.definitions[earlier]);
    // behave compares with the pattern that has the marks added, so such twins are not equal to it.
    let twins = index.earlier_twins(id).filter(|twin| !adds_marks(twin));
    twins.chain(matching).find(|earlier| {
        earlier.runner == Runner::Behave
            && earlier.kind == index.definitions[id].kind
            && earlier.presence != Presence::Never
    })
}

fn adds_marks(definition: &Definition) -> bool {
    definition.syntax == Syntax::Regex(Anchoring::MarksAdded)
}
