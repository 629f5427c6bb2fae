//! Reads the files under `--steps`, and checks each definition on its own.

use std::path::PathBuf;

use anyhow::Result;
use gw_cli::findings::CheckedFile;
use gw_findings::Finding;
use rayon::prelude::*;

use crate::definitions::{self, Index, Runner, StepFile};
use crate::{check, files, rules};

pub(super) struct StepFiles {
    pub index: Index,
    pub findings: Vec<Finding>,
    /// The files that must be searched for `gatewright: ignore` comments.
    pub may_hold_suppression: Vec<CheckedFile>,
}

pub(super) fn read(folders: &[PathBuf], runner: Option<Runner>) -> Result<StepFiles> {
    let mut sources = Vec::new();
    let mut findings = Vec::new();
    let mut may_hold_suppression = Vec::new();
    for file in find(folders, runner)? {
        let path = file.display().to_string();
        match files::read(&file) {
            Ok(text) => {
                if gw_findings::may_hold_suppression(&text) {
                    may_hold_suppression.push(CheckedFile::at(&file));
                }
                sources.push(StepFile { path, text });
            }
            Err(why) => findings.push(Finding::new(rules::STEP_FILE_UNREADABLE, &path, 1, why)),
        }
    }

    let glue = definitions::read(&sources, runner);
    for file in &glue.unreadable {
        findings.push(Finding::new(
            rules::STEP_FILE_UNREADABLE,
            &file.path,
            file.error.line,
            &file.error.message,
        ));
    }
    let index = Index::new(glue);
    // This compiles every pattern, which is slow enough to share between threads.
    let ids = (0..index.definitions.len()).into_par_iter();
    findings.par_extend(ids.filter_map(|id| check::definition(&index, id)));
    Ok(StepFiles {
        index,
        findings,
        may_hold_suppression,
    })
}

fn find(folders: &[PathBuf], runner: Option<Runner>) -> Result<Vec<PathBuf>> {
    let mut paths = files::find(folders, |path| definitions::is_step_file(path, runner))?;
    // behave reads the `environment.py` beside a folder of steps first. It can register types and
    // set the matcher.
    for parent in folders.iter().filter_map(|folder| folder.parent()) {
        let environment = parent.join("environment.py");
        if environment.is_file() && definitions::is_step_file(&environment, runner) {
            paths.push(environment);
        }
    }
    // Finding them again gives the added paths the same form and order as the others.
    files::find(&paths, |_| true)
}
