//! cucumber-js loads the scripts that its globs match, and whatever these import.

use std::path::{Path, PathBuf};

use globset::GlobSet;
use gw_findings::Finding;
use gw_javascript::Error;

use super::faults::Suite;
use super::packages::Packages;
use super::scripts::Scripts;
use super::settings::{self, Settings};
use crate::runners::{Loaded, Places};
use crate::{files, rules};

pub(super) fn load(places: &Places, named_files: &[PathBuf]) -> Loaded {
    let settings = Settings::read();
    let globs = settings.loaded().filter(|_| !places.are_steps_named);
    let named: Vec<PathBuf> = named_files
        .iter()
        .map(|file| files::absolute(file))
        .collect();
    let entries = named
        .iter()
        .filter(|file| globs.as_ref().is_none_or(|it| it.is_match(file)));
    let scripts = Scripts::with_all_imports(entries.cloned().collect());

    let mut paths = named_files.to_vec();
    let imported = scripts
        .all
        .keys()
        .filter(|path| !named.contains(path) && files::mentions(path, "cucumber"));
    paths.extend(imported.map(|path| PathBuf::from(files::shown(path))));
    let mut loaded = Loaded::of_files(&paths);
    loaded.keep_only(|file| scripts.all.contains_key(&files::absolute(Path::new(file))));

    keep_profiles_apart(&mut loaded, &settings.profiles());

    let suite = Suite {
        places,
        scripts: &scripts,
        packages: Packages::read(scripts.all.keys()),
    };
    loaded.findings.extend(suite.faults(&named));
    loaded.findings.extend(config_that_does_not_parse());
    loaded
}

/// What only one profile loads cannot clash with what only another does.
fn keep_profiles_apart(loaded: &mut Loaded, profiles: &[GlobSet]) {
    let loaders = |file: &str| -> Vec<bool> {
        let path = files::absolute(Path::new(file));
        profiles
            .iter()
            .map(|profile| profile.is_match(&path))
            .collect()
    };
    for definition in &mut loaded.glue.definitions {
        definition.scope = format!("{:?}", loaders(&definition.file));
    }
    loaded
        .glue
        .type_places
        .retain(|place| loaders(&place.file).first() != Some(&false));
}

fn config_that_does_not_parse() -> Option<Finding> {
    let file = settings::config_file()?;
    let Err(Error::Syntax { line, message }) =
        gw_javascript::read(&files::read(&file).ok()?, file.extension()?.to_str()?)
    else {
        return None;
    };
    let problem = format!("it does not parse: {message}");
    Some(Finding::new(
        rules::STEP_FILE_UNREADABLE,
        &file.display().to_string(),
        line,
        problem,
    ))
}
