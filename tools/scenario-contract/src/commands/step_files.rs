//! Reads a suite's step files as its runner would, and checks each definition on its own.

use std::path::{Path, PathBuf};

use anyhow::Result;
use gw_cli::findings::CheckedFile;
use gw_findings::Finding;
use rayon::prelude::*;

use crate::definitions::{self, Index, UnreadableFile};
use crate::runner::Runner;
use crate::runners::{Loaded, Places, Setup};
use crate::{check, files};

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
    let python: Vec<PathBuf> = paths
        .iter()
        .filter(|path| files::is_python(path))
        .cloned()
        .collect();
    let python_runner = chosen
        .filter(|it| it.is_for_python())
        .unwrap_or_else(|| runner_of_python(&python));
    let mut by_runner = Vec::new();
    for runner in Runner::ALL
        .into_iter()
        .filter(|it| !it.is_for_python() || *it == python_runner)
    {
        let own: Vec<PathBuf> = paths
            .iter()
            .filter(|it| definitions::is_step_file(it, Some(runner)))
            .cloned()
            .collect();
        if !own.is_empty() {
            by_runner.push((runner, (runner.rules().load)(places, &own)));
        }
    }
    let runner = chosen.unwrap_or_else(|| runner_of_most(&by_runner));
    let Loaded {
        mut glue,
        files,
        mut findings,
        mut setup,
    } = joined(by_runner, runner);
    findings.extend(glue.unreadable.iter().map(UnreadableFile::finding));
    findings.extend(check::repeated_types(&glue));
    for text in files::with_commands() {
        setup.skips.note_commands(&text);
    }

    if glue.has_unread_types || setup.unseen_steps.is_some() {
        glue.assume_unread_types();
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

fn runner_of_most(by_runner: &[(Runner, Loaded)]) -> Runner {
    // Among equals the last counts, and Python's comes first.
    let most = by_runner
        .iter()
        .rev()
        .max_by_key(|(_, loaded)| loaded.glue.definitions.len());
    // With nothing to go by, Gherkin is read as Cucumber reads it.
    most.map_or(Runner::CucumberJs, |(runner, _)| *runner)
}

/// Files in another language than the suite's own may only be helpers, so their runner's verdict does not count.
fn joined(by_runner: Vec<(Runner, Loaded)>, own: Runner) -> Loaded {
    let mut all = Loaded::default();
    for (runner, loaded) in by_runner {
        all.glue.absorb(loaded.glue);
        all.files.extend(loaded.files);
        if runner == own {
            (all.findings, all.setup) = (loaded.findings, loaded.setup);
        }
    }
    all
}
