//! coverage.py's settings: what it measures, and which files and lines it leaves out of a report.
//!
//! The files, their order and their syntax are those of coverage.py 7's `config.py` and
//! `tomlconfig.py`.

use std::path::Path;

use anyhow::{Context, Result, bail};
use gw_files::input;

use crate::path::RepoPath;
use crate::settings::coverage_patterns::FilePatterns;
use crate::settings::file::{SettingsFile, SettingsFiles, toml_at, toml_strings};
use crate::settings::variables::{self, Environment, UNKNOWN};
use crate::tree::Tree;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    /// The file is coverage.py's own, so it applies even when it is empty.
    Coverage,
    /// Other tools use the file too, so it applies only if it sets an option of coverage.py's.
    Shared,
}

/// In coverage.py's order. The first that applies is the only one that is read.
const CANDIDATES: &[(&str, Owner)] = &[
    (".coveragerc", Owner::Coverage),
    (".coveragerc.toml", Owner::Coverage),
    ("setup.cfg", Owner::Shared),
    ("tox.ini", Owner::Shared),
    ("pyproject.toml", Owner::Shared),
];

const SECTIONS: &[&str] = &["run", "paths", "report", "html", "xml", "json", "lcov"];

/// What the covdefaults plugin adds to `omit`.
const COVDEFAULTS_OMITS: [&str; 2] = ["*/__main__.py", "*/setup.py"];

#[derive(Debug, Default)]
pub struct CoverageSettings {
    /// The folder in which coverage.py ran, where the settings' paths start.
    folder: String,
    /// The folders and packages to measure. It is `None` if the settings name none, or name one
    /// through a variable that is not set.
    pub(crate) sources: Option<Vec<String>>,
    omit: Vec<String>,
    /// `[run] include` and `[report] include`, which a file must both pass.
    includes: Vec<Vec<String>>,
    /// The regular expressions of `exclude_lines` and `exclude_also`, in Python's syntax.
    pub excluded_lines: Vec<String>,
    /// Whether `exclude_lines` takes the place of coverage.py's own patterns.
    pub replaces_usual_exclusions: bool,
    pub uses_covdefaults: bool,
    /// The percentage of all lines that must be covered.
    pub fail_under: Option<f64>,
}

impl CoverageSettings {
    /// The settings that coverage.py finds when it runs in `folder`, if there are any.
    pub fn find(
        tree: &Tree<'_>,
        folder: RepoPath<'_>,
        environment: Environment<'_>,
    ) -> Result<Option<Self>> {
        Self::among(&SettingsFiles::new(tree, folder), environment)
    }

    /// The settings of a file that the user names, as with coverage.py's `--rcfile`.
    pub fn read(file: &Path, folder: RepoPath<'_>, environment: Environment<'_>) -> Result<Self> {
        let name = file.display().to_string();
        let parsed = SettingsFile::parse(&name, Ok(input::text(file)?));
        let options = Options {
            file: &parsed,
            owner: Owner::Coverage,
            environment,
        };
        options
            .settings(folder)
            .with_context(|| format!("fix {name}"))
    }

    pub(crate) fn among(
        files: &SettingsFiles<'_, '_>,
        environment: Environment<'_>,
    ) -> Result<Option<Self>> {
        for &(name, owner) in CANDIDATES {
            let Some(file) = files.get(name) else {
                continue;
            };
            let options = Options {
                file: &file,
                owner,
                environment,
            };
            if owner == Owner::Coverage || options.sets_anything() {
                let settings = options.settings(files.folder);
                return settings
                    .map(Some)
                    .with_context(|| format!("fix {}", files.folder.join(name)));
            }
        }
        Ok(None)
    }

    /// Compiles `omit` and `include` for the checkout at `root`.
    pub fn file_patterns(&self, root: &Path) -> Result<FilePatterns> {
        let root = root.to_string_lossy().replace('\\', "/");
        let folder = format!("{root}/{}", self.folder);
        FilePatterns::new(
            &root,
            folder.trim_end_matches('/'),
            &self.omit,
            &self.includes,
        )
    }

    /// Whether the settings say what is measured.
    pub fn names_sources(&self) -> bool {
        self.sources.is_some()
    }

    /// Whether `source`, `source_pkgs` or `source_dirs` takes the file in. It is `None` if the
    /// settings do not say what is measured.
    pub fn names_as_source(&self, path: RepoPath<'_>, tree: &Tree<'_>) -> Option<bool> {
        let sources = self.sources.as_ref()?;
        let is_in = |source: &String| {
            path.is_within(RepoPath::new(&RepoPath::new(&self.folder).join(source)))
                || self.is_in_module(path, source, tree)
        };
        Some(sources.iter().any(is_in))
    }

    /// Whether the file belongs to the importable package or module `name`, wherever that lies.
    fn is_in_module(&self, path: RepoPath<'_>, name: &str, tree: &Tree<'_>) -> bool {
        let folder = RepoPath::new(&self.folder);
        let module = name.replace('.', "/");
        for import_root in [RepoPath::ROOT].into_iter().chain(path.folders()) {
            let package = import_root.join(&module);
            let package = RepoPath::new(&package);
            let without_extension = RepoPath::new(path.as_str().trim_end_matches(".py"));
            if !import_root.is_within(folder) || !without_extension.is_within(package) {
                continue;
            }
            // Elsewhere than in the usual places, only a real top-level package is importable.
            let is_usual = import_root == folder || matches!(import_root.name(), "src" | "lib");
            if is_usual || (tree.is_package(package) && !tree.is_package(import_root)) {
                return true;
            }
        }
        false
    }
}

/// One file, read as coverage.py's options.
struct Options<'a> {
    file: &'a SettingsFile,
    owner: Owner,
    environment: Environment<'a>,
}

impl Options<'_> {
    fn sets_anything(&self) -> bool {
        match self.file {
            SettingsFile::Ini(ini) => ini.sections().any(|(name, options)| {
                let own_name = name.strip_prefix("coverage:").unwrap_or_default();
                SECTIONS.contains(&own_name) && !options.is_empty()
            }),
            SettingsFile::Toml(document) => SECTIONS.iter().any(|section| {
                let table = toml_at(document, &format!("tool.coverage.{section}"));
                table
                    .and_then(toml::Value::as_table)
                    .is_some_and(|table| !table.is_empty())
            }),
            // Another tool's file is not ours to find fault with, unless it speaks of coverage.py.
            SettingsFile::Malformed { text, .. } => {
                text.contains("[coverage:") || text.contains("[tool.coverage")
            }
        }
    }

    fn settings(&self, folder: RepoPath<'_>) -> Result<CoverageSettings> {
        if let SettingsFile::Malformed { problem, .. } = self.file {
            bail!("{problem}");
        }
        let sources = ["source", "source_pkgs", "source_dirs"].map(|key| self.list("run", key));
        let sources = sources.concat();

        let mut includes = vec![self.list("report", "include")];
        // coverage.py ignores `[run] include` once a source is named.
        if sources.is_empty() {
            includes.push(self.list("run", "include"));
        }
        // A pattern that is not known in full must not excuse a file.
        includes.retain(|patterns| all_known(patterns));
        let mut omit = [self.list("run", "omit"), self.list("report", "omit")].concat();
        omit.retain(|pattern| !pattern.contains(UNKNOWN));

        let uses_covdefaults = self
            .list("run", "plugins")
            .contains(&"covdefaults".to_owned());
        if uses_covdefaults {
            omit.extend(COVDEFAULTS_OMITS.map(String::from));
        }
        let mut excluded_lines = self.regular_expressions("report", "exclude_lines");
        let replaces_usual_exclusions = !excluded_lines.is_empty() && !uses_covdefaults;
        excluded_lines.extend(self.regular_expressions("report", "exclude_also"));
        let sources_are_known = !sources.is_empty() && all_known(&sources);
        Ok(CoverageSettings {
            folder: folder.as_str().to_owned(),
            sources: sources_are_known.then_some(sources),
            omit,
            includes,
            excluded_lines,
            replaces_usual_exclusions,
            uses_covdefaults,
            fail_under: self
                .list("report", "fail_under")
                .first()
                .and_then(|it| it.parse().ok()),
        })
    }

    /// In an INI file, the entries of a list are parted by line breaks or commas.
    fn list(&self, section: &str, key: &str) -> Vec<String> {
        self.entries(section, key, &['\n', ','])
    }

    /// Regular expressions can hold commas, so only line breaks part them.
    fn regular_expressions(&self, section: &str, key: &str) -> Vec<String> {
        let mut patterns = self.entries(section, key, &['\n']);
        patterns.retain(|pattern| !pattern.contains(UNKNOWN));
        patterns
    }

    fn entries(&self, section: &str, key: &str, ini_separators: &[char]) -> Vec<String> {
        let mut entries = Vec::new();
        match self.file {
            SettingsFile::Ini(ini) => {
                let mut value = ini.option(&format!("coverage:{section}"), key);
                if self.owner == Owner::Coverage {
                    value = value.or(ini.option(section, key));
                }
                let value = variables::substitute(value.unwrap_or_default(), self.environment);
                entries.extend(
                    value
                        .split(ini_separators)
                        .map(|entry| entry.trim().to_owned()),
                );
            }
            SettingsFile::Toml(document) => {
                let mut table = toml_at(document, &format!("tool.coverage.{section}"));
                if self.owner == Owner::Coverage {
                    table = table.or(document.get(section));
                }
                let value = table.and_then(|table| table.get(key));
                let number = value.filter(|it| it.is_integer() || it.is_float());
                entries.extend(number.map(ToString::to_string));
                for entry in toml_strings(value) {
                    entries.push(variables::substitute(entry.trim(), self.environment));
                }
            }
            SettingsFile::Malformed { .. } => {}
        }
        entries.retain(|entry| !entry.is_empty());
        entries
    }
}

fn all_known(entries: &[String]) -> bool {
    !entries.iter().any(|entry| entry.contains(UNKNOWN))
}
