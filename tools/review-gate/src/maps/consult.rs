//! Asks the test maps what a state of the repository needs.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::thread;

use anyhow::{Result, anyhow};
use gw_changes::{ChangeSet, Head};
use gw_cli::output;
use gw_impact::{FileKind, HeadMemory, Memory, Needs, Selection, Setup, Target, TestMap, Unusable};

use crate::maps::changes::Describer;
use crate::maps::contents::Listed;
use crate::maps::file::MapFile;
use crate::maps::setup::{Probed, command_digest, probe};
use crate::maps::shelf;
use crate::plan::{Complaint, MapFindings, MapProblem};
use crate::runner::Runner;
use crate::workspace::Workspace;

const DAMAGED_SNAPSHOT: &str = "the map's snapshot of memory is damaged";

pub struct Consultation<'a> {
    pub workspace: &'a Workspace,
    /// The files that this command reads or writes for itself, such as the maps.
    pub own_files: Vec<PathBuf>,
    pub needs: Needs<'a>,
    /// It is `None` for a command that must not run the project's code.
    pub snapshots: Option<&'a TakeSnapshot<'a>>,
}

/// Which run is to give a snapshot.
#[derive(Clone, Copy)]
pub enum SnapshotOf {
    /// It may stay paused, to go on to the tests.
    ComingRun,
    OwnCollection,
    /// The map is of the whole suite, and the command asks for a part.
    WiderCommand,
}

/// Fingerprints the head's memory, or says why it cannot.
pub type TakeSnapshot<'a> = dyn Fn(SnapshotOf) -> Result<Result<Vec<Memory>, String>> + 'a;

impl Consultation<'_> {
    pub fn read_and_ask(&self, named_maps: &[PathBuf], runner: &Runner) -> Result<MapFindings> {
        let workspace = self.workspace;
        let paths = workspace.map_paths(named_maps);
        let repo = workspace.repo()?;
        // Python, git and the disk each take about as long, so all three are asked at once.
        let (files, listed, probed) = thread::scope(|scope| {
            let listed = scope.spawn(|| Listed::at(repo, &workspace.head));
            // Only pytest can be asked without running its tests, and any other runner has no map.
            let may_probe = runner.command.mentions_pytest();
            let early = may_probe.then(|| scope.spawn(|| probe(workspace, runner)));
            let files: Vec<MapFile> = paths.iter().map(|path| MapFile::read(path)).collect();
            let commands = [runner, &runner.widened()].map(command_digest);
            let is_of_command =
                |map: &TestMap| commands.iter().any(|it| map.setup.command.is_same_as(it));
            let mut maps = files.iter().flat_map(|file| &file.map);
            let probed = match early {
                Some(thread) => joined(thread),
                None if maps.any(is_of_command) => probe(workspace, runner),
                None => Ok(Ok(Probed {
                    setup: Setup {
                        command: command_digest(runner),
                        ..Setup::default()
                    },
                    ..Probed::default()
                })),
            };
            (files, joined(listed), probed)
        });
        let probed = probed?;
        let files = match &probed {
            Ok(probed) => shelf::for_environment(files, workspace, named_maps, probed)?,
            Err(_) => files,
        };
        self.ask(files, &listed?, probed.as_ref().map_err(String::as_str))
    }

    /// `probed` is what the tests would run with now, or says why that is not known.
    pub fn ask(
        &self,
        files: Vec<MapFile>,
        listed: &Listed,
        probed: Result<&Probed, &str>,
    ) -> Result<MapFindings> {
        let wider_setup = probed.ok().and_then(|it| setup_of_wider_maps(&files, it));
        let setup = probed.map(|probed| wider_setup.unwrap_or(&probed.setup));
        let always_run = &self.workspace.settings.always_run;
        let project = self.workspace.project()?;
        let describer = Describer::new(
            self.workspace,
            &self.workspace.head,
            &project,
            listed,
            &self.own_files,
        )?;
        let changed_paths = RefCell::new(BTreeSet::new());
        let select = |map: &TestMap, memory: HeadMemory<'_>| {
            let mut changes = describer.changes_since(map);
            changed_paths
                .borrow_mut()
                .extend(changes.iter().map(|it| it.path.clone()));
            if let ChangeSet::Listed(paths) = &self.workspace.change {
                let paths = paths.iter().map(ToString::to_string);
                changes.extend(describer.assumed_changes(map, paths));
            }
            let installed = probed.ok().map(|probed| probed.installed(Some(map)));
            map.select(
                &changes,
                Needs {
                    installed: installed.as_ref(),
                    memory,
                    always: Some(always_run),
                    ..self.needs
                },
            )
        };

        let mut findings = MapFindings {
            are_of_wider_command: wider_setup.is_some(),
            ..MapFindings::default()
        };
        let mut unfit = Vec::new();
        for MapFile { path, map } in files {
            let problem = match map {
                Err(problem) => problem,
                Ok(map) => match (misfit(&map, setup), map) {
                    (Some(problem), map) => {
                        unfit.push(map);
                        problem
                    }
                    (None, map) => match select(&map, HeadMemory::NotAsked) {
                        Ok(selection) => {
                            findings.fitting.push((map, selection));
                            continue;
                        }
                        Err(why) => MapProblem::Unusable(why),
                    },
                },
            };
            findings.complaints.push(Complaint { path, problem });
        }
        self.compare_memory(&mut findings, select)?;
        findings.known = match findings.fitting.as_slice() {
            [] => MapFindings::tests_of(unfit.iter()),
            fitting => MapFindings::tests_of(fitting.iter().map(|(map, _)| map)),
        };
        if !findings.fitting.is_empty() && !always_run.is_empty() {
            let known = Vec::from_iter(findings.known.iter().map(|test| &test.target));
            for entry in always_run.unknown(&known) {
                output::warning(&format!(
                    "`always_run` names {entry}, which is no recorded test; give its path from the repository's root"
                ));
            }
        }
        findings.changed_paths = changed_paths.take();
        findings.not_checked_out = listed.not_checked_out.clone();
        Ok(findings)
    }

    /// Selects again with the head's snapshot, if any map needs that.
    fn compare_memory(
        &self,
        findings: &mut MapFindings,
        select: impl Fn(&TestMap, HeadMemory<'_>) -> Result<Selection, Unusable>,
    ) -> Result<()> {
        let fitting = &mut findings.fitting;
        let is_needed = fitting.iter().any(|(_, it)| it.lacks_snapshot());
        let Some(take_snapshot) = self.snapshots.filter(|_| is_needed) else {
            return Ok(());
        };
        let select_again = |fitting: &mut [(TestMap, Selection)], memory: HeadMemory<'_>| {
            for (map, selection) in fitting {
                // A map's own snapshot is read only now. If that is damaged, everything runs.
                *selection = select(map, memory)
                    .or_else(|_| select(map, HeadMemory::Unavailable(DAMAGED_SNAPSHOT)))
                    .map_err(|why| {
                        anyhow!("a test map {why}; run `review-gate record --refresh`")
                    })?;
            }
            anyhow::Ok(())
        };
        let (first, second) = if findings.are_of_wider_command {
            (SnapshotOf::WiderCommand, SnapshotOf::WiderCommand)
        } else if fitting.iter().all(|(map, _)| map.sessions() == 1) {
            (SnapshotOf::ComingRun, SnapshotOf::OwnCollection)
        } else {
            // A paused session would keep a later one of the same command from starting.
            (SnapshotOf::OwnCollection, SnapshotOf::OwnCollection)
        };
        let mut memory = match take_snapshot(first)? {
            Ok(memory) => memory,
            Err(why) => return select_again(fitting, HeadMemory::Unavailable(&why)),
        };
        select_again(fitting, HeadMemory::Seen(&memory))?;
        if fitting
            .iter()
            .any(|(_, it)| it.may_gain_by_second_snapshot())
            && let Ok(again) = take_snapshot(second)?
        {
            for (session, again) in memory.iter_mut().zip(&again) {
                session.note_unsteady_slots(again);
            }
            select_again(fitting, HeadMemory::Seen(&memory))?;
        }
        findings.head_memory = memory;
        Ok(())
    }

    /// The tests that use a file which a run has written since the maps were asked.
    pub fn readers_of_written_files(&self, findings: &MapFindings) -> Result<Vec<Selection>> {
        let workspace = self.workspace;
        let listed = Listed::at(workspace.repo()?, &workspace.head)?;
        let project = workspace.project()?;
        let describer = Describer::new(
            workspace,
            &workspace.head,
            &project,
            &listed,
            &self.own_files,
        )?;
        let mut selections = Vec::new();
        for (map, _) in &findings.fitting {
            let mut written = describer.changes_since(map);
            written.retain(|it| {
                it.kind != FileKind::Leftover && !findings.changed_paths.contains(&it.path)
            });
            selections.push(map.readers_of_files(&written)?);
        }
        Ok(selections)
    }

    /// Those of `tests` that something has reached between a map and the commit `base`. Such a test
    /// may have been removed before the change.
    pub fn reached_before<'t>(
        &self,
        base: &str,
        findings: &MapFindings,
        tests: &[&'t Target],
    ) -> Result<Vec<&'t Target>> {
        let base = Head::Commit(base.to_owned());
        let listed = Listed::at(self.workspace.repo()?, &base)?;
        let project = self.workspace.project()?;
        let describer = Describer::new(self.workspace, &base, &project, &listed, &self.own_files)?;
        let mut reached = Vec::new();
        for (map, _) in &findings.fitting {
            let selection = map.select(&describer.changes_since(map), self.needs)?;
            let reaches = |test: &&Target| {
                selection.whole_because().is_some()
                    || selection.gone.holds(test)
                    || matches!(
                        selection.targets.reason_for(test),
                        Some(gw_impact::Reason::Reached(_))
                    )
            };
            reached.extend(tests.iter().copied().filter(reaches));
        }
        Ok(reached)
    }
}

/// A map of the whole suite serves a command that asks for a part, unless that part has its own.
fn setup_of_wider_maps<'p>(files: &[MapFile], probed: &'p Probed) -> Option<&'p Setup> {
    let has_map_of = |setup: &Setup| {
        let mut maps = files.iter().flat_map(|file| &file.map);
        maps.any(|map| map.setup.difference_from(setup).is_none())
    };
    let wider = probed.wider_setup.as_ref()?;
    (has_map_of(wider) && !has_map_of(&probed.setup)).then_some(wider)
}

fn misfit(map: &TestMap, now: Result<&Setup, &str>) -> Option<MapProblem> {
    match now {
        _ if map.is_outdated => Some(MapProblem::Outdated),
        Ok(now) => map.setup.difference_from(now).map(MapProblem::OtherSetup),
        Err(why) => Some(MapProblem::UnknownEnvironment(why.to_owned())),
    }
}

/// Reads the maps for a command that runs no test, and asks them about no change.
pub fn of_any_environment(paths: &[PathBuf]) -> Result<MapFindings> {
    let mut findings = MapFindings::default();
    for path in paths {
        let MapFile { path, map } = MapFile::read(path);
        let with_selection = map.and_then(|map| {
            let selection = map.select(&[], Needs::estimate());
            Ok((map, selection.map_err(MapProblem::Unusable)?))
        });
        findings.fitting.push(with_selection.map_err(|problem| {
            let complaint = Complaint { path, problem };
            anyhow!("{complaint}; run `review-gate record` first")
        })?);
    }
    findings.known = MapFindings::tests_of(findings.fitting.iter().map(|(map, _)| map));
    Ok(findings)
}

fn joined<T>(thread: thread::ScopedJoinHandle<'_, T>) -> T {
    thread
        .join()
        .unwrap_or_else(|cause| std::panic::resume_unwind(cause))
}
