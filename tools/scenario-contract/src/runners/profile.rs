//! What each runner's module must say about its runner, and what loading a suite gives.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use gw_findings::{Finding, Severity};

use super::old_releases::OldRelease;
use super::tests_of_features::Tests;
use crate::definitions::{self, Glue, Index, Presence, StepFile, UnreadableFile};
use crate::files;
use crate::gherkin::{Dialect, Document, Keywords};
use crate::line_error::LineError;
use crate::problem::Problem;
use crate::python::Missing;
use crate::runner::Runner;
use crate::skips::Skips;

pub struct Rules {
    pub name: &'static str,
    pub dialect: Dialect,
    /// How bad a byte order mark in a feature file is, if the runner refuses one.
    pub byte_order_mark: Option<Severity>,
    /// How bad it is that several definitions in one scope match a step, if it is bad at all.
    pub several_matches: Option<Severity>,
    /// Whether a definition for any keyword serves only if none of the step's own keyword does.
    pub prefers_own_keyword: bool,
    /// Finds the suite where this runner keeps it, given the feature files of the project.
    pub find: fn(&[PathBuf]) -> Option<Places>,
    /// Reads those files of its language that the runner would load, given all under the places for steps.
    pub load: fn(&Places, &[PathBuf]) -> Loaded,
    /// Finds what the runner refuses or misreads in a feature file, given its text too.
    pub check_document: fn(&Document<'_>, &str) -> Vec<Problem>,
    /// Finds why the runner refuses to load the definition that has this id.
    pub check_definition: fn(&Index, usize) -> Option<Finding>,
}

/// Where a suite's files are. Each path is a file or a folder.
#[derive(Debug, Clone, Default)]
pub struct Places {
    pub features: Vec<PathBuf>,
    pub steps: Vec<PathBuf>,
    /// Whether the user has named the places for steps, which outranks what the runner's settings load.
    pub are_steps_named: bool,
}

impl Places {
    pub fn found(features: Vec<PathBuf>, steps: Vec<PathBuf>) -> Self {
        Self {
            features,
            steps,
            are_steps_named: false,
        }
    }
}

/// What a runner knows once it has loaded its step files.
#[derive(Default)]
pub struct Loaded {
    pub glue: Glue,
    /// The files that were read, in which findings can be suppressed.
    pub files: Vec<StepFile>,
    pub findings: Vec<Finding>,
    pub setup: Setup,
}

impl Loaded {
    /// Reads the files as they are, for a runner that loads whatever it is given.
    pub fn of_files(paths: &[PathBuf]) -> Self {
        let mut loaded = Self::default();
        for file in paths {
            let path = file.display().to_string();
            match files::read(file) {
                Ok(text) => loaded.files.push(StepFile { path, text }),
                Err(message) => loaded.glue.unreadable.push(UnreadableFile {
                    path,
                    error: LineError { line: 1, message },
                }),
            }
        }
        loaded
            .glue
            .absorb(definitions::read(&loaded.files, Runner::Behave));
        loaded
    }

    /// Keeps the definitions of the other files only to explain a step that is unbound.
    pub fn keep_only(&mut self, is_loaded: impl Fn(&str) -> bool) {
        for definition in self
            .glue
            .definitions
            .iter_mut()
            .filter(|it| !is_loaded(&it.file))
        {
            definition.presence = Presence::Never;
        }
        self.glue.type_places.retain(|it| is_loaded(&it.file));
        self.glue.unreadable.retain(|it| is_loaded(&it.path));
    }

    pub fn add_missing(&mut self, missing: Missing) {
        self.findings.extend(missing.on_load);
        self.setup.failing_functions.extend(missing.in_functions);
    }
}

/// What decides how a feature runs, besides the definitions.
#[derive(Default)]
pub struct Setup {
    /// The language of a feature file that declares none, if that is not English.
    pub language: Option<&'static Keywords>,
    pub skips: Skips,
    pub old_release: Option<OldRelease>,
    /// Names a library outside the checkout that may define any step.
    pub unseen_steps: Option<String>,
    /// The steps that definitions run themselves, as lines of Gherkin.
    pub nested_steps: Vec<String>,
    /// Whether a hook adds to tables of examples, so that they are not what the file shows.
    pub hooks_fill_examples: bool,
    /// The test modules, where a feature runs only if one of them binds it.
    pub tests: Option<Tests>,
    /// Each finding fails a call of the function on those lines of its file.
    pub failing_functions: Vec<(RangeInclusive<usize>, Finding)>,
}

/// Returns those of `folders` that exist.
pub fn existing(folders: &[&str]) -> Vec<PathBuf> {
    folders
        .iter()
        .map(PathBuf::from)
        .filter(|folder| folder.exists())
        .collect()
}
