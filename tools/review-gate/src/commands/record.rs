//! `record`: runs the plan under the recorder, and writes the test map.

mod always_run;
mod summary;
mod unrecorded;

use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use gw_cli::{Common, Outcome, output};
use gw_files::atomic;
use gw_impact::{
    Earlier, Inputs, Memory, Needs, Reason, Recording, Selection, State, Target, Targets, TestMap,
    TimedTest,
};
use gw_python::Fingerprint;

use crate::args::RecordArgs;
use crate::decide::audit::Audit;
use crate::maps::{self, Consultation, Listed, MapFile, Probed, Sources, TakeSnapshot};
use crate::plan::{self, Basis, Checkout, Facts, Grounds, WhyWhole, Widening};
use crate::render::failures;
use crate::runner::Purpose;
use crate::sides::{HeadSide, Sequel, stale_bytecode};
use crate::test_run::{Test, TestRun};
use crate::tests_to_run::{Membership, TestsToRun};
use crate::workspace::{RunnerFlags, Workspace};
use crate::{ignored_files, shard_times};
use always_run::AlwaysRun;
use summary::Summary;

/// This is what `--junitxml` holds when the map was up to date and no test ran.
const EMPTY_JUNIT: &str = "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n\
                           <testsuites><testsuite name=\"pytest\" tests=\"0\"/></testsuites>\n";

pub fn run(args: &RecordArgs, common: &Common) -> Result<Outcome> {
    let workspace = Workspace::of_checkout(&args.command)?;
    let repo = workspace.repo()?;
    let paths = workspace.map_paths(&args.maps.paths);
    // The usual map's place is the program's own, so whatever is there may be replaced.
    if let Some(named) = args.maps.paths.first() {
        maps::check_replaceable(named)?;
    }
    let flags = RunnerFlags {
        timeout: args.timeout,
        ..RunnerFlags::default()
    };
    let runner = workspace.runner(&args.command, &flags)?;
    let listed = Listed::on_disk(repo)?;
    let checkout = workspace.root.canonicalize()?;
    let mut sources = Sources::read(&checkout, &listed);
    let probed =
        maps::probe(&workspace, &runner)?.map_err(|why| anyhow!("cannot record, because {why}"))?;

    let split = args
        .maps
        .shard
        .map(|shard| shard_times::split(shard, repo, &workspace.head));
    let split = split.transpose()?;
    // The tests must run the very code that the map takes its fingerprints of.
    stale_bytecode::remove(&checkout, listed.contents.keys().map(String::as_str));
    let head = HeadSide::new(&workspace, &runner);
    let recording = Sequel::Record {
        folders: ignored_files::folders_to_watch(&checkout),
        junit_copy: args.junitxml.clone(),
    };
    let take_snapshot = |may_pause| match may_pause {
        true => head.snapshot_and_pause(recording.clone()),
        false => head.snapshot(),
    };
    let needs_selection = args.audit || !args.refresh;
    let consultation = Consultation {
        workspace: &workspace,
        own_files: [&paths, args.junitxml.as_slice()].concat(),
        needs: Needs {
            split: split.as_ref(),
            ..Needs::default()
        },
        snapshots: Some(&take_snapshot as &TakeSnapshot<'_>).filter(|_| needs_selection),
    };
    // Only the map that is written can be brought up to date. An audit checks them all together.
    let asked = if args.audit { &paths[..] } else { &paths[..1] };
    let files = asked.iter().map(|path| MapFile::read(path)).collect();
    let findings = consultation.ask(files, &listed, Ok(&probed))?;
    let facts = Facts {
        grounds: if args.refresh && !args.audit {
            Grounds::None(WhyWhole::Refresh)
        } else {
            Grounds::Maps(&findings)
        },
        changed: &[],
        whole_suite: &workspace.whole_suite,
        takes_targets: runner.command.takes_targets,
        is_audit: args.audit,
        split: split.as_ref(),
    };
    let plan = plan::make(&facts, &head)?;

    let junit_copy = args.junitxml.as_deref();
    let mut tests = plan.tests().clone();
    let mut run = record(&head, &tests, recording.purpose())?;
    let mut widenings = 0;
    while plan.is_selection()
        && let Some(widening) = Widening::after(
            &run,
            &tests,
            &findings,
            &consultation.readers_of_written_files(&findings)?,
            plan.split(),
        )?
    {
        output::aside(&format!(
            "more tests are recorded, because {}",
            widening.why
        ));
        tests = widening.following(widenings).tests;
        widenings += 1;
        run = record(&head, &tests, recording.purpose())?;
    }
    let unrecorded = unrecorded::run_if_in_doubt(&head, &tests, &run, junit_copy)?;
    let judged = unrecorded.as_ref().unwrap_or(&run);
    let failed: Vec<Test> = judged.failed_tests().cloned().collect();
    failures::show(&failures::tracebacks(failed.iter(), &judged.output), common)?;
    let now_skipped = skipped_by_broken_import(&run, &findings.known);
    let tests_recorded = run.tests.iter().filter(|it| !it.is_whole_path()).count();
    if let Some(error) = &run.observed.snapshot_error {
        output::warning(&format!(
            "memory could not be fingerprinted ({error}), so most changes will run everything; please report this bug"
        ));
    }
    let mut others = Vec::new();
    if split.is_some() {
        others = left_to_others(&head, &tests)?;
    }
    let mut recording = maps::recording_of(run, others)?;
    maps::add_links(&mut recording, &checkout, &listed);
    if let Some(why) = recording.why_unwatched() {
        output::warning(&format!(
            "the kernel did not show which files were opened, because {why}; so tests that start a \
             process always run, and a file with no known reader runs everything"
        ));
    }
    let earlier = findings
        .fitting
        .first()
        .filter(|_| *plan.basis() == Basis::Maps);
    let map = build(
        &mut sources,
        &Listed::on_disk(repo)?,
        probed,
        &recording,
        earlier,
        &findings.head_memory,
    )?;
    write(&map, &paths[0])?;

    let summary = Summary {
        map: paths[0].clone(),
        tests_recorded,
        tests_in_map: map.timed_tests().map(|test| test.cases as usize).sum(),
        audit: plan.audited().map(|audited| Audit::of(audited, &failed)),
        why_whole: plan.basis().why_whole().cloned(),
        always_run: AlwaysRun::of(&map)?,
        failed,
        now_skipped,
    };
    summary.print(common)?;
    let has_missed = summary
        .audit
        .as_ref()
        .is_some_and(|it| !it.left_out.is_empty());
    let is_blocked = has_missed
        || (args.block && !(summary.failed.is_empty() && summary.now_skipped.is_empty()));
    Ok(Outcome::pass_if(!is_blocked))
}

fn record(head: &HeadSide<'_>, tests: &TestsToRun, purpose: Purpose<'_>) -> Result<TestRun> {
    if tests.is_empty() {
        head.write_empty_reports()?;
        if let Some(file) = purpose.junit_copy() {
            atomic::write(file, EMPTY_JUNIT.as_bytes()).with_context(|| {
                format!("cannot write {}; pass another --junitxml", file.display())
            })?;
        }
        return Ok(TestRun::default());
    }
    let run = head.resume_or_run(purpose, "recording", tests)?;
    if let Some(why) = why_useless(&run, tests) {
        let mut diagnosis = failures::tracebacks(run.failed_tests(), &run.output);
        if diagnosis.is_empty() {
            diagnosis = failures::last_lines(&run.output);
        }
        output::aside(&diagnosis);
        bail!("the map is left as it was, because {why}; mend that, and record again");
    }
    Ok(run)
}

/// The tests that passed in an earlier map, and are skipped now that a module of the project does not
/// load. The new map takes the skip for granted, so this is the only time that it can be noticed.
fn skipped_by_broken_import(run: &TestRun, known: &[TimedTest]) -> Vec<String> {
    if run.failed_imports().next().is_none() {
        return Vec::new();
    }
    let skipped = run.tests.iter().filter(|test| test.was_skipped());
    let skipped = Targets::all_for(skipped.filter_map(Test::target), &Reason::InQuestion);
    let has_turned = |test: &&TimedTest| test.state == State::Passed && skipped.holds(&test.target);
    known
        .iter()
        .filter(has_turned)
        .map(|test| test.target.to_string())
        .collect()
}

/// Says why no map can be made from this run.
fn why_useless(run: &TestRun, tests: &TestsToRun) -> Option<String> {
    let is_whole_suite = matches!(tests, TestsToRun::WholeSuite);
    let has_no_test = run.tests.iter().all(Test::is_whole_path);
    if is_whole_suite
        && has_no_test
        && let Some(file) = run.unloaded_files().next()
    {
        return Some(format!("{} does not load, and no test ran", file.id));
    }
    if let Some(why) = run.cut_short.clone().or_else(|| run.why_foreign()) {
        return Some(why);
    }
    if run.observed.processes.is_empty() {
        return Some("the recorder did not report".into());
    }
    (is_whole_suite && run.tests.is_empty()).then(|| "pytest found no test".into())
}

/// A shard's map must know the tests that it did not run, or it would vouch for them.
fn left_to_others(head: &HeadSide<'_>, tests: &TestsToRun) -> Result<Vec<Target>> {
    let mut collected = head.collect(&TestsToRun::WholeSuite)?.context(
        "the map is left as it was, because the suite does not load; run pytest to see why",
    )?;
    let planned = Membership::of(tests);
    collected.retain(|test| !planned.has_target(test));
    Ok(collected)
}

/// `after` is what git lists now that the tests have run.
fn build(
    sources: &mut Sources<'_>,
    after: &Listed,
    probed: Probed,
    recording: &Recording,
    earlier: Option<&(TestMap, Selection)>,
    head_memory: &[Memory],
) -> Result<TestMap> {
    let earlier_map = earlier.map(|(map, _)| map);
    sources.add_ignored_modules(recording, earlier_map);
    let mut outdated = Targets::default();
    if let Some((_, selection)) = earlier {
        outdated.extend(&selection.targets);
        outdated.extend(&selection.gone);
    }
    let map = gw_impact::build(&Inputs {
        installed: &probed.installed(earlier_map),
        setup: probed.setup,
        settings: &sources.settings,
        key: Fingerprint::of(&RandomState::new().hash_one(0).to_le_bytes()),
        files: &sources.files(after, recording, earlier_map),
        recording,
        earlier: earlier.map(|(map, selection)| Earlier {
            map,
            outdated: &outdated,
            to_load: &selection.to_load,
            head_memory,
        }),
    });
    map.map_err(|why| anyhow!("the earlier test map {why}; pass --refresh"))
}

fn write(map: &TestMap, path: &Path) -> Result<()> {
    let bytes = map
        .to_bytes()
        .map_err(|why| anyhow!("the new test map {why}; record in shards, with --shard"))?;
    atomic::write(path, &bytes)
        .with_context(|| format!("cannot write {}; pass another --map", path.display()))
}
