//! behave runs `environment.py`, then each file directly in `steps` in the order of their names, and
//! whatever these import.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use gw_findings::Finding;

use super::load_order::Loader;
use super::settings::Settings;
use super::step_module::StepModule;
use crate::definitions::{self, Presence};
use crate::python::Modules;
use crate::runner::Runner;
use crate::runners::{Loaded, OldRelease, Places};
use crate::skips::Skips;
use crate::{files, rules};

/// Each has a hook before it and one after it.
const HOOKS_OF_EVERY_RUN: [&str; 4] = ["all", "feature", "scenario", "step"];

/// `named_files` are the Python files under the places for steps.
pub(super) fn load(places: &Places, named_files: &[PathBuf]) -> Loaded {
    let settings = Settings::around(
        places
            .steps
            .first()
            .map_or(Path::new("."), PathBuf::as_path),
    );
    let folders = folders_of_steps(places, named_files, &settings);
    let mut modules = Modules::<StepModule>::new(named_files);
    let named_count = modules.all.len();
    modules.import_roots = folders.iter().cloned().collect();

    let mut environments = Vec::new();
    let mut step_files = Vec::new();
    for (id, module) in modules.all.iter().enumerate() {
        let is_named = places
            .steps
            .iter()
            .any(|place| files::absolute(place) == module.path);
        let mut above = module
            .path
            .ancestors()
            .skip(1)
            .take(if settings.loads_subfolders {
                usize::MAX
            } else {
                1
            });
        let is_among_steps = module
            .path
            .parent()
            .is_some_and(|folder| folder.ends_with(&settings.steps_folder));
        if module.path.ends_with(&settings.environment_file) && !is_among_steps {
            environments.push(id);
        } else if is_named || above.any(|folder| folders.contains(folder)) {
            step_files.push(id);
        }
    }
    step_files.sort_by_key(|&id| (modules.all[id].path.parent(), &modules.all[id].path));
    let beside = folders
        .iter()
        .map(|folder| folder.with_file_name(&settings.environment_file));
    environments.extend(
        beside
            .filter(|file| file.is_file())
            .map(|file| modules.read(&file)),
    );
    let entry_files = [&environments[..], &step_files[..]].concat();
    for &id in &entry_files {
        modules.import_roots.extend(
            modules.all[id]
                .facts
                .import_roots
                .iter()
                .map(|root| files::absolute(root)),
        );
    }
    modules.follow(entry_files.clone());

    let mut loader = Loader::default();
    loader.run_all(&modules, &environments, Presence::Certain);
    loader.keep_matcher();
    loader.run_all(&modules, &step_files, Presence::Certain);
    // Only a step module is suspected, since the product that it imports has no use for steps.
    let is_ours = |id: usize| {
        id < named_count
            || environments.contains(&id)
            || modules.all[id].file.text.contains("behave")
    };
    let loaded: Vec<usize> = (0..modules.all.len())
        .filter(|&id| loader.has_run(id) && is_ours(id))
        .collect();
    if loaded.iter().any(|&id| modules.all[id].imports_at_run_time) {
        let named: Vec<usize> = (0..named_count).collect();
        modules.follow(named.clone());
        loader.run_all(&modules, &named, Presence::Possible);
    }

    let mut result = Loaded {
        glue: modules.glue(Runner::Behave, |_| true),
        ..Loaded::default()
    };
    let ids = modules.ids_by_file();
    result.glue.definitions.retain(|definition| {
        let id = ids[&definition.file];
        id < named_count || modules.all[id].file.text.contains("behave")
    });
    loader.settle(&mut result.glue.definitions, |definition| {
        ids[&definition.file]
    });
    if let Some(path) = settings
        .missing_path
        .as_ref()
        .filter(|_| !places.are_steps_named)
    {
        let finding = Finding::new(
            rules::NO_FEATURES,
            path,
            1,
            "behave's `paths` names this, and it does not exist",
        );
        result
            .findings
            .push(finding.with_fix("correct `paths` in its config"));
    }
    result.setup.old_release = OldRelease::of_behave();
    result.setup.language = settings.language;
    for expression in &settings.tags {
        result.setup.skips.select(expression);
    }
    if settings.selects_by_name {
        result.setup.skips.may_skip_any();
    }
    for &id in &entry_files {
        let module = &mut modules.all[id];
        if let Some(line) = module.facts.relative_import {
            let problem = "behave runs this file outside any package, so a relative import fails";
            let finding = Finding::new(
                rules::STEP_FILE_UNREADABLE,
                &module.file.path,
                line,
                problem,
            );
            result
                .findings
                .push(finding.with_fix("import the module by its full name"));
        }
    }
    let mut missing = modules.missing(loaded.iter().copied(), &step_files);
    // behave calls these hooks in every run, although no step does.
    let is_in_a_hook = |(lines, finding): &mut (RangeInclusive<usize>, Finding)| {
        let mut files = environments.iter().map(|&id| &modules.all[id].file);
        let header = files
            .find(|file| file.path == finding.file)
            .and_then(|file| file.text.lines().nth(lines.start() - 1));
        header.is_some_and(|header| {
            HOOKS_OF_EVERY_RUN
                .iter()
                .any(|hook| header.contains(&format!("_{hook}(")))
                && (header.starts_with("def before_") || header.starts_with("def after_"))
        })
    };
    let in_hooks = missing.in_functions.extract_if(.., is_in_a_hook);
    missing.on_load.extend(in_hooks.map(|(_, finding)| finding));
    result.add_missing(missing);
    // A function in a file of steps is no hook, whatever its name.
    for &id in &step_files {
        modules.all[id].facts.skips = Skips::default();
    }
    for id in loaded {
        let module = &mut modules.all[id];
        result.glue.unreadable.extend(module.unreadable());
        result.setup.unseen_steps = result.setup.unseen_steps.or(module.unseen_steps());
        let facts = std::mem::take(&mut module.facts);
        if facts.loads_other_folders {
            result.setup.unseen_steps = Some(format!("a folder that {} loads", module.file.path));
        }
        result.setup.hooks_fill_examples |= facts.fills_examples;
        result.setup.skips.absorb(facts.skips);
        result.setup.nested_steps.extend(facts.nested_steps);
        if facts.registers_unknown_types || result.setup.unseen_steps.is_some() {
            definitions::assume_unknown_types(&mut result.glue);
        }
    }
    result.files = modules.all.into_iter().map(|module| module.file).collect();
    result
}

/// A place is a folder of steps itself, unless it holds one of the usual name.
fn folders_of_steps(
    places: &Places,
    named_files: &[PathBuf],
    settings: &Settings,
) -> BTreeSet<PathBuf> {
    let mut folders = BTreeSet::new();
    for place in places.steps.iter().filter(|place| place.is_dir()) {
        let place = files::absolute(place);
        let mut inner = BTreeSet::new();
        for file in named_files.iter().map(|file| files::absolute(file)) {
            let within = file
                .ancestors()
                .take_while(|folder| folder.starts_with(&place));
            inner.extend(
                within
                    .filter(|folder| folder.ends_with(&settings.steps_folder))
                    .last()
                    .map(PathBuf::from),
            );
        }
        if inner.is_empty() {
            inner.insert(place);
        }
        folders.extend(inner);
    }
    folders
}
