//! Hands the pytest plugin, which the program carries, to one run of the test command.

use std::ffi::{OsStr, OsString};
#[cfg(unix)]
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, UNIX_EPOCH};
use std::{env, fs};

use anyhow::{Context, Result};
use gw_impact::Targets;
use gw_project::ImportRoots;

use crate::runner::command::quote;
use crate::runner::purpose::Purpose;
use crate::runner::terminal::Terminal;

/// Pairs each path below `python/` with that file's text.
macro_rules! python_files {
    ($($path:literal,)*) => { [$(($path, include_str!(concat!("../../python/", $path))),)*] };
}

const FILES: &[(&str, &str)] = &python_files![
    "sitecustomize.py",
    "_gatewright/__init__.py",
    "_gatewright/bytecode.py",
    "_gatewright/distributions.py",
    "_gatewright/early_start.py",
    "_gatewright/events.py",
    "_gatewright/failures.py",
    "_gatewright/markers.py",
    "_gatewright/outcomes.py",
    "_gatewright/own_code.py",
    "_gatewright/places.py",
    "_gatewright/plugin.py",
    "_gatewright/probe.py",
    "_gatewright/reports.py",
    "_gatewright/request.py",
    "_gatewright/selection.py",
    "_gatewright/usage.py",
];

/// Only a run that takes snapshots needs these, as a recording does.
const RECORDER_FILES: &[(&str, &str)] = &python_files![
    "_gatewright/forks.py",
    "_gatewright/spare_core.py",
    "_gatewright/memory/__init__.py",
    "_gatewright/memory/addresses.py",
    "_gatewright/memory/assignments.py",
    "_gatewright/memory/collected.py",
    "_gatewright/memory/comparison.py",
    "_gatewright/memory/functions.py",
    "_gatewright/memory/garbage.py",
    "_gatewright/memory/hooks.py",
    "_gatewright/memory/identities.py",
    "_gatewright/memory/implicit.py",
    "_gatewright/memory/late_libraries.py",
    "_gatewright/memory/leftovers.py",
    "_gatewright/memory/libraries.py",
    "_gatewright/memory/library_sources.py",
    "_gatewright/memory/loads.py",
    "_gatewright/memory/marks.py",
    "_gatewright/memory/namespaces.py",
    "_gatewright/memory/naming.py",
    "_gatewright/memory/owners.py",
    "_gatewright/memory/package_set_up.py",
    "_gatewright/memory/parts.py",
    "_gatewright/memory/passed_over.py",
    "_gatewright/memory/passed_over.txt",
    "_gatewright/memory/picture.py",
    "_gatewright/memory/pieces.py",
    "_gatewright/memory/pointers.py",
    "_gatewright/memory/process.py",
    "_gatewright/memory/raw.py",
    "_gatewright/memory/reader.py",
    "_gatewright/memory/slots.py",
    "_gatewright/memory/snapshot.py",
    "_gatewright/memory/state.py",
    "_gatewright/memory/texts.py",
    "_gatewright/memory/timeline.py",
    "_gatewright/memory/timeline_report.py",
    "_gatewright/memory/turns.py",
    "_gatewright/memory/values.py",
    "_gatewright/memory/watched.py",
    "_gatewright/memory/ways.py",
    "_gatewright/recorder/__init__.py",
    "_gatewright/recorder/announcements.py",
    "_gatewright/recorder/audit.py",
    "_gatewright/recorder/callers.py",
    "_gatewright/recorder/calls.py",
    "_gatewright/recorder/child_reports.py",
    "_gatewright/recorder/class_docstrings.py",
    "_gatewright/recorder/confinement.py",
    "_gatewright/recorder/descriptions.py",
    "_gatewright/recorder/early_alone.py",
    "_gatewright/recorder/early_reverse.py",
    "_gatewright/recorder/experiments.py",
    "_gatewright/recorder/facts.py",
    "_gatewright/recorder/files.py",
    "_gatewright/recorder/head_start.py",
    "_gatewright/recorder/hooks.py",
    "_gatewright/recorder/imports.py",
    "_gatewright/recorder/in_child.py",
    "_gatewright/recorder/isolation.py",
    "_gatewright/recorder/jobs.py",
    "_gatewright/recorder/kernel.py",
    "_gatewright/recorder/landlock.py",
    "_gatewright/recorder/lanes.py",
    "_gatewright/recorder/ledger.py",
    "_gatewright/recorder/lookups.py",
    "_gatewright/recorder/modules.py",
    "_gatewright/recorder/monitoring.py",
    "_gatewright/recorder/native.py",
    "_gatewright/recorder/native_code.py",
    "_gatewright/recorder/old_objects.py",
    "_gatewright/recorder/once_only.py",
    "_gatewright/recorder/packages.py",
    "_gatewright/recorder/processes.py",
    "_gatewright/recorder/profiling.py",
    "_gatewright/recorder/recorder.py",
    "_gatewright/recorder/reflection.py",
    "_gatewright/recorder/repeats.py",
    "_gatewright/recorder/report.py",
    "_gatewright/recorder/rewrites.py",
    "_gatewright/recorder/run.py",
    "_gatewright/recorder/seccomp.py",
    "_gatewright/recorder/second_pass.py",
    "_gatewright/recorder/session.py",
    "_gatewright/recorder/sources.py",
    "_gatewright/recorder/spy.py",
    "_gatewright/recorder/stand_ins.py",
    "_gatewright/recorder/statuses.py",
    "_gatewright/recorder/steps.py",
    "_gatewright/recorder/twin.py",
    "_gatewright/recorder/variables.py",
];

/// A recording repeats no test after this much of the time limit, so that it can still report.
const SHARE_OF_LIMIT_FOR_REPEATS: f64 = 0.75;

const RECORDER: &str = "_gatewright/recorder";
const MEMORY: &str = "_gatewright/memory";
const SELECTION: &str = "selection";
const HASH_SEED: &str = "PYTHONHASHSEED";
const MODULE: &str = "_gatewright.plugin";

/// Where the plugin leaves what it reports.
pub struct Outputs {
    pub events: PathBuf,
    pub coverage: PathBuf,
    pub marks: PathBuf,
    /// See `Supervision::copies`.
    pub copies: PathBuf,
    /// Where the plugin looks for the tests to run.
    pub selection: PathBuf,
}

/// What the plugin is told. `python/_gatewright/request.py` reads it.
pub struct Request<'a> {
    pub checkout: &'a Path,
    pub checkouts: &'a [PathBuf],
    pub import_roots: &'a ImportRoots,
    pub purpose: Purpose<'a>,
    /// If this is set, the plugin leaves out every test but these.
    pub selection: Option<&'a Targets>,
    /// Whether the plugin waits for that list after its snapshot.
    pub awaits_selection: bool,
    pub load_into_pytest: bool,
    pub timeout: Option<Duration>,
    pub terminal: Option<&'a Terminal>,
    /// What `{output_file}` stands for.
    pub junit_file: &'a Path,
    /// A folder in which Python may keep the plugin's bytecode between runs.
    pub bytecode_cache: Option<&'a Path>,
}

impl Request<'_> {
    /// Writes the plugin below `scratch`, and sets the variables that make Python and pytest load
    /// it. They reach pytest through any wrapper, such as `make` or `uv run`, and mean nothing to
    /// other runners.
    pub fn attach_to(&self, command: &mut Command, scratch: &Path) -> Result<Outputs> {
        let mut added_options = String::new();
        if !matches!(self.terminal, Some(Terminal::AsPytest { .. })) {
            added_options += " --maxfail=0";
        }
        if self.load_into_pytest {
            added_options += &format!(" -p {MODULE}");
        }
        if matches!(self.purpose, Purpose::Collect | Purpose::Snapshot) {
            added_options += " --collect-only";
        }
        if let Some(coverage) = self.purpose.coverage() {
            for option in coverage.pytest_options(self.checkout) {
                added_options += &format!(" {}", quote(&option));
            }
        }
        if !self.purpose.writes_reports() {
            // coverage.py erases its data file as it starts.
            command.env("COVERAGE_FILE", scratch.join("coverage-data"));
        }
        if self.sets_hash_seed() {
            command.env(HASH_SEED, "1");
        }
        let folder = scratch.join("python");
        self.write(&folder, &added_options)
            .context("cannot write to a temporary folder; check TMPDIR")?;

        let mut options = env::var_os("PYTEST_ADDOPTS").unwrap_or_default();
        options.push(added_options);
        let mut python_path = vec![folder.clone()];
        if let Some(inherited) = env::var_os("PYTHONPATH").filter(|path| !path.is_empty()) {
            python_path.extend(env::split_paths(&inherited));
        }
        command
            .env("PYTEST_ADDOPTS", options)
            .env("PYTHONPATH", env::join_paths(python_path)?);
        Ok(Outputs {
            events: folder.join("events"),
            coverage: folder.join("coverage.json"),
            marks: folder.join("marks"),
            copies: folder.join("copies"),
            selection: folder.join(SELECTION),
        })
    }

    /// The order of a set shows in many a value, so two snapshots agree only under the same seed.
    fn sets_hash_seed(&self) -> bool {
        self.purpose.takes_snapshots() && env::var_os(HASH_SEED).is_none()
    }

    fn write(&self, folder: &Path, added_options: &str) -> std::io::Result<()> {
        fs::create_dir_all(folder.join("_gatewright"))?;
        fs::create_dir(folder.join("events"))?;
        write_sources(folder, FILES)?;
        if self.purpose.takes_snapshots() {
            for name in [MEMORY, RECORDER, "marks", "copies"] {
                fs::create_dir(folder.join(name))?;
            }
            write_sources(folder, RECORDER_FILES)?;
        }
        if let Purpose::Record { folders, .. } = self.purpose {
            fs::write(folder.join("folders.json"), serde_json::to_vec(folders)?)?;
        }
        if let Some(cache) = self.bytecode_cache {
            // Without the cache the plugin is only compiled again.
            let _ = link_bytecode(folder, cache);
        }
        if let Some(targets) = self.selection {
            write_selection(&folder.join(SELECTION), targets)?;
        }
        fs::write(
            folder.join("request"),
            self.entries(added_options).as_encoded_bytes(),
        )
    }

    fn entries(&self, added_options: &str) -> OsString {
        let mut entries = OsString::new();
        let mut add = |key: &str, value: &dyn AsRef<OsStr>| {
            entries.extend([key.as_ref(), "=".as_ref(), value.as_ref(), "\0".as_ref()]);
        };
        add("checkout", &self.checkout);
        add("added_options", &added_options);
        for other in self
            .checkouts
            .iter()
            .filter(|other| *other != self.checkout)
        {
            add("other_checkout", other);
        }
        for root in &self.import_roots.folders {
            add("import_root", root);
        }
        for name in &self.import_roots.own_names {
            add("own_name", name);
        }
        if matches!(self.purpose, Purpose::Confirm) {
            add("watch_files", &"");
            let data_file = env::var_os("COVERAGE_FILE").unwrap_or_else(|| ".coverage".into());
            add("first_coverage_file", &data_file);
        }
        add("junit_file", &self.junit_file);
        if self.purpose.writes_reports() {
            add("writes_reports", &"");
        }
        if let Some(coverage) = self.purpose.coverage() {
            for option in coverage.source_options(self.checkout) {
                add("coverage_source", &option);
            }
            for path in &coverage.only_files {
                add("coverage_file", &self.checkout.join(path));
            }
        }
        if self.terminal.is_some() {
            add("has_terminal", &"");
        }
        if let Some(Terminal::AsPytest { first }) = self.terminal {
            add("may_stop_at_failure", &"");
            for test in first {
                add("first", &test.to_string());
            }
        }
        if let Some(limit) = self.timeout {
            let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
            add(
                "wind_up_at",
                &(now + limit.as_secs_f64() * SHARE_OF_LIMIT_FOR_REPEATS).to_string(),
            );
        }
        if self.selection.is_some() || self.awaits_selection {
            add("select", &"");
        }
        if self.purpose.takes_snapshots() {
            add("snapshots", &"");
        }
        if !self.awaits_selection && !self.purpose.reports_start() {
            add("knows_start", &"");
        }
        if self.sets_hash_seed() {
            add("sets_hash_seed", &"");
        }
        let purpose = match self.purpose {
            Purpose::Test { .. }
            | Purpose::Confirm
            | Purpose::TestBase { .. }
            | Purpose::Unrecorded { .. } => "test",
            Purpose::Record { .. } => "record",
            Purpose::Collect | Purpose::Snapshot => "collect",
            Purpose::Probe => "probe",
        };
        add("purpose", &purpose);
        entries
    }
}

/// The plugin may be waiting for this file, so it must appear whole.
pub fn write_selection(file: &Path, targets: &Targets) -> std::io::Result<()> {
    let list: String = targets.iter().map(|(it, _)| format!("{it}\0")).collect();
    let unfinished = file.with_extension("new");
    fs::write(&unfinished, list)?;
    fs::rename(unfinished, file)
}

fn write_sources(folder: &Path, sources: &[(&str, &str)]) -> std::io::Result<()> {
    for (path, text) in sources {
        let mut file = fs::File::create(folder.join(path))?;
        file.write_all(text.as_bytes())?;
        // Python uses kept bytecode only if the source has the time that it had before.
        file.set_modified(UNIX_EPOCH)?;
    }
    Ok(())
}

/// Compiling the plugin would be half of what it adds to a run. Each version has its own folder.
#[cfg(unix)]
fn link_bytecode(folder: &Path, cache: &Path) -> std::io::Result<()> {
    let mut hasher = DefaultHasher::new();
    (FILES, RECORDER_FILES).hash(&mut hasher);
    let version = cache.join(format!("{:016x}", hasher.finish()));
    for package in ["", "_gatewright", MEMORY, RECORDER] {
        if folder.join(package).is_dir() {
            let kept = version.join(package);
            fs::create_dir_all(&kept)?;
            std::os::unix::fs::symlink(kept, folder.join(package).join("__pycache__"))?;
        }
    }
    Ok(())
}

#[cfg(not(unix))]
fn link_bytecode(_folder: &Path, _cache: &Path) -> std::io::Result<()> {
    Ok(())
}

/// Whether pytest's output says that it was told to load the plugin and could not find it.
pub fn failed_to_load(output: &str) -> bool {
    output.contains("No module named '_gatewright'")
}
