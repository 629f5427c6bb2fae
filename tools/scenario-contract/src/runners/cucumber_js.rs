//! cucumber-js, for JavaScript and TypeScript.

mod aliases;
mod endings;
mod faults;
mod loading;
mod packages;
mod scripts;
mod settings;

use std::path::{Path, PathBuf};

use gw_findings::Severity;

use super::profile::{Places, Rules, existing};
use crate::gherkin::Dialect;
use crate::runner::Runner;
use crate::{definitions, files};
use settings::Settings;

pub(super) static RULES: Rules = Rules {
    name: "cucumber-js",
    dialect: Dialect::CUCUMBER,
    byte_order_mark: None,
    several_matches: Some(Severity::Error),
    prefers_own_keyword: false,
    find,
    load: loading::load,
    check_document: |_, _| Vec::new(),
    check_definition: |_, _| None,
};

/// The features are in `features` and the steps beside them, unless the settings name other globs.
fn find(_: &[PathBuf]) -> Option<Places> {
    let settings = Settings::read();
    let mut places = Places::found(
        settings::starts_of(&settings.features),
        settings::starts_of(&settings.scripts),
    );
    if places.features.is_empty() {
        places.features = existing(&["features"]);
    }
    // Steps that the globs leave out are read too, to explain why they are not found.
    places
        .steps
        .extend(places.features.iter().filter(|it| it.is_dir()).cloned());
    let is_script = |path: &Path| definitions::is_step_file(path, Some(Runner::CucumberJs));
    let scripts = files::find(&places.steps, is_script).ok()?;
    (!places.features.is_empty() && scripts.iter().any(|it| is_script(it))).then_some(places)
}
