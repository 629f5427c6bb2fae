//! Steps are fixtures. So a test sees those of its own module, of each `conftest.py` above it and
//! of the plugins, and what any of these import with `*`.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gw_findings::{Finding, Severity};

use super::settings::AllSettings;
use super::test_module::TestModule;
use crate::python::{Import, Modules};
use crate::runner::Runner;
use crate::runners::binding::Binding;
use crate::runners::tests_of_features::{StepFiles, Test, Tests, broken};
use crate::runners::{Loaded, OldRelease, Places};
use crate::{files, rules};

/// The project's test modules that bind a feature, and the paths that they bind.
pub(super) fn tests_and_their_features() -> (Vec<PathBuf>, Vec<PathBuf>) {
    let mut loader = Loader::new(&[]);
    let (mut tests, mut features) = (Vec::new(), Vec::new());
    for id in loader.tests_in_the_project(Path::new(".")) {
        tests.push(loader.modules.all[id].file.path.clone().into());
        for binding in loader.modules.all[id].facts.bindings.clone() {
            let path = loader.bound_path(id, &binding).filter(|path| path.exists());
            features.extend(path.map(|path| PathBuf::from(files::shown(&path))));
        }
    }
    (tests, features)
}

/// `named_files` are the Python files under the places for steps.
pub(super) fn load(places: &Places, named_files: &[PathBuf]) -> Loaded {
    let mut loader = Loader::new(named_files);
    let binders = loader.binders(places);
    let mut conftests = HashMap::new();
    for &id in &binders {
        conftests.insert(id, loader.conftests_above(id));
    }
    let mut roots: BTreeSet<usize> = conftests
        .values()
        .flatten()
        .chain(&binders)
        .copied()
        .collect();
    for &id in &roots {
        let import_roots = loader
            .settings
            .of(&loader.modules.all[id].path)
            .import_roots
            .clone();
        loader.modules.import_roots.extend(import_roots);
    }
    loader.modules.import_roots.sort();
    loader.modules.import_roots.dedup();
    let plugins = loader.plugins(&roots);
    roots.extend(&plugins.ids);
    loader.modules.follow(roots.iter().copied().collect());

    let mut result = Loaded::default();
    result.setup.old_release = OldRelease::of_pytest_bdd();
    let in_use = loader.with_star_imports(roots.iter().copied());
    let is_open = in_use
        .iter()
        .copied()
        .chain(0..loader.named_count)
        .any(|id| {
            let module = &loader.modules.all[id];
            module.facts.moves_steps || module.facts.computes_plugins && in_use.contains(&id)
        });
    let imported: HashSet<usize> = loader
        .modules
        .all
        .iter()
        .flat_map(|module| &module.links)
        .flat_map(|link| link.targets.last().copied())
        .collect();

    let mut tests = Tests::default();
    let of_plugins = loader.view(plugins.ids.iter().copied());
    let mut of_conftest = HashMap::new();
    for &id in &binders {
        let mut views = vec![loader.view([id]), of_plugins.clone()];
        for &conftest in &conftests[&id] {
            views.push(
                of_conftest
                    .entry(conftest)
                    .or_insert_with(|| loader.view([conftest]))
                    .clone(),
            );
        }
        // The tests of a module that another imports run in that other one.
        let sees_anything = is_open || imported.contains(&id);
        let unseen_steps = views
            .iter()
            .find_map(|view| view.unseen_steps.clone())
            .or(plugins.unseen.clone());
        let path = loader.modules.all[id].path.clone();
        let is_collected = imported.contains(&id) || loader.settings.of(&path).collects(&path);
        for binding in loader.modules.all[id].facts.bindings.clone() {
            let bound = loader.bound_path(id, &binding);
            let test = Test {
                module: loader.modules.all[id].file.path.clone(),
                sees: (!sees_anything)
                    .then(|| views.iter().map(|view| view.files.clone()).collect()),
                unseen_steps: unseen_steps.clone(),
                is_collected: (is_collected || binding.is_nested) && !binding.has_odd_name,
                binding,
            };
            result.findings.extend(add(&mut tests, test, bound));
        }
        if loader.settings.of(&path).selects_by_name {
            result.setup.skips.may_skip_any();
        }
        if let Some(expression) = loader.settings.of(&path).marks.take() {
            result.setup.skips.select(&expression);
        }
    }
    if binders.is_empty() {
        let folder = places
            .steps
            .first()
            .map(|place| place.display().to_string())
            .unwrap_or_default();
        let problem = "no `scenarios()` or `@scenario` was found, so every step is taken to be in sight of every feature";
        let finding = Finding::new(rules::UNBOUND_SCENARIO, &folder, 1, problem);
        result.findings.push(
            finding
                .with_fix("add the folder of the tests to --steps")
                .with_severity(Severity::Warning),
        );
    } else {
        result.setup.tests = Some(tests);
    }
    loader.finish(&in_use, result)
}

/// Adds the test under the path that it binds, or else returns what is wrong with that path.
fn add(tests: &mut Tests, test: Test, bound: Option<PathBuf>) -> Option<Finding> {
    if let Some(why) = test.binding.why_lost {
        let problem = format!("this call makes no test, as {why}");
        let finding = Finding::new(
            rules::BROKEN_BINDING,
            &test.module,
            test.binding.line,
            problem,
        );
        return Some(finding.with_fix("call `scenarios` at the top level, or put `@scenario` on a test with a name of its own"));
    }
    let Some(bound) = bound else {
        tests.unknown = Some(format!("{}:{}", test.module, test.binding.line));
        let problem =
            "the feature that this binds is computed, so one that nothing binds would go unnoticed";
        let finding = broken(
            &test.module,
            &test.binding,
            problem.into(),
            "write its path as a literal",
        );
        return Some(finding.with_severity(Severity::Warning));
    };
    match gw_files::paths::real(&bound) {
        Ok(real) => {
            tests.by_path.entry(real).or_default().push(test);
            None
        }
        Err(_) => {
            let problem = format!(
                "{} does not exist, so pytest cannot collect this module",
                files::shown(&bound)
            );
            Some(broken(
                &test.module,
                &test.binding,
                problem,
                "correct the path",
            ))
        }
    }
}

struct Loader {
    modules: Modules<TestModule>,
    /// The modules that the user named come first, and there are this many.
    named_count: usize,
    settings: AllSettings,
}

/// The steps that some modules have, their own and those that they import.
#[derive(Clone)]
struct View {
    files: StepFiles,
    unseen_steps: Option<String>,
}

#[derive(Default)]
struct Plugins {
    ids: BTreeSet<usize>,
    /// Names a plugin that is not in the checkout, and may define steps.
    unseen: Option<String>,
}

impl Loader {
    fn new(named_files: &[PathBuf]) -> Self {
        let modules = Modules::new(named_files);
        Self {
            named_count: modules.all.len(),
            modules,
            settings: AllSettings::default(),
        }
    }

    /// The modules that the user named and that bind anything, and all others that may bind one of
    /// the suite's features.
    fn binders(&mut self, places: &Places) -> BTreeSet<usize> {
        let binds = |id: &usize| !self.modules.all[*id].facts.bindings.is_empty();
        let mut binders: BTreeSet<usize> = (0..self.named_count).filter(binds).collect();
        let features: Vec<PathBuf> = places
            .features
            .iter()
            .map(|place| files::absolute(place))
            .collect();
        for id in self.tests_in_the_project(&files::project_root()) {
            for binding in self.modules.all[id].facts.bindings.clone() {
                let overlaps = |path: PathBuf| {
                    features
                        .iter()
                        .any(|place| place.starts_with(&path) || path.starts_with(place))
                };
                if self.bound_path(id, &binding).is_none_or(overlaps) {
                    binders.insert(id);
                }
            }
        }
        binders
    }

    /// The modules under `root` that pytest collects and that bind anything.
    fn tests_in_the_project(&mut self, root: &Path) -> Vec<usize> {
        let mut ids = Vec::new();
        for file in files::search(root, files::is_python) {
            let path = files::absolute(&file);
            if self.settings.of(&path).is_test_module(&path) && files::mentions(&file, "scenario") {
                ids.push(self.modules.read(&path));
            }
        }
        // A module that does not parse shows no binding, and still keeps its features from running.
        ids.retain(|&id| {
            let module = &self.modules.all[id];
            !module.facts.bindings.is_empty()
                || (module.error.is_some() && module.file.text.contains("pytest_bdd"))
        });
        ids
    }

    fn bound_path(&mut self, id: usize, binding: &Binding) -> Option<PathBuf> {
        let module = &self.modules.all[id].path;
        let settings = self.settings.of(module);
        // The call's own folder is relative to where pytest is run, which is mostly its root.
        let own = binding.base.as_ref().map(|base| settings.root.join(base));
        let base = own
            .or(settings.features_base.clone())
            .or(module.parent().map(PathBuf::from))?;
        Some(files::absolute(&base.join(binding.path.as_ref()?)))
    }

    fn conftests_above(&mut self, id: usize) -> Vec<usize> {
        let folders = files::folders_up_to_the_root(&self.modules.all[id].path);
        let conftests = folders.iter().map(|folder| folder.join("conftest.py"));
        conftests
            .filter(|file| file.is_file())
            .map(|file| self.modules.read(&file))
            .collect()
    }

    /// The plugins that the modules `roots` and their settings name, and those that these name.
    fn plugins(&mut self, roots: &BTreeSet<usize>) -> Plugins {
        let mut plugins = Plugins::default();
        let mut pending: Vec<usize> = roots.iter().copied().collect();
        while let Some(id) = pending.pop() {
            let configured =
                std::mem::take(&mut self.settings.of(&self.modules.all[id].path).plugins);
            let mut imports = self.modules.all[id].facts.plugins.clone();
            if !self.modules.all[id].facts.computes_plugins {
                for import in &imports {
                    self.modules.all[id].add_import(import.clone());
                }
            }
            imports.extend(configured.iter().map(|name| Import::of_module(name, 1)));
            for import in imports {
                match self.modules.resolve(id, &import).last() {
                    Some(&plugin) if plugins.ids.insert(plugin) => pending.push(plugin),
                    None if import.may_bring_steps() => {
                        plugins.unseen = Some(format!("the plugin `{}`", import.module))
                    }
                    _ => {}
                }
            }
        }
        plugins
    }

    fn with_star_imports(&self, ids: impl IntoIterator<Item = usize>) -> BTreeSet<usize> {
        let mut pending: Vec<usize> = ids.into_iter().collect();
        let mut reached = BTreeSet::new();
        while let Some(id) = pending.pop() {
            if reached.insert(id) {
                let imported = self.modules.all[id]
                    .links
                    .iter()
                    .filter_map(|link| link.targets.last());
                pending.extend(
                    imported.filter(|&&target| !self.modules.all[target].facts.hides_its_steps),
                );
            }
        }
        reached
    }

    fn view(&self, ids: impl IntoIterator<Item = usize>) -> View {
        let ids = self.with_star_imports(ids);
        let modules = || ids.iter().map(|&id| &self.modules.all[id]);
        View {
            files: Arc::new(modules().map(|module| module.file.path.clone()).collect()),
            unseen_steps: modules().find_map(|module| module.unseen_steps()),
        }
    }

    /// Adds the definitions, and what the modules `in_use` say about skipping.
    fn finish(mut self, in_use: &BTreeSet<usize>, mut result: Loaded) -> Loaded {
        result.glue = self.modules.glue(Runner::PytestBdd, |id| {
            id < self.named_count || in_use.contains(&id)
        });
        result.add_missing(self.modules.missing(in_use.iter().copied(), &[]));
        let mut applies_tags = false;
        for (id, module) in self.modules.all.iter_mut().enumerate() {
            let is_named_for_steps =
                id < self.named_count && files::mentions(&module.path, "pytest_bdd");
            if in_use.contains(&id) || is_named_for_steps {
                result.glue.unreadable.extend(module.unreadable());
                result
                    .setup
                    .skips
                    .absorb(std::mem::take(&mut module.facts.skips));
                applies_tags |= module.facts.applies_tags;
            }
        }
        // Each tag becomes a mark, unless a hook gives it another meaning.
        let skips = &mut result.setup.skips;
        for mark in ["skip", "skipif", "xfail"] {
            if !(applies_tags && skips.doubts(mark)) {
                skips.skip(mark);
            }
        }
        result.files = self
            .modules
            .all
            .into_iter()
            .map(|module| module.file)
            .collect();
        result
    }
}
