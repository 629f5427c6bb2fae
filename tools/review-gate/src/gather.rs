//! Gathers the facts for a change's plan, and has it made.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use gw_changes::ChangeSet;
use gw_cli::output;
use gw_impact::Split;
use gw_project::RepoPath;
use gw_routing::Filters;

use crate::args::ScopeArgs;
use crate::maps::{self, Consultation, TakeSnapshot};
use crate::plan::{self, Basis, Facts, Grounds, MapFindings, Plan, Router, Routing, WhyWhole};
use crate::runner::{self, Runner};
use crate::scope_source::Source;
use crate::sides::{HeadSide, Sequel};
use crate::workspace::Workspace;
use crate::{shard_times, spec_kitty};

/// What a command wants of the plan, besides finding failures.
#[derive(Default)]
pub struct Wishes {
    pub is_audit: bool,
    /// Whether the tests run next, so that a collection for the plan can go on to them.
    pub runs_tests: bool,
    pub measures_coverage: bool,
    /// Whether such a test file is to stand as one failure. A run needs all of its tests, to account for them.
    pub shows_files_that_do_not_load: bool,
    /// A run that is skipped must not even collect the tests.
    pub is_skipped: bool,
    /// The files that the command will write, which are no change to the tests.
    pub outputs: Vec<PathBuf>,
}

pub struct Planned {
    pub plan: Plan,
    /// This is empty unless the maps were asked.
    pub findings: MapFindings,
}

impl Planned {
    /// How many seconds the plan takes, to a tenth, if that is known.
    pub fn estimate(&self, workspace: &Workspace) -> Option<f64> {
        match self.plan.shares() {
            Some(_) if self.findings.known.is_empty() => None,
            Some(shares) => Some((shares.planned.seconds * 10.0).round() / 10.0),
            None => workspace.store().ok()?.estimate(self.plan.targets()),
        }
    }
}

pub fn plan_for_change(
    workspace: &Workspace,
    runner: &Runner,
    head: &HeadSide<'_>,
    args: &ScopeArgs,
    wishes: &Wishes,
) -> Result<Planned> {
    let mut split = None;
    if let (Some(shard), false) = (args.maps.shard, wishes.is_skipped) {
        split = Some(shard_times::split(
            shard,
            workspace.repo()?,
            &workspace.head,
        )?);
    }
    let asked = args.scope_source.or(workspace.settings.scope_source);
    let mut findings = MapFindings::default();
    let grounds = if let Some(pinned) = &workspace.pinned {
        Grounds::Pinned(pinned)
    } else if asked == Some(Source::Whole) {
        Grounds::None(WhyWhole::Asked)
    } else if asks_maps(workspace, args) {
        findings = consult_maps(workspace, runner, head, args, wishes, split.as_ref())?;
        Grounds::Maps(&findings)
    } else if let Some(routing) = routing(workspace, args)? {
        Grounds::Routing(routing)
    } else {
        ensure!(
            asked.is_none(),
            "the scope source is `derived`; name a --workflow with path filters"
        );
        Grounds::None(WhyWhole::NoGrounds)
    };

    let mut not_loading = Vec::new();
    if wishes.shows_files_that_do_not_load {
        not_loading = head.files_that_do_not_load();
    }
    let facts = Facts {
        grounds,
        changed: &workspace.changed,
        whole_suite: &workspace.whole_suite,
        takes_targets: runner.command.takes_targets,
        is_audit: wishes.is_audit,
        split: split.as_ref(),
        not_loading: &not_loading,
    };
    let plan = plan::make(&facts, head)?;
    ensure!(!runner::was_interrupted(), "interrupted; run it again");
    if *plan.basis() == Basis::Maps {
        for complaint in &findings.complaints {
            output::warning(&complaint.with_advice());
        }
    }
    Ok(Planned { plan, findings })
}

/// Whether the plan will come from the test maps. This is known before they are read.
pub fn asks_maps(workspace: &Workspace, args: &ScopeArgs) -> bool {
    let asked = args.scope_source.or(workspace.settings.scope_source);
    workspace.pinned.is_none()
        && (asked == Some(Source::Recorded) || (asked.is_none() && has_map(workspace, args)))
}

fn has_map(workspace: &Workspace, args: &ScopeArgs) -> bool {
    let is_named = !args.maps.paths.is_empty();
    let has_usual = workspace.map_paths(&[]).iter().any(|path| path.exists());
    workspace.repo().is_ok() && (is_named || has_usual)
}

fn consult_maps(
    workspace: &Workspace,
    runner: &Runner,
    head: &HeadSide<'_>,
    args: &ScopeArgs,
    wishes: &Wishes,
    split: Option<&Split>,
) -> Result<MapFindings> {
    let paths = workspace.map_paths(&args.maps.paths);
    let mut scored = Vec::new();
    if wishes.measures_coverage {
        scored = maps::scored_modules(&workspace.change);
    }
    let sequel = wishes
        .runs_tests
        .then(|| Sequel::Test(head.coverage.clone()));
    let take_snapshot = |of| head.snapshot(of, sequel.as_ref());
    let consultation = Consultation {
        workspace,
        own_files: [&paths[..], &wishes.outputs].concat(),
        needs: gw_impact::Needs {
            scored: &scored,
            split,
            ..Default::default()
        },
        snapshots: Some(&take_snapshot as &TakeSnapshot<'_>).filter(|_| !wishes.is_skipped),
    };
    consultation.read_and_ask(&args.maps.paths, runner)
}

/// Returns `None` if there are no path filters to go by.
fn routing<'a>(workspace: &'a Workspace, args: &ScopeArgs) -> Result<Option<Routing<'a>>> {
    let filters = filters(workspace, args)?;
    if filters.is_empty() {
        return Ok(None);
    }
    let project = workspace.project()?;
    let mut all_tests = BTreeSet::new();
    for file in workspace.changed.iter() {
        all_tests.extend((file.is_test && !file.is_deleted).then(|| file.path.clone()));
    }
    for file in workspace.files()? {
        let path = RepoPath::new(file);
        let is_test = workspace.test_files.is_test(path, project.classify(path));
        // The index still lists a file that was deleted on disk.
        if is_test && project.tree().has_file(path) {
            all_tests.insert(file.clone());
        }
    }
    let router = Router::new(
        filters,
        census(workspace, args)?,
        &workspace.settings,
        &all_tests,
    )?;
    // pytest's settings can make tests of any file.
    let is_list = matches!(workspace.change, ChangeSet::Listed(_));
    Ok(Some(Routing {
        router,
        unresolved: match &workspace.change {
            ChangeSet::Unresolved(why) => Some(why.to_string()),
            _ => None,
        },
        only_tests: (is_list && !project.has_settings()).then_some(all_tests),
    }))
}

/// The path filters of the workflows that the user names, or else of Spec Kitty's.
fn filters(workspace: &Workspace, args: &ScopeArgs) -> Result<Vec<Filters>> {
    let root = &workspace.root;
    let (workflows, are_named) = match &workspace.settings.workflows {
        _ if !args.workflows.is_empty() => (args.workflows.clone(), true),
        Some(configured) => (configured.iter().map(|it| root.join(it)).collect(), true),
        None => (spec_kitty::workflows(root), false),
    };
    let mut filters = Vec::new();
    for workflow in &workflows {
        let mut steps = gw_routing::Routing::load(workflow, root)?.steps;
        // A step of changed-files mostly lists files for a linter, which routes no tests.
        steps.retain(|step| step.tool == gw_routing::Tool::PathsFilter);
        filters.extend(steps.into_iter().map(|step| step.filters));
    }
    ensure!(
        !are_named || workflows.is_empty() || !filters.is_empty(),
        "the workflow has no path filter step; name one that has, or none"
    );
    Ok(filters)
}

fn census(workspace: &Workspace, args: &ScopeArgs) -> Result<spec_kitty::Census> {
    let usual = workspace.root.join(spec_kitty::CENSUS);
    match (&args.census, &workspace.settings.census) {
        (Some(named), _) => spec_kitty::census(named),
        (None, Some(configured)) => spec_kitty::census(&workspace.root.join(configured)),
        (None, None) if usual.exists() => spec_kitty::census(&usual),
        (None, None) => Ok(spec_kitty::Census::new()),
    }
}
