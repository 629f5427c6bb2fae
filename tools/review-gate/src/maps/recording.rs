//! Gathers what a new map is built from: the source as it was before the run, and what the run saw.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Result, bail};
use gw_changes::path_from_root;
use gw_impact::{
    Content, Origin, Recording, SharedSettings, SourceFile, State, Target, TestMap, TestResult,
    Trace,
};
use gw_junit::Status;
use gw_project::{RepoPath, is_shared_settings};
use gw_python::Definitions;
use rayon::prelude::*;

use crate::ignored_files;
use crate::maps::changes::parse;
use crate::maps::contents::{Listed, content_on_disk, entries_on_disk};
use crate::maps::kinds::fingerprint_of_settings;
use crate::test_run::TestRun;

/// The repository's files as they were when the recording began.
pub struct Sources {
    root: PathBuf,
    listed: BTreeMap<String, Content>,
    modules: BTreeMap<String, Definitions>,
    /// For each file that many tools share, the part of it that matters to the tests.
    pub settings: BTreeMap<String, SharedSettings>,
    read_at: SystemTime,
}

fn parse_all<'p>(
    root: &Path,
    paths: impl Iterator<Item = &'p str>,
) -> BTreeMap<String, Definitions> {
    let python: Vec<&str> = paths.filter(|path| path.ends_with(".py")).collect();
    let parse_file = |path: &str| {
        let file = root.join(path);
        // What a link points to is loaded, and is parsed under its own name.
        file.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
        Some((path.to_owned(), parse(&fs::read(file).ok()?)?))
    };
    python.into_par_iter().filter_map(parse_file).collect()
}

impl Sources {
    pub fn read(root: &Path, listed: &Listed) -> Self {
        let listed = &listed.contents;
        let read_at = SystemTime::now();
        let modules = parse_all(root, listed.keys().map(String::as_str));
        let mut settings = BTreeMap::new();
        for path in listed
            .keys()
            .filter(|it| is_shared_settings(RepoPath::new(it)))
        {
            if let Ok(bytes) = fs::read(root.join(path)) {
                settings.insert(path.clone(), fingerprint_of_settings(path, &bytes));
            }
        }
        Self {
            settings,
            root: root.to_owned(),
            listed: listed.clone(),
            modules,
            read_at,
        }
    }

    /// Parses the modules that git ignores, such as generated ones, now that the run has named them.
    pub fn add_ignored_modules(&mut self, recording: &Recording, earlier: Option<&TestMap>) {
        let loaded = recording.modules().map(|module| module.file.as_str());
        let named = loaded.chain(earlier.into_iter().flat_map(TestMap::paths_on_disk));
        let ignored: BTreeSet<&str> = named
            .filter(|path| !self.listed.contains_key(*path))
            .collect();
        self.modules
            .append(&mut parse_all(&self.root, ignored.into_iter()));
    }

    /// Describes every path that the new map needs. `after` is what git lists after the run.
    pub fn files(
        &self,
        after: &Listed,
        recording: &Recording,
        earlier: Option<&TestMap>,
    ) -> BTreeMap<String, SourceFile<'_>> {
        let mut files = BTreeMap::new();
        let processes = recording.processes.iter();
        let mut outputs: HashSet<&str> = processes
            .flat_map(|process| &process.written)
            .map(String::as_str)
            .collect();
        let (after, ignored_modules) = (&after.contents, &after.ignored_modules);
        for (path, before) in &self.listed {
            // The tests may have used either version of a file that was edited as they ran, even if it
            // was changed back.
            let was_touched =
                self.was_written_since(self.read_at, path) && !outputs.contains(path.as_str());
            let content = if after.get(path) == Some(before) && !was_touched {
                *before
            } else {
                Content::Unsteady
            };
            files.insert(path.clone(), self.file(path, content, Origin::Git));
        }

        outputs.extend(earlier.into_iter().flat_map(TestMap::outputs));
        // What the test command builds before it starts pytest is an input like any other file.
        let starts = recording.processes.iter().map(|process| process.started_at);
        let start = starts
            .filter_map(|it| Duration::try_from_secs_f64(it).ok())
            .min();
        let start = start.map_or(self.read_at, |since_1970| UNIX_EPOCH + since_1970);
        let is_output = |path: &str| outputs.contains(path) || self.was_written_since(start, path);
        let appeared = after
            .keys()
            .map(String::as_str)
            .filter(|path| !path.ends_with(".py"));
        let earlier_paths = earlier.into_iter().flat_map(TestMap::paths_outside_git);
        for path in recording
            .paths()
            .into_iter()
            .chain(appeared)
            .chain(earlier_paths)
        {
            if !files.contains_key(path) {
                files.insert(path.to_owned(), self.unlisted_file(path, is_output(path)));
            }
        }

        // The map must know those that pytest has passed over, or they would be new every time.
        for path in ignored_modules {
            if !files.contains_key(path) {
                files.insert(
                    path.clone(),
                    self.file(path, Content::Absent, Origin::Unwatched),
                );
            }
        }
        let listed_now = recording.traces.iter().flat_map(Trace::listed_folders);
        for folder in listed_now.chain(earlier.into_iter().flat_map(TestMap::listed_folders)) {
            for path in entries_on_disk(&self.root, folder) {
                files
                    .entry(path)
                    .or_insert_with_key(|path| self.unlisted_file(path, is_output(path)));
            }
        }
        files
    }

    fn file(&self, path: &str, content: Content, origin: Origin) -> SourceFile<'_> {
        SourceFile {
            content,
            origin,
            definitions: self.modules.get(path),
        }
    }

    fn unlisted_file(&self, path: &str, is_output: bool) -> SourceFile<'_> {
        let inside = format!("{path}/");
        let next_listed = self.listed.range(inside.clone()..).next();
        if path.is_empty() || next_listed.is_some_and(|(next, _)| next.starts_with(&inside)) {
            return self.file(path, Content::Folder, Origin::Unwatched);
        }
        let on_disk = self.root.join(path);
        if is_output || ignored_files::is_in_cache_folder(path) {
            return self.file(path, Content::Absent, Origin::Unwatched);
        }
        self.file(path, content_on_disk(&on_disk), Origin::Disk)
    }

    /// A time in the future says nothing.
    fn was_written_since(&self, start: SystemTime, path: &str) -> bool {
        let modified = self.root.join(path).metadata().and_then(|it| it.modified());
        modified.is_ok_and(|time| time >= start && time <= SystemTime::now())
    }
}

/// `others` are the tests that did not get to run, such as those of other shards.
pub fn recording_of(run: TestRun, others: Vec<Target>) -> Result<Recording> {
    let traced: HashSet<&Target> = run
        .observed
        .traces
        .iter()
        .filter_map(|trace| trace.actor.as_test())
        .collect();
    let test_files: HashSet<&String> = run.tests.iter().map(|test| &test.file).collect();
    let has_broken_module = run.failed_imports().any(|it| !test_files.contains(it));
    let mut results = Vec::new();
    for test in &run.tests {
        let Some(target) = test.target().filter(|it| Path::new(&it.file).is_relative()) else {
            bail!(
                "{} is not a pytest test of this repository, so no change could be traced to it",
                test.id
            );
        };
        let state = match test.status {
            // The skip may be the doing of a change that is yet to be judged.
            Status::Skipped if has_broken_module => State::NotRecorded,
            Status::Skipped => State::Skipped,
            // A flaky test's next run may fail, and take other paths.
            Status::Passed if traced.contains(&target) => State::Passed,
            Status::Passed => State::NotRecorded,
            _ => State::Failed,
        };
        results.push(TestResult {
            target,
            state,
            seconds: test.seconds,
        });
    }
    results.extend(others.into_iter().map(|target| TestResult {
        target,
        state: State::NotRecorded,
        seconds: 0.0,
    }));
    Ok(Recording {
        traces: run.observed.traces,
        processes: run.observed.processes,
        results,
        memory: run.observed.memory,
        leftovers: run.observed.leftovers.unwrap_or_default(),
        timelines: run.observed.timelines,
        superseded: Vec::new(),
        unwatched_because: run.observed.unwatched_because,
    })
}

/// The kernel names only the file at the end of a link. Whoever opened that may have gone through the link.
pub fn add_links(recording: &mut Recording, root: &Path, listed: &Listed) {
    let mut links_by_target: BTreeMap<String, Vec<&String>> = BTreeMap::new();
    for link in &listed.symlinks {
        links_by_target
            .entry(path_from_root(root, &root.join(link)))
            .or_default()
            .push(link);
    }
    for trace in &mut recording.traces {
        for paths in [
            &mut trace.read_by_child,
            &mut trace.imported_by_child,
            &mut trace.read_by_library,
        ] {
            let links = paths
                .iter()
                .filter_map(|path| links_by_target.get(path))
                .flatten();
            let links: Vec<String> = links.map(ToString::to_string).collect();
            paths.extend(links);
        }
    }
}
