//! The order of runs: the head, the head again if anything failed, and only then the base.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use anyhow::Result;
use gw_cli::output::count;
use gw_junit::{Case, Results, Status};

use crate::base::Base;
use crate::blame::{self, Blame};
use crate::record::{Findings, Verdict};
use crate::runner::{RunState, Runner};
use crate::scope::Scope;
use crate::store::Store;
use crate::test_files::{file_of, holds_test, skipped_file};

pub struct Gate<'a> {
    pub scope: &'a Scope,
    pub runner: &'a Runner,
    pub store: &'a Store,
    /// Where the head is checked out.
    pub checkout: &'a Path,
    /// Or why there is none.
    pub base: Result<Base<'a>, String>,
    /// Failures of the base that Spec Kitty recorded.
    pub recorded: HashSet<String>,
}

impl Gate<'_> {
    pub fn run(&self) -> Result<Findings> {
        let missing = self.scope.missing_targets(self.checkout);
        let targets: Vec<String> = self
            .scope
            .targets
            .iter()
            .filter(|target| !missing.contains(target))
            .cloned()
            .collect();
        let missing_gap = missing.first().map(|target| {
            format!("the target {target} does not exist; correct the routing or the scope")
        });
        // With only options left, a runner would run everything.
        if self.runner.command.takes_targets
            && (targets.is_empty() || (self.scope.is_override() && !missing.is_empty()))
        {
            let mut findings = missing_gap.map_or_else(
                || Findings::no_coverage(self.scope),
                |gap| Findings::of(Verdict::Incomplete, gap),
            );
            if missing.is_empty() {
                findings.removed = self.compare(Vec::new(), &Results::default(), &targets)?.1;
            }
            return Ok(findings);
        }
        let first = self
            .runner
            .run("testing the head", self.checkout, &targets)?;
        if first.state == RunState::Completed {
            self.store
                .keep_timings(&targets, &first.results, first.seconds);
        }
        let (mut head, mut standing, mut flaky) = (first, Vec::new(), Vec::new());
        if head.results.failures().next().is_some() {
            // The same targets and not the failed tests alone, or a failure that depends on order would pass as a flake.
            let second = self
                .runner
                .run("testing the head again", self.checkout, &targets)?;
            if second.results.cases.is_empty() {
                let why = second.results.why_incomplete().unwrap_or_default();
                return Ok(Findings {
                    state: second.state,
                    output: second.output,
                    ..Findings::of(
                        Verdict::Incomplete,
                        format!("failures could not be confirmed: {why}"),
                    )
                });
            }
            (standing, flaky) = blame::confirm(&head.results, &second.results);
            head = second;
        }
        flaky.extend(
            head.results
                .cases
                .iter()
                .filter(|case| case.status == Status::Flaky)
                .map(|case| case.id.clone()),
        );
        let (blame, removed) = self.compare(standing, &head.results, &targets)?;
        let (verdict, reason) = match (
            &blame.why_unverified,
            head.results.why_incomplete().or(missing_gap),
        ) {
            _ if !blame.new.is_empty() => (
                Verdict::NewFailures,
                Some(format!(
                    "{} that the base does not have",
                    count(blame.new.len(), "failure")
                )),
            ),
            (Some(why), _) => (
                Verdict::UnverifiedBaseline,
                Some(format!("the base gave no result to compare with: {why}")),
            ),
            (None, Some(gap)) => (Verdict::Incomplete, Some(gap)),
            (None, None) => (Verdict::NoNewFailures, None),
        };
        let flaky = flaky
            .into_iter()
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect();
        Ok(Findings {
            verdict,
            reason,
            blame,
            flaky,
            removed,
            tests_run: head.results.executed(),
            state: head.state,
            output: head.output,
        })
    }

    /// Runs the base only for failures that need explaining, and for test files that changed or were skipped whole.
    fn compare(
        &self,
        failures: Vec<Case>,
        head: &Results,
        targets: &[String],
    ) -> Result<(Blame, Vec<blame::Removed>)> {
        let (known, failures): (Vec<_>, Vec<_>) = failures
            .into_iter()
            .partition(|case| self.recorded.contains(&case.id));
        let has_run = !head.cases.is_empty() || head.cut_short.is_none();
        let mut changed_tests = if has_run {
            self.scope.changed_tests.clone()
        } else {
            Vec::new()
        };
        // `importorskip` turns a broken import into a skipped file, which only the base can tell from an old skip.
        changed_tests.extend(
            head.cases
                .iter()
                .filter_map(|case| skipped_file(case, self.checkout)),
        );
        let base = match &self.base {
            Ok(base) if !failures.is_empty() || !changed_tests.is_empty() => base,
            Ok(_) => {
                return Ok((
                    Blame {
                        pre_existing: known,
                        ..Blame::default()
                    },
                    Vec::new(),
                ));
            }
            Err(why) => {
                return Ok((
                    blame::blame(failures, &Results::none(why), |_| false),
                    Vec::new(),
                ));
            }
        };
        let files: Option<BTreeSet<String>> = failures
            .iter()
            .map(|case| file_of(case, self.checkout))
            .collect();
        // An override's options belong to its targets, so it is never narrowed.
        let has_options = targets
            .iter()
            .any(|target| target.starts_with('-') || target.contains("::"));
        let mut wanted: Vec<String> = files
            .filter(|_| !has_options)
            .map_or_else(|| targets.into(), Vec::from_iter);
        wanted.extend(
            changed_tests
                .iter()
                .filter(|test| !wanted.iter().any(|it| crate::test_files::covers(it, test)))
                .cloned()
                .collect::<Vec<_>>(),
        );
        let existing = base.own_targets(&wanted)?;
        let nothing_to_run = self.runner.command.takes_targets
            && existing.len() < wanted.len()
            && existing.iter().all(|it| it.starts_with('-'));
        let results = if nothing_to_run {
            Results::default()
        } else {
            base.results(&existing)?
        };

        let is_new_file = |case: &Case| {
            file_of(case, self.checkout)
                .is_some_and(|file| wanted.contains(&file) && !existing.contains(&file))
        };
        let mut blame = blame::blame(failures, &results, is_new_file);
        blame.pre_existing.extend(known);
        if let Some(why) = results
            .cut_short
            .as_ref()
            .filter(|_| !changed_tests.is_empty())
        {
            gw_cli::output::warning(&format!(
                "cannot tell whether tests were removed, because at the base {why}"
            ));
        }
        // A stored result can hold more than was asked for. Where ids do not show their file, all of it counts.
        let is_wanted = |case: &&Case| existing.iter().any(|target| holds_test(target, case));
        let by_file = results.cases.iter().any(|case| is_wanted(&case));
        Ok((
            blame,
            blame::removed(
                results
                    .cases
                    .iter()
                    .filter(|case| !by_file || is_wanted(case)),
                head,
            ),
        ))
    }
}
