//! Reads a suite's step files as its runner would, and checks each definition on its own.

use std::path::{Path, PathBuf};

use anyhow::Result;
use gw_cli::findings::CheckedFile;
use gw_findings::Finding;
use rayon::prelude::*;

use crate::definitions::{self, Glue, Index, StepFile, UnreadableFile};
use crate::line_error::LineError;
use crate::runner::Runner;
use crate::runners::{Loaded, Places, Setup};
use crate::{check, files, rules};

/// Where a project writes down the commands that run its suite, and their options.
const COMMAND_FILES: [&str; 12] = [
    "Makefile",
    "justfile",
    "tox.ini",
    "noxfile.py",
    "pyproject.toml",
    "package.json",
    "cucumber.json",
    "cucumber.js",
    "cucumber.cjs",
    "cucumber.mjs",
    "cucumber.yml",
    ".github/workflows",
];

pub(super) struct StepFiles {
    /// The runner of most definitions, whose rules the feature files are read by.
    pub runner: Runner,
    pub index: Index,
    pub setup: Setup,
    pub findings: Vec<Finding>,
    /// The files that must be searched for `gatewright: ignore` comments.
    pub may_hold_suppression: Vec<CheckedFile>,
}

pub(super) fn read(places: &Places, chosen: Option<Runner>) -> Result<StepFiles> {
    let paths = files::find(&places.steps, |path| {
        definitions::is_step_file(path, chosen)
    })?;
    let (python, others): (Vec<PathBuf>, _) =
        paths.into_iter().partition(|path| files::is_python(path));
    let python_runner = chosen.unwrap_or_else(|| runner_of_python(&python));
    let mut loaded = match python_runner.rules().load {
        Some(load) if !python.is_empty() => load(places, &python),
        _ => Loaded::default(),
    };
    read_as_they_are(&others, &mut loaded);

    let runner =
        chosen.unwrap_or_else(|| runner_of_most(&loaded.glue, python.is_empty(), python_runner));
    let Loaded {
        glue,
        files,
        mut findings,
        mut setup,
    } = loaded;
    // Python files may only be helpers, beside a suite in another language.
    if runner != python_runner {
        (setup, findings) = (Setup::default(), Vec::new());
    }
    for file in &glue.unreadable {
        findings.push(Finding::new(
            rules::STEP_FILE_UNREADABLE,
            &file.path,
            file.error.line,
            &file.error.message,
        ));
    }
    for name in COMMAND_FILES {
        for file in files::find(&[PathBuf::from(name)], |_| true).unwrap_or_default() {
            setup
                .skips
                .note_commands(&files::read(&file).unwrap_or_default());
        }
    }

    let index = Index::new(glue);
    // This compiles every pattern, which is slow enough to share between threads.
    let ids = (0..index.definitions.len()).into_par_iter();
    findings.par_extend(ids.filter_map(|id| check::definition(&index, id)));
    let with_comments = files
        .iter()
        .filter(|file| gw_findings::may_hold_suppression(&file.text));
    Ok(StepFiles {
        runner,
        index,
        setup,
        findings,
        may_hold_suppression: with_comments
            .map(|file| CheckedFile::at(Path::new(&file.path)))
            .collect(),
    })
}

/// behave's step files need not import it, so it is the runner unless more of them name the other.
fn runner_of_python(paths: &[PathBuf]) -> Runner {
    let count = |text| {
        paths
            .iter()
            .filter(|path| files::mentions(path, text))
            .count()
    };
    let of_pytest_bdd = count("pytest_bdd");
    if of_pytest_bdd > 0 && of_pytest_bdd >= count("from behave") {
        Runner::PytestBdd
    } else {
        Runner::Behave
    }
}

fn runner_of_most(glue: &Glue, has_no_python: bool, python_runner: Runner) -> Runner {
    let count = |runner: &Runner| {
        glue.definitions
            .iter()
            .filter(|definition| definition.runner == *runner)
            .count()
    };
    let with_definitions = Runner::ALL.into_iter().filter(|runner| count(runner) > 0);
    match with_definitions.max_by_key(count) {
        Some(runner) if runner.rules().load.is_none() => runner,
        // With nothing to go by, Gherkin is read as Cucumber reads it.
        None if has_no_python => Runner::CucumberJs,
        _ => python_runner,
    }
}

/// Adds the files of the runners that load whatever they are given.
fn read_as_they_are(paths: &[PathBuf], loaded: &mut Loaded) {
    let mut sources = Vec::new();
    for file in paths {
        let path = file.display().to_string();
        match files::read(file) {
            Ok(text) => sources.push(StepFile { path, text }),
            Err(message) => loaded.glue.unreadable.push(UnreadableFile {
                path,
                error: LineError { line: 1, message },
            }),
        }
    }
    loaded
        .glue
        .absorb(definitions::read(&sources, Runner::Behave));
    loaded.files.extend(sources);
}
