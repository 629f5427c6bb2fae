//! cucumber-js loads the scripts that its globs match, and whatever these import.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use globset::GlobSet;
use gw_findings::{Finding, Severity};
use gw_javascript::{EXTENSIONS, Error, Import, Module};

use super::packages::Packages;
use super::settings::{self, Settings};
use crate::runners::{Loaded, Places};
use crate::{files, rules};

/// A script has these only if it imports them.
const CUCUMBERS_NAMES: [&str; 16] = [
    "Given",
    "When",
    "Then",
    "defineStep",
    "defineParameterType",
    "Before",
    "After",
    "BeforeAll",
    "AfterAll",
    "BeforeStep",
    "AfterStep",
    "setWorldConstructor",
    "setDefaultTimeout",
    "setDefinitionFunctionWrapper",
    "setParallelCanAssign",
    "Status",
];

/// The scripts that load, by their absolute paths.
type Scripts = BTreeMap<PathBuf, Result<Module, Error>>;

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
    let scripts = with_all_imports(entries.cloned().collect());

    let packages = Packages::read(scripts.keys());

    let mut paths = named_files.to_vec();
    let imported = scripts
        .keys()
        .filter(|path| !named.contains(path) && files::mentions(path, "cucumber"));
    paths.extend(imported.map(|path| PathBuf::from(files::shown(path))));
    let mut loaded = Loaded::of_files(&paths);
    loaded.keep_only(|file| scripts.contains_key(&files::absolute(Path::new(file))));

    keep_profiles_apart(&mut loaded, &settings.profiles());

    // Another runner, or a script of the suite, may hand Cucumber's names out as globals.
    let modules = || scripts.values().flatten();
    let is_cucumber =
        |it: &Import| matches!(it.specifier.as_str(), "@cucumber/cucumber" | "cucumber");
    let needs_imports = (modules().flat_map(|it| &it.imports).any(is_cucumber)
        || files::mentions(Path::new("package.json"), "\"@cucumber/cucumber\""))
        && !modules()
            .flat_map(|it| &it.globals)
            .any(|(name, _)| name == "global" || name == "globalThis");
    for (path, script) in &scripts {
        let file = files::shown(path);
        match script {
            Ok(module) => {
                let faults = module.imports.iter().filter_map(|it| {
                    let fault = fault_of(it, path, &file, places, &scripts)
                        .or_else(|| unknown_package(it, &file, &packages))
                        .or_else(|| without_its_ending(it, path, &packages))?;
                    let is_dropped = it.is_only_for_types && !packages.checks_types;
                    Some(if is_dropped {
                        fault.with_severity(Severity::Warning)
                    } else {
                        fault
                    })
                });
                loaded.findings.extend(faults);
                loaded.findings.extend(
                    unimported_names(module, &file, &packages)
                        .filter(|_| needs_imports && named.contains(path)),
                );
            }
            Err(Error::Syntax { line, message }) => {
                let problem = format!("it does not parse: {message}");
                loaded.findings.push(Finding::new(
                    rules::STEP_FILE_UNREADABLE,
                    &file,
                    *line,
                    problem,
                ));
            }
            Err(Error::NotRead) => {}
        }
    }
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

/// Node itself tries no endings for the import of an ES module. Only a loader does.
fn without_its_ending(import: &Import, importer: &Path, packages: &Packages) -> Option<Finding> {
    let is_refused =
        packages.is_plain_es_module(importer) && !place_of(import, importer)?.is_file();
    let problem = format!("Node finds no file for `{}`", import.specifier);
    let finding = Finding::new(
        rules::MISSING_NAME,
        &files::shown(importer),
        import.line,
        problem,
    );
    is_refused.then(|| finding.with_fix("add the file's ending"))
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

fn unknown_package(import: &Import, file: &str, packages: &Packages) -> Option<Finding> {
    let problem = format!(
        "the project has no package `{}`",
        packages.lacking(&import.specifier)?
    );
    let finding = Finding::new(rules::MISSING_NAME, file, import.line, problem);
    Some(finding.with_fix("correct the import, or install the package"))
}

fn with_all_imports(mut pending: Vec<PathBuf>) -> Scripts {
    let mut scripts = Scripts::new();
    while let Some(path) = pending.pop() {
        let extension = path
            .extension()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        if scripts.contains_key(&path) || !EXTENSIONS.contains(&extension.as_str()) {
            continue;
        }
        let text = files::read(&path).map_err(|_| Error::NotRead);
        let module = text.and_then(|text| gw_javascript::read(&text, &extension));
        for import in module.iter().flat_map(|it| &it.imports) {
            pending.extend(place_of(import, &path).as_deref().and_then(file_at));
        }
        scripts.insert(path, module);
    }
    scripts
}

/// Where a relative import points. It is `None` for a package.
fn place_of(import: &Import, importer: &Path) -> Option<PathBuf> {
    let is_relative = matches!(import.specifier.split('/').next(), Some("." | ".."));
    let path = import.specifier.split('?').next().filter(|_| is_relative)?;
    Some(files::absolute(&importer.parent()?.join(path)))
}

/// Tries what Node and the usual loaders of TypeScript try.
fn file_at(place: &Path) -> Option<PathBuf> {
    let endings = || EXTENSIONS.iter().chain(&["json", "node", "coffee", "d.ts"]);
    let longer = endings().map(|ending| place.with_added_extension(ending));
    // TypeScript names a module by the JavaScript that it becomes.
    let is_script = place
        .extension()
        .is_some_and(|it| EXTENSIONS.iter().any(|known| it == *known));
    let sources = ["ts", "tsx", "mts", "cts"]
        .iter()
        .filter(|_| is_script)
        .map(|it| place.with_extension(it));
    let indexes = endings().map(|ending| place.join(format!("index.{ending}")));
    let mut candidates = [place.to_owned()]
        .into_iter()
        .chain(longer)
        .chain(sources)
        .chain(indexes);
    candidates
        .find(|file| file.is_file())
        .or(Some(place.join("package.json")).filter(|it| it.is_file()))
}

fn fault_of(
    import: &Import,
    importer: &Path,
    file: &str,
    places: &Places,
    scripts: &Scripts,
) -> Option<Finding> {
    let place = place_of(import, importer)?;
    let finding = |problem: String| {
        Finding::new(rules::MISSING_NAME, file, import.line, problem).with_fix("correct the import")
    };
    let Some(target) = file_at(&place) else {
        let mut folders = places.steps.iter().map(|it| files::absolute(it));
        // A build may make a file outside the suite, unless that lies beside others of the project.
        let is_proved = folders.any(|it| place.starts_with(it))
            || holds_sources(&place)
            || place.parent().is_some_and(holds_sources);
        let finding = finding(format!("there is no file for `{}`", import.specifier));
        return Some(finding.with_severity(if is_proved {
            Severity::Error
        } else {
            Severity::Warning
        }));
    };
    let exports = scripts.get(&target)?.as_ref().ok()?.exports.as_ref()?;
    let name = import.names.iter().find(|name| !exports.contains(*name))?;
    Some(finding(format!(
        "{} exports no `{name}`",
        files::shown(&target)
    )))
}

fn holds_sources(folder: &Path) -> bool {
    let mut entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let is_top = folder.join("package.json").exists();
    !is_top
        && entries.any(|it| {
            it.path()
                .extension()
                .is_some_and(|it| EXTENSIONS.iter().any(|known| it == *known))
        })
}

fn unimported_names<'m>(
    module: &'m Module,
    file: &'m str,
    packages: &'m Packages,
) -> impl Iterator<Item = Finding> + 'm {
    let used = module.globals.iter().filter(|(name, _)| {
        CUCUMBERS_NAMES.contains(&name.as_str()) || packages.must_be_imported(name)
    });
    used.map(move |(name, line)| {
        Finding::new(
            rules::MISSING_NAME,
            file,
            *line,
            format!("`{name}` is not imported"),
        )
        .with_fix("import it")
    })
}
