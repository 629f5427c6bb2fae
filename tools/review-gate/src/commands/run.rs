//! `run`: tests the change, logs the verdict, and blocks if the policy says so.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use gw_changes::ChangeSet;
use gw_cli::{Common, Outcome, output};
use gw_files::journal;
use gw_project::Role;

use crate::args::{PolicyArgs, TestArgs};
use crate::coverage::Coverage;
use crate::decide::audit::Audit;
use crate::decide::gate;
use crate::decide::verdict::{Blocking, Decision, Report, Verdict};
use crate::evidence::Evidence;
use crate::gather::{self, Planned, Wishes};
use crate::plan::Plan;
use crate::runner::Runner;
use crate::sides::{Base, HeadSide, Sides, Tested};
use crate::test_run::RunState;
use crate::workspace::{RunnerFlags, Workspace};
use crate::{render, runner, spec_kitty};

pub fn run(args: &TestArgs, policy: &PolicyArgs, common: &Common) -> Result<Outcome> {
    let workspace = Workspace::of_change(&args.scope)?;
    let usual_log = workspace.store()?.usual_evidence_log();
    // The config's limit is meant for a change's tests, and an audit runs all of them.
    let configured_timeout = workspace.settings.timeout.filter(|_| !policy.audit);
    let flags = RunnerFlags {
        setup_command: args.setup_command.as_ref(),
        timeout: args.timeout.or(configured_timeout),
        python: None,
    };
    let runner = workspace.runner(&args.scope.command, &flags)?;
    let wishes = Wishes {
        is_audit: policy.audit,
        runs_tests: true,
        shows_files_that_do_not_load: false,
        measures_coverage: policy.coverage.is_some(),
        is_skipped: why_skipped(policy).is_some(),
        outputs: [policy.evidence.as_slice(), policy.coverage.as_slice()].concat(),
    };
    let mut head = HeadSide::new(&workspace, &runner);
    if let Some(report) = &policy.coverage {
        let (project, folder) = (workspace.project()?, workspace.folder.path());
        let mut coverage = Coverage::start(report, workspace.repo()?, &project, folder)?;
        if gather::asks_maps(&workspace, &args.scope) && !policy.audit {
            coverage.report_only_on(&workspace.changed);
        }
        head.coverage = Some(coverage);
    }
    let planned = gather::plan_for_change(&workspace, &runner, &head, &args.scope, &wishes)?;
    let plan = &planned.plan;

    let (tested, mut report) = match why_skipped(policy) {
        Some(why) => (
            Tested::of(&workspace)?,
            Report::without_run(Verdict::Skipped, why),
        ),
        None => examine(&workspace, &runner, head, &planned, args, policy)?,
    };
    if runner::was_interrupted() {
        report = Report::without_run(Verdict::Incomplete, "the run was interrupted");
        report.state = RunState::Cancelled;
    }

    let blocking = blocking(&workspace, plan, policy);
    let audit = plan
        .audited()
        .map(|audited| Audit::of(audited, &report.blame.new));
    let has_failed_audit = audit
        .as_ref()
        .is_some_and(|audit| !audit.left_out.is_empty() || report.verdict.is_undecided());
    let evidence = Evidence {
        decision: Decision::of(
            blocking.blocks(report.verdict) || has_failed_audit,
            policy.force,
        ),
        audit,
        report,
        blocking,
        is_forced: policy.force,
        plan,
        base_commit: workspace.range().ok().map(|range| range.base.as_str()),
        tested,
        runner: &runner,
        current_folder: workspace.current_folder(),
    };
    publish(
        &evidence,
        policy.evidence.clone().unwrap_or(usual_log),
        common,
    )?;
    // Whatever follows `review-gate run &&` must not go ahead after Ctrl-C.
    ensure!(
        !runner::was_interrupted(),
        "interrupted; run it again, or pass --skip"
    );
    Ok(Outcome::pass_if(evidence.decision != Decision::Block))
}

fn why_skipped(policy: &PolicyArgs) -> Option<&'static str> {
    if policy.skip {
        return Some("--skip was given");
    }
    if spec_kitty::asks_to_skip() {
        return Some("SPEC_KITTY_SKIP_PRE_REVIEW_GATE is set");
    }
    None
}

fn blocking(workspace: &Workspace, plan: &Plan, policy: &PolicyArgs) -> Blocking {
    let settings = &workspace.settings;
    if policy.strict || settings.strict {
        // A test may read a document, so the suite runs. But where the user has not said which
        // tests matter, documents alone are no cause to block for want of a verdict.
        let changed = &workspace.changed;
        let only_documents =
            !changed.is_empty() && changed.iter().all(|file| file.role == Role::Document);
        if only_documents && plan.basis().why_whole().is_some() {
            return Blocking::OnNewFailures;
        }
        return Blocking::Strict;
    }
    if policy.block || settings.block == Some(true) {
        return Blocking::OnNewFailures;
    }
    Blocking::Never
}

fn examine(
    workspace: &Workspace,
    runner: &Runner,
    head: HeadSide<'_>,
    planned: &Planned,
    args: &TestArgs,
    policy: &PolicyArgs,
) -> Result<(Tested, Report)> {
    let plan = &planned.plan;
    // Both wait for git, and both must see the files before any test can change them.
    let (tested, prepared) = std::thread::scope(|scope| {
        let tested = scope.spawn(|| Tested::of(workspace));
        let prepared = head.prepare();
        let tested = tested.join();
        (
            tested.unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            prepared,
        )
    });
    let tested = tested?;
    if let Err(error) = prepared {
        let report = Report::without_run(Verdict::Incomplete, format!("{error:#}"));
        return Ok((tested, report));
    }
    let base = Base::new(workspace, runner);
    if let (Ok(base), true) = (&base, args.refresh) {
        base.forget_stored(plan.tests());
    }
    let mut edited_by_ci = Vec::new();
    if args.scope.change.range.revisions().follows_event() {
        edited_by_ci = tested.apart_from_commits(workspace)?;
    }
    let mut sides = Sides {
        workspace,
        runner,
        plan,
        findings: &planned.findings,
        edited_by_ci,
        head,
        base,
        spec_kitty_baseline: spec_kitty_baseline(args, policy),
    };

    if plan.tests().is_empty() {
        sides.head.write_empty_reports()?;
    } else if runner.command.takes_targets || plan.tests().picked().is_some() {
        output::aside(&render::plan::summary(plan, planned.estimate(workspace)));
    } else {
        output::aside("the test command has no {targets}, so all of it runs");
    }
    let mut report = gate::decide(&mut sides, plan, workspace.settings.retries)?;

    for copy in sides
        .head
        .usage
        .iter()
        .flat_map(|usage| &usage.passed_over_copies)
    {
        report.warnings.push(format!(
            "the tests ran this checkout's code, and not the copy in {copy} that plain pytest \
             would import; `pip install -e .` makes the two agree"
        ));
    }
    if let ChangeSet::Unresolved(why) = &workspace.change {
        report.verdict = Verdict::UnverifiedBaseline;
        report.reason = Some(why.to_string());
    }
    Ok((tested, report))
}

/// The file that `--baseline` names, or else the one in the folder named after the work package.
fn spec_kitty_baseline(args: &TestArgs, policy: &PolicyArgs) -> Option<PathBuf> {
    if let Some(named) = &policy.baseline {
        return Some(named.clone());
    }
    let usual = args
        .scope
        .wp
        .as_ref()?
        .with_extension("")
        .join("baseline-tests.json");
    usual.exists().then_some(usual)
}

/// Appends the evidence to the log, and prints it. A log that cannot be written is reported last, so
/// that the verdict is not lost with it.
fn publish(evidence: &Evidence<'_>, log: PathBuf, common: &Common) -> Result<()> {
    let mut document = evidence.json();
    document["at"] = jiff::Timestamp::now().to_string().into();
    let line = output::json_line(&document)?;
    let folder_made = log.parent().map_or(Ok(()), std::fs::create_dir_all);
    let appended = folder_made.and_then(|()| journal::append(&log, &line));

    for warning in &evidence.report.warnings {
        output::warning(warning);
    }
    render::failures::show(&render::verdict::diagnosis(evidence), common)?;
    if common.json {
        output::bytes(line.as_bytes())?;
    } else {
        output::text(&render::verdict::text(evidence))?;
    }
    let is_unenforced = evidence.blocking != Blocking::Never
        && evidence.decision == Decision::Pass
        && evidence.report.verdict.is_undecided();
    if is_unenforced {
        output::warning(
            "BLOCKING IS ON BUT COULD NOT BE ENFORCED: there is no verdict, so this change is \
             unverified; --strict blocks on that",
        );
    }
    if common.github {
        render::github::publish(evidence, common.json)?;
    }
    appended.with_context(|| {
        format!(
            "cannot append to {}; pass a writable --evidence",
            log.display()
        )
    })
}
