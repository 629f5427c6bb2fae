//! Settles where a suite's files are, from the flags or else from the runners' own layouts.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use gw_cli::output::{self, count};

use crate::files;
use crate::runner::Runner;
use crate::runners::Places;

/// Fills in what `given` lacks. It also returns the runner whose layout served, if one was needed.
pub(super) fn complete(given: Places, runner: Option<Runner>) -> Result<(Places, Option<Runner>)> {
    if !given.features.is_empty() && !given.steps.is_empty() {
        return Ok((given, runner));
    }
    let feature_files = if given.features.is_empty() {
        files::search(Path::new("."), files::is_feature)
    } else {
        files::find_features(&given.features)?
    };
    let mut candidates = Runner::ALL
        .into_iter()
        .filter(|each| runner.is_none_or(|chosen| chosen == *each));
    let found = candidates.find_map(|each| Some(((each.rules().find)(&feature_files)?, each)));
    let Some((mut places, runner)) = found else {
        bail!(
            "found no suite where a runner keeps one; name its folders with --features DIR and --steps DIR"
        );
    };
    if !given.steps.is_empty() {
        places.steps = given.steps;
        places.are_steps_named = true;
    }
    if given.features.is_empty() {
        warn_of_other_features(&feature_files, &places, runner);
    } else {
        places.features = given.features;
    }
    Ok((places, Some(runner)))
}

/// A project can hold several suites, and a pass must not seem to cover them all.
fn warn_of_other_features(feature_files: &[PathBuf], places: &Places, runner: Runner) {
    let checked: Vec<PathBuf> = places
        .features
        .iter()
        .map(|place| files::absolute(place))
        .collect();
    let is_checked = |file: &PathBuf| {
        checked
            .iter()
            .any(|place| files::absolute(file).starts_with(place))
    };
    let others: Vec<&PathBuf> = feature_files
        .iter()
        .filter(|file| !is_checked(file))
        .collect();
    if let Some(first) = others.first() {
        output::warning(&format!(
            "the suite of {} leaves out {}, such as {}; check another suite with --features and --steps",
            runner.rules().name,
            count(others.len(), "feature file"),
            first.display()
        ));
    }
}
