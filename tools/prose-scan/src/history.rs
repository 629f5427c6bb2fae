//! `history`: what the verdict would have been for each past commit.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use gw_changes::{Change, Commit, Head, Range, Repo};
use gw_cli::output::{count, printable};
use gw_cli::{Common, Outcome, github, output, style};
use gw_prose_change::{ChangeVerdict, Judge, Policy, Reason};
use indicatif::ProgressBar;
use rayon::prelude::*;
use serde::Serialize;

use crate::args::DocArgs;

/// Neighbouring commits share blobs and definitions, so each task takes a long run of them.
const TASKS_PER_THREAD: usize = 2;
const SHOWN_COMMITS: usize = 15;
const SHOWN_BLOCKERS: usize = 8;

#[derive(Serialize)]
struct Replayed<'a> {
    commit: &'a str,
    #[serde(skip)]
    subject: &'a str,
    #[serde(flatten)]
    verdict: ChangeVerdict,
}

pub fn run(revision: &str, limit: usize, docs: &DocArgs, common: &Common) -> Result<Outcome> {
    let repo = Repo::discover()?;
    let policy = docs.policy(repo.root())?;
    let commits = repo.history(revision, limit)?;
    ensure!(
        !commits.is_empty(),
        "{revision:?} has no commits to replay; widen the range or raise -n"
    );
    let replayed = replay(&repo, &policy, &commits)?;
    if common.json {
        output::bytes(
            replayed
                .iter()
                .map(output::json_line)
                .collect::<Result<String>>()?
                .as_bytes(),
        )?;
    } else {
        output::text(&report(&replayed))?;
    }
    if common.github {
        let skipped = replayed.iter().filter(|it| it.verdict.prose_only).count();
        github::set_outputs([
            ("commits", replayed.len().to_string()),
            ("skipped", skipped.to_string()),
        ])?;
        github::add_summary(&format!(
            "### prose-scan history\n\n{}\n",
            share(skipped, replayed.len())
        ))?;
    }
    Ok(Outcome::Pass)
}

fn replay<'a>(repo: &Repo, policy: &Policy, commits: &'a [Commit]) -> Result<Vec<Replayed<'a>>> {
    // It draws on a terminal only.
    let progress = ProgressBar::new(commits.len() as u64);
    let replay_one = |judge: &mut Judge<'_>, commit: &'a Commit, changes: &[Change]| {
        let verdict = match &commit.parent {
            Some(parent) => {
                let range = Range {
                    base: parent.clone(),
                    head: Head::Commit(commit.id.clone()),
                };
                ChangeVerdict::of(judge.files(&range, changes))
            }
            None => ChangeVerdict::unresolved(
                "the commit has no parent here; if the clone is shallow, fetch more",
            ),
        };
        progress.inc(1);
        Replayed {
            commit: &commit.id,
            subject: &commit.subject,
            verdict,
        }
    };
    let replay_run = |run: &'a [Commit]| {
        let mut judge = Judge::new(repo, policy);
        let changes = repo.changes_of(run)?;
        Ok(run
            .iter()
            .zip(&changes)
            .map(|(commit, changes)| replay_one(&mut judge, commit, changes))
            .collect())
    };
    let run_length = commits
        .len()
        .div_ceil(rayon::current_num_threads() * TASKS_PER_THREAD);
    let runs: Result<Vec<Vec<_>>> = commits.par_chunks(run_length).map(replay_run).collect();
    progress.finish_and_clear();
    Ok(runs?.into_iter().flatten().collect())
}

fn report(replayed: &[Replayed<'_>]) -> String {
    let skipped: Vec<_> = replayed.iter().filter(|it| it.verdict.prose_only).collect();
    let mut text = String::new();
    if !skipped.is_empty() {
        text += &format!("{}\n", style::strong("Would have skipped the code tests"));
        for it in skipped.iter().take(SHOWN_COMMITS) {
            text += &format!(
                "  {}  {}\n",
                style::faint(format!("{:.10}", it.commit)),
                printable(it.subject)
            );
        }
        if skipped.len() > SHOWN_COMMITS {
            text += &format!(
                "  and {} more (--json lists all)\n",
                skipped.len() - SHOWN_COMMITS
            );
        }
        text += "\n";
    }
    let blockers = commonest_blockers(replayed);
    if !blockers.is_empty() {
        text += &format!("{}\n", style::strong("Commonest blockers, in commits"));
        for (reason, commits) in blockers.iter().take(SHOWN_BLOCKERS) {
            text += &format!("  {commits:>6}  {reason}\n");
        }
        text += "\n";
    }
    text + &style::good(share(skipped.len(), replayed.len())) + "\n"
}

fn commonest_blockers(replayed: &[Replayed<'_>]) -> Vec<(Reason, usize)> {
    let mut tally = BTreeMap::<Reason, usize>::new();
    for verdict in replayed
        .iter()
        .map(|it| &it.verdict)
        .filter(|verdict| !verdict.prose_only)
    {
        let of_files = verdict
            .files
            .iter()
            .filter(|file| file.kind.needs_tests())
            .map(|file| file.reason);
        for reason in of_files.chain([verdict.reason]).collect::<BTreeSet<_>>() {
            *tally.entry(reason).or_default() += 1;
        }
    }
    let mut ranked: Vec<_> = tally.into_iter().collect();
    ranked.sort_by_key(|(_, commits)| std::cmp::Reverse(*commits));
    ranked
}

fn share(skipped: usize, total: usize) -> String {
    let percent = 100.0 * skipped as f64 / total as f64;
    format!(
        "{skipped} of {} ({percent:.1}%) would have skipped the code tests.",
        count(total, "commit")
    )
}
