//! `history`: what the verdict would have been for each past commit.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use gw_changes::{Commit, Head, Repo};
use gw_cli::output::{count, printable};
use gw_cli::{Common, Outcome, github, output, style};
use gw_project::Project;
use gw_prose_change::{ChangeVerdict, Judge, Policy, Reason, refuse_what_is_read};
use indicatif::ProgressBar;
use rayon::prelude::*;
use serde::Serialize;

use crate::args::DocArgs;

/// Neighbouring commits share files and definitions, which are cached. So the commits are split
/// into a few long batches, and not handed out one by one.
const BATCHES_PER_THREAD: usize = 2;
const SHOWN_COMMITS: usize = 15;
const SHOWN_BLOCKERS: usize = 8;

const MEANING: &str = "That is the share of test runs that this proof alone saves, since any edit of code runs them all.
`review-gate history` shows the larger saving of running only the tests that each change can reach.";

/// One commit and its verdict. This is also a line of the JSON output.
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
    if commits.is_empty() {
        bail!("{revision:?} has no commits to replay; widen the range or raise -n");
    }
    let history = replay(&repo, &policy, &commits)?;
    let skipped: Vec<&Replayed<'_>> = history
        .iter()
        .filter(|replayed| replayed.verdict.prose_only)
        .collect();
    let summary = summary(skipped.len(), history.len());

    if common.json {
        let mut lines = String::new();
        for replayed in &history {
            lines += &output::json_line(replayed)?;
        }
        output::bytes(lines.as_bytes())?;
    } else {
        let skipped = skipped_section(&skipped);
        let blockers = blockers_section(&history);
        output::text(&format!(
            "{skipped}{blockers}{}\n{MEANING}\n",
            style::good(&summary)
        ))?;
    }
    if common.github {
        github::set_outputs([
            ("commits", history.len().to_string()),
            ("skipped", skipped.len().to_string()),
        ])?;
        github::add_summary(&format!(
            "### prose-scan history\n\n{summary}\n\n{MEANING}\n"
        ))?;
    }
    Ok(Outcome::Pass)
}

/// Judges the commits in parallel, and returns them in their own order.
fn replay<'a>(repo: &Repo, policy: &Policy, commits: &'a [Commit]) -> Result<Vec<Replayed<'a>>> {
    // The bar is drawn only if standard error is a terminal.
    let progress = ProgressBar::new(commits.len() as u64);
    let batch_count = rayon::current_num_threads() * BATCHES_PER_THREAD;
    let batches: Result<Vec<Vec<Replayed<'a>>>> = commits
        .par_chunks(commits.len().div_ceil(batch_count))
        .map(|batch| {
            gw_prose_change::with_stack_for_trees(|| replay_batch(repo, policy, batch, &progress))
        })
        .collect();
    progress.finish_and_clear();
    let mut history: Vec<Replayed<'a>> = batches?.into_iter().flatten().collect();
    refuse_what_is_read_today(&mut history, repo, &commits[0])?;
    Ok(history)
}

/// A search of every commit's files would take minutes, so the readers at the newest commit stand for all.
fn refuse_what_is_read_today(
    history: &mut [Replayed<'_>],
    repo: &Repo,
    newest: &Commit,
) -> Result<()> {
    let head = Head::Commit(newest.id.clone());
    let mut skipped: Vec<_> = history
        .iter_mut()
        .map(|it| &mut it.verdict)
        .filter(|it| it.prose_only)
        .collect();
    let files = skipped.iter_mut().flat_map(|verdict| &mut verdict.files);
    refuse_what_is_read(files, repo, &head, &Project::at(repo, &head)?);
    for verdict in skipped {
        *verdict = ChangeVerdict::of(std::mem::take(&mut verdict.files));
    }
    Ok(())
}

fn replay_batch<'a>(
    repo: &Repo,
    policy: &Policy,
    commits: &'a [Commit],
    progress: &ProgressBar,
) -> Result<Vec<Replayed<'a>>> {
    let mut judge = Judge::new(repo, policy);
    let mut project = Project::at(repo, &Head::WorkingTree)?;
    let mut history = Vec::with_capacity(commits.len());
    for (commit, changes) in commits.iter().zip(repo.changes_of(commits)?) {
        project.switch_to(repo, &commit.id);
        let verdict = match commit.parent {
            Some(_) => ChangeVerdict::of(judge.files(&changes, &project)),
            None => ChangeVerdict::unresolved(
                "the commit has no parent here; if the clone is shallow, fetch more",
            ),
        };
        history.push(Replayed {
            commit: &commit.id,
            subject: &commit.subject,
            verdict,
        });
        progress.inc(1);
    }
    Ok(history)
}

fn skipped_section(skipped: &[&Replayed<'_>]) -> String {
    if skipped.is_empty() {
        return String::new();
    }
    let mut text = format!("{}\n", style::strong("Would have skipped the code tests"));
    for replayed in skipped.iter().take(SHOWN_COMMITS) {
        let id = style::faint(format!("{:.10}", replayed.commit));
        text += &format!("  {id}  {}\n", printable(replayed.subject));
    }
    if skipped.len() > SHOWN_COMMITS {
        let more = skipped.len() - SHOWN_COMMITS;
        text += &format!("  and {more} more (--json lists all)\n");
    }
    text + "\n"
}

fn blockers_section(history: &[Replayed<'_>]) -> String {
    let mut blockers: Vec<_> = commits_by_blocker(history).into_iter().collect();
    if blockers.is_empty() {
        return String::new();
    }
    blockers.sort_by_key(|(_reason, commits)| Reverse(*commits));
    let mut text = format!("{}\n", style::strong("Commonest blockers, in commits"));
    for (reason, commits) in blockers.iter().take(SHOWN_BLOCKERS) {
        text += &format!("  {commits:>6}  {reason}\n");
    }
    text + "\n"
}

/// Counts the commits that each reason kept from being prose-only. A commit counts once for each of
/// its reasons, however many of its files have that reason.
fn commits_by_blocker(history: &[Replayed<'_>]) -> BTreeMap<Reason, usize> {
    let mut counts = BTreeMap::new();
    for Replayed { verdict, .. } in history {
        if verdict.prose_only {
            continue;
        }
        let mut reasons = BTreeSet::from([verdict.reason]);
        for file in &verdict.files {
            if file.kind.needs_tests() {
                reasons.insert(file.reason);
            }
        }
        for reason in reasons {
            *counts.entry(reason).or_default() += 1;
        }
    }
    counts
}

fn summary(skipped: usize, total: usize) -> String {
    let percent = 100.0 * skipped as f64 / total as f64;
    let commits = count(total, "commit");
    format!("{skipped} of {commits} ({percent:.1}%) would have skipped the code tests.")
}
