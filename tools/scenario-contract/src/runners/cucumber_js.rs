//! cucumber-js, for JavaScript and TypeScript.

use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use gw_findings::Severity;
use regex::Regex;

use super::profile::{Places, Rules, existing};
use crate::gherkin::Dialect;
use crate::runner::Runner;
use crate::{definitions, files};

pub(super) static RULES: Rules = Rules {
    name: "cucumber-js",
    dialect: Dialect::CUCUMBER,
    byte_order_mark: None,
    several_matches: Some(Severity::Error),
    prefers_own_keyword: false,
    find,
    load: None,
    check_document: |_, _| Vec::new(),
    check_definition: |_, _| None,
};

const CONFIG_FILES: [&str; 6] = [
    "cucumber.json",
    "cucumber.yaml",
    "cucumber.yml",
    "cucumber.js",
    "cucumber.cjs",
    "cucumber.mjs",
];

/// Most configs are programs, so whatever looks like a path with a folder is taken from them.
static PATH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[\w.-]+/[\w./*{},@-]*").expect("the pattern is valid"));

/// The features are in `features` and the steps beside them, unless the config names other globs.
fn find(_: &[PathBuf]) -> Option<Places> {
    let config = CONFIG_FILES
        .iter()
        .find_map(|name| files::read(Path::new(name)).ok());
    let mut places = Places::default();
    for glob in PATH.find_iter(config.as_deref().unwrap_or_default()) {
        let glob = glob.as_str();
        let is_plain =
            |part: &Component<'_>| !part.as_os_str().to_string_lossy().contains(['*', '{']);
        let start: PathBuf = Path::new(glob).components().take_while(is_plain).collect();
        if !start.exists() {
            continue;
        }
        if glob.contains(".feature") {
            places.features.push(start);
        } else if glob.trim_end_matches('}').ends_with("js")
            || glob.trim_end_matches('}').ends_with("ts")
        {
            places.steps.push(start);
        }
    }
    if places.features.is_empty() {
        places.features = existing(&["features"]);
    }
    if places.steps.is_empty() {
        places.steps = places.features.clone();
    }
    let is_script = |path: &Path| definitions::is_step_file(path, Some(Runner::CucumberJs));
    let scripts = files::find(&places.steps, is_script).ok()?;
    (!places.features.is_empty() && !scripts.is_empty()).then_some(places)
}
