//! Brings the test map up to date: plans, runs the plan under the recorder, and writes the map.
//!
//! `record` and `pytest --gatewright` both go through this, and differ only in what they print.

pub mod unrecorded;

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use gw_cli::output;
use gw_files::atomic;
use gw_impact::{
    Earlier, Inputs, Needs, Recording, Selection, Shard, Superseded, Target, Targets, TestMap,
};
use gw_python::Fingerprint;

use crate::maps::{self, Consultation, Listed, MapFile, Probed, Shelf, Sources, TakeSnapshot};
use crate::plan::{self, Basis, Facts, Grounds, MapFindings, Plan, WhyWhole, Widening};
use crate::runner::{Purpose, Runner};
use crate::sides::{HeadSide, Sequel, stale_bytecode};
use crate::test_run::{Test, TestRun};
use crate::tests_to_run::TestsToRun;
use crate::workspace::Workspace;
use crate::{ignored_files, shard_times};

/// What the user has asked of a recording.
#[derive(Default)]
pub struct Request<'a> {
    pub named_maps: &'a [PathBuf],
    pub shard: Option<Shard>,
    pub is_refresh: bool,
    pub is_audit: bool,
    pub junit_copy: Option<PathBuf>,
}

/// What is known before any test has run.
pub struct Before {
    checkout: PathBuf,
    listed: Listed,
    sources: Sources,
    probed: Probed,
    files: Vec<MapFile>,
}

pub struct Update<'a> {
    pub head: HeadSide<'a>,
    pub plan: Plan,
    pub findings: MapFindings,
    workspace: &'a Workspace,
    request: &'a Request<'a>,
    before: Before,
    sequel: Sequel,
    superseded: Vec<Superseded>,
}

impl Before {
    pub fn gather(workspace: &Workspace, runner: &Runner, request: &Request<'_>) -> Result<Self> {
        let paths = workspace.map_paths(request.named_maps);
        // Only the map that is written can be brought up to date. An audit checks them all together.
        let asked = if request.is_audit {
            &paths[..]
        } else {
            &paths[..1]
        };
        let checkout = gw_files::paths::real(&workspace.root)?;
        // Python starts while the files are read.
        let (probed, read) = rayon::join(
            || maps::probe(workspace, runner),
            || {
                let listed = Listed::on_disk(workspace.repo()?)?;
                let sources = Sources::read(&checkout, &listed);
                let files = asked.iter().map(|path| MapFile::read(path)).collect();
                anyhow::Ok((listed, sources, files))
            },
        );
        let (listed, sources, files) = read?;
        let probed = probed?.map_err(|why| anyhow!("cannot record, because {why}"))?;
        let files = maps::for_environment(files, workspace, request.named_maps, &probed)?;
        // The tests must run the very code that the map takes its fingerprints of.
        stale_bytecode::remove(&checkout, listed.contents.keys().map(String::as_str));
        Ok(Self {
            checkout,
            listed,
            sources,
            probed,
            files,
        })
    }

    /// The tests that failed last time, and that can run ahead of all others.
    pub fn earlier_failures(&self) -> Vec<Target> {
        let maps = self.files.iter().flat_map(|file| &file.map);
        maps.flat_map(TestMap::failures_without_prerequisites)
            .collect()
    }
}

impl<'a> Update<'a> {
    pub fn plan(
        workspace: &'a Workspace,
        runner: &'a Runner,
        request: &'a Request<'a>,
        mut before: Before,
    ) -> Result<Self> {
        let mut split = None;
        if let Some(shard) = request.shard {
            split = Some(shard_times::split(
                shard,
                workspace.repo()?,
                &workspace.head,
            )?);
        }
        let head = HeadSide::new(workspace, runner);
        let sequel = Sequel::Record {
            folders: ignored_files::folders_to_watch(&before.checkout),
            junit_copy: request.junit_copy.clone(),
        };
        let take_snapshot = |of| head.snapshot(of, Some(&sequel));
        let needs_selection = request.is_audit || !request.is_refresh;
        let consultation = Consultation {
            needs: Needs {
                split: split.as_ref(),
                repeats_old_failures: !request.is_audit,
                ..Needs::default()
            },
            snapshots: Some(&take_snapshot as &TakeSnapshot<'_>).filter(|_| needs_selection),
            ..consultation(workspace, request)
        };
        let files = std::mem::take(&mut before.files);
        let findings = consultation.ask(files, &before.listed, Ok(&before.probed))?;
        let facts = Facts {
            not_loading: &[],
            grounds: if needs_selection {
                Grounds::Maps(&findings)
            } else {
                Grounds::None(WhyWhole::Refresh)
            },
            changed: &[],
            whole_suite: &workspace.whole_suite,
            takes_targets: runner.command.takes_targets,
            is_audit: request.is_audit,
            split: split.as_ref(),
        };
        let plan = plan::make(&facts, &head)?;
        Ok(Self {
            head,
            plan,
            findings,
            workspace,
            request,
            before,
            sequel,
            superseded: Vec::new(),
        })
    }

    /// A part of the suite starts from other memory than the whole does, so it cannot renew the map
    /// of the whole. Such a run is not recorded, and the map stays as it is.
    pub fn leaves_map(&self) -> bool {
        self.findings.are_of_wider_command && !self.request.is_refresh && !self.request.is_audit
    }

    pub fn run(&self, tests: &TestsToRun) -> Result<TestRun> {
        if tests.is_empty() {
            self.head.write_empty_reports()?;
            return Ok(TestRun::default());
        }
        if !self.leaves_map() {
            let mut purpose = self.sequel.purpose();
            if let Purpose::Record { knows_start, .. } = &mut purpose {
                *knows_start = self.knows_start();
            }
            return self.head.resume_or_run(purpose, "recording", tests);
        }
        let purpose = Purpose::Unrecorded {
            junit_copy: self.request.junit_copy.as_deref(),
            takes_snapshots: tests.picked().is_some(),
        };
        self.head.run_for(purpose, "testing", tests)
    }

    /// A change that acts at import has had its snapshot by now. Only a package differs without one.
    fn knows_start(&self) -> bool {
        earlier(&self.findings, &self.plan).is_some_and(|(map, _)| {
            map.sessions() > 0 && map.has_packages_of(&self.before.probed.installed(Some(map)))
        })
    }

    /// The tests that can see what this run of `tests` has left behind, if it lacks any of them.
    pub fn widening(&self, tests: &TestsToRun, run: &TestRun) -> Result<Option<Widening>> {
        if !self.plan.is_selection() || tests.is_empty() {
            return Ok(None);
        }
        let consultation = consultation(self.workspace, self.request);
        let of_files = consultation.readers_of_written_files(&self.findings)?;
        Ok(Widening::after(
            run,
            None,
            tests,
            &self.findings,
            &of_files,
            &self.plan,
        )?)
    }

    /// A wider run takes the place of this one. The map still learns what it has left behind, or the
    /// same selection would be widened again.
    pub fn supersede(&mut self, tests: &TestsToRun, run: TestRun) {
        self.superseded.push(Superseded {
            tests: tests.picked().cloned().unwrap_or_default(),
            leftovers: run.observed.leftovers.unwrap_or_default(),
            timelines: run.observed.timelines,
        });
    }

    /// Whether a test has failed that only a widening has brought in.
    fn has_added_test_failed(&self, run: &TestRun) -> bool {
        let planned = self.plan.tests().picked();
        let mut failed = run.failed_tests().filter_map(Test::target);
        failed.any(|test| planned.is_some_and(|it| !it.holds(&test)))
    }

    /// Says why no map can be made from this run.
    pub fn why_useless(&self, run: &TestRun, tests: &TestsToRun) -> Option<String> {
        if tests.is_empty() {
            return None;
        }
        let is_whole_suite = matches!(tests, TestsToRun::WholeSuite);
        let has_no_test = run.tests.iter().all(Test::is_whole_path);
        if is_whole_suite
            && has_no_test
            && let Some(file) = run.unloaded_files().next()
        {
            return Some(format!("{} does not load, and no test ran", file.id));
        }
        if !run.has_ended_in_order() {
            return run.cut_short.clone();
        }
        if let Some(why) = run.why_foreign() {
            return Some(why);
        }
        if run.observed.processes.is_empty() && !self.leaves_map() {
            return Some("the recorder did not report".into());
        }
        (is_whole_suite && run.tests.is_empty()).then(|| "pytest found no test".into())
    }

    /// `others` are the tests that exist and did not get to run. The map must know them, or it would
    /// vouch for them.
    pub fn write_map(&mut self, run: TestRun, others: Vec<Target>) -> Result<TestMap> {
        if let Some(error) = &run.observed.snapshot_error {
            output::warning(&format!(
                "memory could not be fingerprinted ({error}), so most changes will run everything"
            ));
        }
        let has_done_harm = self.has_added_test_failed(&run);
        let mut recording = maps::recording_of(run, others)?;
        if !has_done_harm {
            recording.superseded = std::mem::take(&mut self.superseded);
        }
        maps::add_links(&mut recording, &self.before.checkout, &self.before.listed);
        if let Some(why) = recording.why_unwatched() {
            output::warning(&format!(
                "the kernel did not show which files were opened, because {why}; so tests that start a \
                 process always run, and a file with no known reader runs everything"
            ));
        }
        let map = self.build(&recording)?;
        let bytes = map
            .to_bytes()
            .map_err(|why| anyhow!("the new test map {why}; record in shards, with --shard"))?;
        if self.request.named_maps.is_empty() {
            let shelf = Shelf::of(self.workspace.store()?);
            write(&shelf.place_for(&map.setup, &self.before.probed), &bytes)?;
            shelf.prune();
        }
        write(&self.map_path(), &bytes)?;
        Ok(map)
    }

    pub fn map_path(&self) -> PathBuf {
        self.workspace
            .map_paths(self.request.named_maps)
            .swap_remove(0)
    }

    fn build(&mut self, recording: &Recording) -> Result<TestMap> {
        let Before {
            sources, probed, ..
        } = &mut self.before;
        let after = Listed::on_disk(self.workspace.repo()?)?;
        let earlier = earlier(&self.findings, &self.plan);
        let earlier_map = earlier.map(|(map, _)| map);
        sources.add_ignored_modules(recording, earlier_map);
        let mut outdated = Targets::default();
        if let Some((_, selection)) = earlier {
            outdated.extend(&selection.targets);
            outdated.extend(&selection.gone);
        }
        let map = gw_impact::build(&Inputs {
            installed: &probed.installed(earlier_map),
            setup: probed.setup.clone(),
            settings: &sources.settings,
            key: Fingerprint::of(&RandomState::new().hash_one(0).to_le_bytes()),
            files: &sources.files(&after, recording, earlier_map),
            recording,
            earlier: earlier.map(|(map, selection)| Earlier {
                map,
                outdated: &outdated,
                to_load: &selection.to_load,
                head_memory: &self.findings.head_memory,
            }),
        });
        map.map_err(|why| anyhow!("the earlier test map {why}; run `review-gate record --refresh`"))
    }
}

/// The map that a recording brings up to date, and what it has selected.
fn earlier<'f>(findings: &'f MapFindings, plan: &Plan) -> Option<&'f (TestMap, Selection)> {
    let first = findings.fitting.first();
    first.filter(|_| *plan.basis() == Basis::Maps)
}

fn consultation<'a>(workspace: &'a Workspace, request: &Request<'_>) -> Consultation<'a> {
    let maps = workspace.map_paths(request.named_maps);
    Consultation {
        workspace,
        own_files: [&maps, request.junit_copy.as_slice()].concat(),
        needs: Needs::default(),
        snapshots: None,
    }
}

fn write(path: &Path, map: &[u8]) -> Result<()> {
    atomic::write(path, map)
        .with_context(|| format!("cannot write {}; pass another --map", path.display()))
}
