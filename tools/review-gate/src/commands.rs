//! The four commands: each gathers its input, and prints an answer.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use gw_changes::{ChangeSet, Head, Range, Repo, Worktree};
use gw_cli::output::{count, printable};
use gw_cli::{Common, Outcome, github, output, style};
use gw_files::journal;
use gw_junit::{Results, Status};
use serde_json::json;

use crate::args::{PolicyArgs, ScopeArgs, TestArgs};
use crate::base::Base;
use crate::gate::Gate;
use crate::record::{Decision, Findings, Record, Verdict};
use crate::runner::{RunState, Runner, TestCommand};
use crate::scope::{Scope, Source};
use crate::settings::Settings;
use crate::store::Store;
use crate::{render, spec_kitty, test_files};

const DEFAULT_TIMEOUT_SECONDS: u64 = 300;

struct Project {
    root: PathBuf,
    change: ChangeSet,
    settings: Settings,
    scope: Scope,
}

impl Project {
    fn load(args: &ScopeArgs, test_command: Option<&String>) -> Result<Self> {
        let (root, change) = args.change.load()?;
        let settings = Settings::load(&root)?;
        let runs_pytest = test_command
            .or(settings.test_command.as_ref())
            .is_none_or(|command| command.contains("pytest"));
        let layout = gw_project::Project::after(&change, &root)?;
        let test_files =
            test_files::TestFiles::new(&layout, settings.test_files.as_deref(), runs_pytest)?;
        let scope = Scope::load(args, &root, &change, &settings, &test_files)?;
        drop(layout);
        Ok(Self {
            scope,
            root,
            change,
            settings,
        })
    }

    fn repo(&self) -> Result<Repo> {
        if let ChangeSet::Compared { repo, .. } = &self.change {
            Ok(repo.clone())
        } else {
            Repo::discover()
        }
    }

    fn range(&self) -> Result<&Range, String> {
        match &self.change {
            ChangeSet::Compared { range, .. } => Ok(range),
            ChangeSet::Listed(_) => {
                Err("a list of paths has no base; pass --base REV instead".into())
            }
            ChangeSet::Unresolved(why) => Err(why.to_string()),
        }
    }

    fn runner(&self, args: &TestArgs) -> Result<Runner> {
        // A configured command that takes no targets would ignore an override.
        let configured = self
            .settings
            .test_command
            .as_ref()
            .filter(|it| !self.scope.is_override() || it.contains("{targets}"));
        let command = args.test_command.as_ref().or(configured).map_or_else(
            || TestCommand::pytest(&self.root),
            |it| TestCommand::new(it),
        )?;
        let timeout = args
            .timeout
            .or(self.settings.timeout)
            .map_or(DEFAULT_TIMEOUT_SECONDS, u64::from);
        Runner::new(
            command,
            args.setup_command
                .clone()
                .or(self.settings.setup_command.clone()),
            &self.root,
            Duration::from_secs(timeout),
        )
    }

    fn base<'a>(
        &'a self,
        repo: &'a Repo,
        runner: &'a Runner,
        store: &'a Store,
        refresh: bool,
    ) -> Result<Base<'a>, String> {
        let commit = &self.range()?.base;
        if refresh {
            store.forget_baselines(commit, runner);
        }
        Ok(Base {
            repo,
            commit,
            runner,
            store,
        })
    }
}

/// Also clears away what a killed run left.
fn open_store(repo: &Repo) -> Result<Store> {
    let git_directory = repo.common_directory()?;
    if git_directory.join("worktrees").exists() {
        Worktree::clear_abandoned(repo);
    }
    Ok(Store::new(&git_directory))
}

pub fn scope(args: &ScopeArgs, common: &Common) -> Result<Outcome> {
    let project = Project::load(args, None)?;
    if let ChangeSet::Unresolved(why) = &project.change
        && !project.scope.is_override()
    {
        bail!("{why}");
    }
    let scope = &project.scope;
    let estimate = project
        .repo()
        .and_then(|repo| repo.common_directory())
        .ok()
        .and_then(|it| Store::new(&it).estimate(&scope.targets));
    if common.json {
        let mut document = serde_json::to_value(scope)?;
        document["shard_count"] = scope.shard_count().into();
        document["estimated_seconds"] = estimate.into();
        output::json(&document)?;
    } else {
        output::text(&render::scope(scope, estimate))?;
    }
    if common.github {
        github::set_outputs([("targets", json!(scope.targets).to_string())])?;
        github::add_summary(&format!(
            "### review-gate scope\n\n{}\n",
            render::scope_summary(scope, estimate)
        ))?;
    }
    Ok(Outcome::Pass)
}

pub fn results(file: &Path, exit_code: Option<i32>, common: &Common) -> Result<Outcome> {
    report_results(&Results::read(file, exit_code), common).map(|()| Outcome::Pass)
}

fn report_results(results: &Results, common: &Common) -> Result<()> {
    let ids = |is: fn(Status) -> bool| {
        results
            .cases
            .iter()
            .filter(|case| is(case.status))
            .map(|case| case.id.as_str())
            .collect::<Vec<_>>()
    };
    let (gap, failing) = (results.why_incomplete(), ids(Status::is_failure));
    let (passed, skipped) = (
        results.count(Status::is_pass),
        results.count(|it| it == Status::Skipped),
    );
    if common.github {
        github::set_outputs([
            ("complete", gap.is_none().to_string()),
            ("failed", failing.len().to_string()),
        ])?;
    }
    if common.json {
        return output::json(&json!({
            "complete": gap.is_none(),
            "reason": gap,
            "total": results.cases.len(),
            "passed": passed,
            "failed": failing.len(),
            "skipped": skipped,
            "failing": failing,
            "flaky": ids(|it| it == Status::Flaky),
        }));
    }
    let lines: String = failing
        .iter()
        .map(|id| format!("{}  {}\n", style::bad("failed"), printable(id)))
        .collect();
    let verdict = gap.map_or_else(
        || style::good("complete"),
        |gap| format!("{} ({})", style::caution("incomplete"), printable(&gap)),
    );
    output::text(&format!(
        "{lines}{verdict}: {passed} passed, {} failed and {skipped} skipped, of {}\n",
        failing.len(),
        count(results.cases.len(), "test")
    ))
}

pub fn baseline(args: &TestArgs, common: &Common) -> Result<Outcome> {
    let project = Project::load(&args.scope, args.test_command.as_ref())?;
    let (repo, runner) = (project.repo()?, project.runner(args)?);
    let store = open_store(&repo)?;
    let base = project
        .base(&repo, &runner, &store, args.refresh)
        .map_err(anyhow::Error::msg)?;
    let targets = base.own_targets(&project.scope.targets)?;
    let nothing_to_run = targets.is_empty() && runner.command.takes_targets;
    let results = if nothing_to_run {
        Results::none("the base has no test in the scope")
    } else {
        base.results(&targets)?
    };
    ensure!(!runner.was_interrupted(), "interrupted; run it again");
    report_results(&results, common)?;
    Ok(Outcome::pass_if(
        nothing_to_run || results.why_incomplete().is_none(),
    ))
}

pub fn run(args: &TestArgs, policy: &PolicyArgs, common: &Common) -> Result<Outcome> {
    let project = Project::load(&args.scope, args.test_command.as_ref())?;
    let (repo, runner) = (project.repo()?, project.runner(args)?);
    let store = open_store(&repo)?;
    let mut findings = examine(&project, &repo, &runner, &store, args, policy)?;
    if runner.was_interrupted() {
        findings = Findings {
            state: RunState::Cancelled,
            ..Findings::of(Verdict::Incomplete, "the run was interrupted")
        };
    }
    let settings = &project.settings;
    let decision = Decision::of(
        findings.verdict,
        policy.block || settings.block == Some(true),
        policy.strict || settings.strict,
        policy.force,
    );
    let head_commit = if let Ok(Range {
        head: Head::Commit(id),
        ..
    }) = project.range()
    {
        Some(id.clone())
    } else {
        repo.commit("HEAD")
    };
    let record = Record {
        findings,
        decision,
        scope: &project.scope,
        base_commit: project.range().ok().map(|it| it.base.as_str()),
        head_commit,
    };

    let mut document = record.json();
    document["forced"] = policy.force.into();
    document["at"] = jiff::Timestamp::now().to_string().into();
    let line = output::json_line(&document)?;
    let evidence = policy
        .evidence
        .clone()
        .unwrap_or_else(|| store.folder.join("review-gate.jsonl"));
    let written = evidence
        .parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .and_then(|()| journal::append(&evidence, &line));
    if common.json {
        output::bytes(line.as_bytes())?
    } else {
        output::text(&render::record(&record))?
    }
    if decision.block_enabled
        && !decision.blocked
        && !decision.force_bypassed
        && record.findings.verdict.is_undecided()
    {
        output::warning(
            "BLOCKING IS ON BUT COULD NOT BE ENFORCED: there is no verdict, so this change is unverified; --strict blocks on that",
        );
    }
    if common.github {
        render::to_github(&record, common.json)?;
    }
    written.with_context(|| {
        format!(
            "cannot append to {}; pass a writable --evidence",
            evidence.display()
        )
    })?;
    // Whatever follows `review-gate run &&` must not go ahead after Ctrl-C.
    ensure!(
        !runner.was_interrupted(),
        "interrupted; run it again, or pass --skip"
    );
    Ok(Outcome::pass_if(!decision.blocked))
}

fn examine(
    project: &Project,
    repo: &Repo,
    runner: &Runner,
    store: &Store,
    args: &TestArgs,
    policy: &PolicyArgs,
) -> Result<Findings> {
    let scope = &project.scope;
    if policy.skip || spec_kitty::asks_to_skip() {
        return Ok(Findings::of(
            Verdict::Skipped,
            if policy.skip {
                "--skip was given"
            } else {
                "SPEC_KITTY_SKIP_PRE_REVIEW_GATE is set"
            },
        ));
    }
    let unresolved = if let ChangeSet::Unresolved(why) = &project.change {
        Some(why.to_string())
    } else {
        None
    };
    // A command that picks its own tests needs no scope, unless the project's routing says that there is none.
    let runs_unscoped = !runner.command.takes_targets
        && scope.source == Source::Mirror
        && !scope.uncovered.is_empty();
    if scope.targets.is_empty() && scope.changed_tests.is_empty() && !runs_unscoped {
        return Ok(unresolved.map_or_else(
            || Findings::no_coverage(scope),
            |why| Findings::of(Verdict::UnverifiedBaseline, why),
        ));
    }
    let plan = if runner.command.takes_targets {
        render::scope_summary(scope, store.estimate(&scope.targets))
    } else {
        "the test command has no {targets}, so all of it runs".into()
    };
    output::aside(&plan);

    let elsewhere = match project.range() {
        Ok(Range {
            head: Head::Commit(id),
            ..
        }) if !repo.has_checked_out(id)? => Some(Worktree::new(repo, id)?),
        _ => None,
    };
    if let Some(Err(why)) = elsewhere
        .as_ref()
        .map(|worktree| runner.set_up(worktree.path()))
        .transpose()?
    {
        return Ok(Findings::of(Verdict::Incomplete, why));
    }
    let checkout = elsewhere.as_ref().map_or(&*project.root, Worktree::path);
    let recorded = project
        .range()
        .map(|range| recorded_failures(args, policy, &range.base))
        .unwrap_or_default();
    let findings = Gate {
        scope,
        runner,
        store,
        checkout,
        base: project.base(repo, runner, store, args.refresh),
        recorded,
    }
    .run()?;
    Ok(match unresolved {
        Some(why) => Findings {
            verdict: Verdict::UnverifiedBaseline,
            reason: Some(why),
            ..findings
        },
        None => findings,
    })
}

fn recorded_failures(args: &TestArgs, policy: &PolicyArgs, base: &str) -> HashSet<String> {
    let beside_package = || {
        Some(
            args.scope
                .wp
                .as_ref()?
                .with_extension("")
                .join("baseline-tests.json"),
        )
        .filter(|file| file.exists())
    };
    let Some(file) = policy.baseline.clone().or_else(beside_package) else {
        return HashSet::new();
    };
    spec_kitty::baseline_failures(&file, base).unwrap_or_else(|why| {
        output::warning(&format!(
            "not using {}, since {why:#}; the base runs instead if needed",
            file.display()
        ));
        HashSet::new()
    })
}
