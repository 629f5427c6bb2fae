//! `run --coverage`: what pytest-cov measures, and the report that `coverage-diff` then reads.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use gw_changes::Repo;
use gw_files::atomic;
use gw_project::{CoverageSettings, Project, RepoPath, Role};
use serde_json::{Value, json};

use crate::changed::ChangedFile;
use crate::test_run::TestRun;

/// A selection may load none of a package, and then coverage.py need not list its files. This key
/// of the report's `meta` tells `coverage-diff` that they were measured all the same.
const MEASURES_ALL_SOURCE: &str = "measures_all_source";

#[derive(Clone)]
pub struct Coverage {
    /// This is absolute, because the tests may run in another checkout.
    report: PathBuf,
    /// The folders to measure. There are none if coverage.py's own settings name them.
    folders: Vec<String>,
    /// Unless this is empty, the report lists no other file.
    pub only_files: Vec<String>,
}

impl Coverage {
    /// Also writes the report of a run of no test, so that an earlier one is never left in place.
    pub fn start(
        report: &Path,
        repo: &Repo,
        project: &Project<'_>,
        working_folder: RepoPath<'_>,
    ) -> Result<Self> {
        let variable = |name: &str| std::env::var(name).ok();
        let settings = CoverageSettings::find(project.tree(), working_folder, &variable)?;
        let mut folders = Vec::new();
        if !settings.is_some_and(|settings| settings.names_sources()) {
            folders = source_folders(&project.tree().all_files(repo)?, |path| project.role(path));
        }
        let coverage = Self {
            report: std::path::absolute(report)?,
            folders,
            only_files: Vec::new(),
        };
        coverage.write_marked(json!({"meta": {}, "files": {}}))?;
        Ok(coverage)
    }

    /// A selection says little about other files, and coverage.py would parse each of them.
    pub fn report_only_on(&mut self, changed: &[ChangedFile]) {
        self.only_files = changed.iter().map(|file| file.path.clone()).collect();
    }

    /// The options that say what to measure. The paths are absolute, since the command may start
    /// pytest in any folder.
    pub fn source_options(&self, checkout: &Path) -> Vec<String> {
        if self.folders.is_empty() {
            return vec!["--cov".into()];
        }
        let option = |folder: &String| {
            let path = checkout.join(RepoPath::new(folder).as_str());
            format!("--cov={}", path.display())
        };
        self.folders.iter().map(option).collect()
    }

    pub fn pytest_options(&self, checkout: &Path) -> Vec<String> {
        let mut options = self.source_options(checkout);
        // The project's threshold is meant for all its lines, and for its whole suite.
        options.push("--cov-fail-under=0".into());
        // The plugin writes the gate's report, so pytest-cov writes only those that the user asks for.
        options.push("--cov-report=".into());
        options
    }

    /// Takes the report that the plugin has `written` during `run`, with its paths from the root.
    pub fn keep(&self, written: &Path, run: &TestRun, checkout: &Path) -> Result<()> {
        ensure!(
            run.usage.is_some() || !run.output.contains("unrecognized arguments: --cov"),
            "--coverage needs pytest-cov; install it beside pytest"
        );
        let (Some(usage), Ok(bytes)) = (&run.usage, fs::read(written)) else {
            // The report of no test then stands, which is true only if none has passed.
            ensure!(
                run.cut_short.is_some() || !run.tests.iter().any(|test| test.status.is_pass()),
                "--coverage got no report from pytest-cov; drop `--no-cov` from pytest's options, \
                 and let the test command pass PYTEST_ADDOPTS and PYTHONPATH on to pytest"
            );
            return Ok(());
        };
        let mut report: Value = serde_json::from_slice(&bytes)
            .context("cannot read the report of coverage.py; run it again")?;
        if let Some(Value::Object(files)) = report.get_mut("files") {
            let from_root = |(name, lines): (String, Value)| {
                let path = Path::new(&usage.started_in).join(name);
                let path = path.strip_prefix(checkout).unwrap_or(&path);
                (path.display().to_string(), lines)
            };
            *files = std::mem::take(files).into_iter().map(from_root).collect();
        }
        self.write_marked(report)
    }

    fn write_marked(&self, mut report: Value) -> Result<()> {
        if let Some(meta) = report.get_mut("meta").and_then(Value::as_object_mut) {
            meta.insert(MEASURES_ALL_SOURCE.into(), true.into());
        }
        atomic::write(&self.report, &serde_json::to_vec(&report)?).with_context(|| {
            let path = self.report.display();
            format!("cannot write {path}; pass another --coverage")
        })
    }
}

/// The folders that hold all the product's modules, and as few tests as can be. Tests cover their
/// own lines, which would make up for an untested change.
fn source_folders(files: &[String], role_of: impl Fn(RepoPath<'_>) -> Role) -> Vec<String> {
    let mut modules = Vec::new();
    let mut holding_tests = HashSet::new();
    for path in files.iter().map(|file| RepoPath::new(file)) {
        if path.extension() != "py" {
            continue;
        }
        match role_of(path) {
            Role::Source => modules.push(path),
            Role::Test | Role::TestSupport => holding_tests.extend(path.folders()),
            _ => {}
        }
    }

    let mut folders = BTreeSet::new();
    for module in modules {
        let without_tests = module.folders().find(|it| !holding_tests.contains(it));
        folders.insert(without_tests.unwrap_or(module.parent()).as_str());
    }
    if folders.is_empty() || folders.contains(RepoPath::ROOT.as_str()) {
        return vec![".".into()];
    }
    let is_outermost = |folder: &str| {
        let mut above = RepoPath::new(folder).folders();
        !above.any(|it| folders.contains(it.as_str()))
    };
    let outermost = folders.iter().filter(|folder| is_outermost(folder));
    outermost.map(ToString::to_string).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_measured_folders_leave_out_tests_where_they_can() {
        let role_of = |path: RepoPath<'_>| match path.name() {
            "test.py" => Role::Test,
            _ => Role::Source,
        };
        for (files, folders) in [
            ("src/a/x.py src/b/y.py tests/test.py", "src"),
            (
                "libs/a/src/x.py libs/a/tests/test.py libs/b/y.py",
                "libs/a/src libs/b",
            ),
            ("shop/x.py shop/sub/y.py shop/tests/test.py", "shop"),
            ("six.py shop/x.py test.py", "."),
            ("tests/test.py", "."),
        ] {
            let files = Vec::from_iter(files.split(' ').map(String::from));
            assert_eq!(source_folders(&files, role_of).join(" "), folders);
        }
    }
}
