//! What keeps a script of cucumber-js from loading: its syntax, its imports and the names that it needs.

use std::path::{Path, PathBuf};

use gw_findings::{Finding, Severity};
use gw_javascript::{EXTENSIONS, Error, Global, Import, Module, Need};

use super::endings::file_at;
use super::packages::Packages;
use super::scripts::{Scripts, is_relative};
use crate::runners::Places;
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

/// An ES module has none of these.
const COMMON_JS_NAMES: [&str; 5] = ["__dirname", "__filename", "exports", "module", "require"];

pub(super) struct Suite<'s> {
    pub places: &'s Places,
    pub scripts: &'s Scripts,
    pub packages: Packages,
}

impl Suite<'_> {
    /// `step_files` are the scripts under the places for steps.
    pub fn faults(&self, step_files: &[PathBuf]) -> Vec<Finding> {
        let sets_globals = self
            .modules()
            .flat_map(|it| &it.globals)
            .any(|it| it.name == "global" || it.name == "globalThis");
        let needs_imports = !sets_globals && self.is_run_by_cucumber();
        let mut findings = Vec::new();
        for (path, script) in &self.scripts.all {
            match script {
                Ok(module) => {
                    findings.extend(
                        module
                            .imports
                            .iter()
                            .filter_map(|it| self.of_import(it, path)),
                    );
                    for global in &module.globals {
                        if needs_imports
                            && self.must_be_imported(global)
                            && step_files.contains(path)
                        {
                            let problem = format!("`{}` is not imported", global.name);
                            findings
                                .push(missing(path, global.line, problem).with_fix("import it"));
                        }
                        findings.extend(self.of_common_js(global, path).filter(|_| !sets_globals));
                    }
                }
                Err(Error::Syntax { line, message }) => {
                    let problem = format!("it does not parse: {message}");
                    findings.push(Finding::new(
                        rules::STEP_FILE_UNREADABLE,
                        &files::shown(path),
                        *line,
                        problem,
                    ));
                }
                Err(Error::NotRead) => {}
            }
        }
        findings
    }

    fn modules(&self) -> impl Iterator<Item = &Module> {
        self.scripts.all.values().flatten()
    }

    /// Another runner may hand Cucumber's names out as globals.
    fn is_run_by_cucumber(&self) -> bool {
        let mut imports = self.modules().flat_map(|it| &it.imports);
        imports.any(|it| matches!(it.specifier.as_str(), "@cucumber/cucumber" | "cucumber"))
            || files::mentions(Path::new("package.json"), "\"@cucumber/cucumber\"")
    }

    fn must_be_imported(&self, global: &Global) -> bool {
        CUCUMBERS_NAMES.contains(&global.name.as_str())
            || self.packages.must_be_imported(&global.name)
    }

    fn of_common_js(&self, global: &Global, script: &Path) -> Option<Finding> {
        if !COMMON_JS_NAMES.contains(&global.name.as_str())
            || !self.packages.is_plain_es_module(script)
        {
            return None;
        }
        let severity = match global.need {
            Need::OnLoad => Severity::Error,
            Need::WhenCalled => Severity::Warning,
            Need::Perhaps => return None,
        };
        let problem = format!("this is an ES module, which has no `{}`", global.name);
        let fix = "use `import`, `export` and `import.meta`, or end the file's name in `.cjs`";
        Some(
            missing(script, global.line, problem)
                .with_fix(fix)
                .with_severity(severity),
        )
    }

    fn of_import(&self, import: &Import, importer: &Path) -> Option<Finding> {
        let fault = match self.scripts.place_of(import, importer) {
            Some(place) => self
                .of_own_file(import, importer, &place)
                .or_else(|| self.without_its_ending(import, importer, &place)),
            None => self.of_package(import, importer),
        }?;
        if import.is_only_for_types && !self.packages.checks_types {
            return Some(fault.with_severity(Severity::Warning));
        }
        Some(fault)
    }

    fn of_own_file(&self, import: &Import, importer: &Path, place: &Path) -> Option<Finding> {
        let finding =
            |problem| missing(importer, import.line, problem).with_fix("correct the import");
        if let Some(target) = file_at(place) {
            let name = import
                .names
                .iter()
                .find(|name| self.scripts.surely_lacks(&target, name))?;
            return Some(finding(format!(
                "{} exports no `{name}`",
                files::shown(&target)
            )));
        }
        let mut folders = self.places.steps.iter().map(|it| files::absolute(it));
        // A build may make a file outside the suite, unless that lies beside others of the project.
        let is_proved = folders.any(|it| place.starts_with(it))
            || holds_sources(place)
            || place.parent().is_some_and(holds_sources);
        let severity = if is_proved {
            Severity::Error
        } else {
            Severity::Warning
        };
        Some(
            finding(format!("there is no file for `{}`", import.specifier)).with_severity(severity),
        )
    }

    /// Node itself tries no endings for the import of an ES module. Only a loader does.
    fn without_its_ending(
        &self,
        import: &Import,
        importer: &Path,
        place: &Path,
    ) -> Option<Finding> {
        let is_refused =
            is_relative(import) && self.packages.is_plain_es_module(importer) && !place.is_file();
        let problem = format!("Node finds no file for `{}`", import.specifier);
        is_refused
            .then(|| missing(importer, import.line, problem).with_fix("add the file's ending"))
    }

    fn of_package(&self, import: &Import, importer: &Path) -> Option<Finding> {
        let problem = format!(
            "the project has no package `{}`",
            self.packages.lacking(&import.specifier)?
        );
        Some(
            missing(importer, import.line, problem)
                .with_fix("correct the import, or install the package"),
        )
    }
}

fn missing(script: &Path, line: usize, problem: String) -> Finding {
    Finding::new(rules::MISSING_NAME, &files::shown(script), line, problem)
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
