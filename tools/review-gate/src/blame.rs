//! Compares runs. It decides what is flaky, what is new and what is gone, and runs nothing itself.

use std::collections::{HashMap, HashSet};

use gw_junit::{Case, Results, Status};

type Key<'a> = (&'a str, &'a str);

fn key(case: &Case) -> Key<'_> {
    (&case.suite, &case.id)
}

/// Two tests can share a name, so they are counted.
fn tally<'a>(cases: impl Iterator<Item = &'a Case>) -> HashMap<Key<'a>, usize> {
    let mut counts = HashMap::new();
    cases.for_each(|case| *counts.entry(key(case)).or_default() += 1);
    counts
}

fn take<'a>(counts: &mut HashMap<Key<'a>, usize>, case: &'a Case) -> bool {
    counts
        .get_mut(&key(case))
        .filter(|left| **left > 0)
        .map(|left| *left -= 1)
        .is_some()
}

/// The failures that stand, and the ids of tests that both passed and failed.
pub fn confirm(first: &Results, second: &Results) -> (Vec<Case>, Vec<String>) {
    let passed = |results: &'_ Results, case: &Case| {
        results
            .cases
            .iter()
            .any(|it| it.status.is_pass() && key(it) == key(case))
    };
    let mut failed_again = tally(second.failures());
    let (mut standing, mut flaky) = (Vec::new(), Vec::new());
    for case in first.failures() {
        let loads_now = case.status == Status::FailedToLoad && second.cut_short.is_none();
        if !take(&mut failed_again, case) && (loads_now || passed(second, case)) {
            flaky.push(case.id.clone())
        } else {
            standing.push(case.clone())
        }
    }
    for case in second
        .failures()
        .filter(|case| take(&mut failed_again, case))
    {
        if passed(first, case) {
            flaky.push(case.id.clone())
        } else {
            standing.push(case.clone())
        }
    }
    (standing, flaky)
}

#[derive(Debug, Default)]
pub struct Blame {
    pub new: Vec<Case>,
    pub pre_existing: Vec<Case>,
    /// The base has no word on these.
    pub unverified: Vec<Case>,
    pub why_unverified: Option<String>,
}

/// `is_new_file` tells a failure whose very file the base lacks.
pub fn blame(failures: Vec<Case>, base: &Results, is_new_file: impl Fn(&Case) -> bool) -> Blame {
    let (mut failed, present) = (tally(base.failures()), tally(base.cases.iter()));
    let unloaded: Vec<&Case> = base
        .failures()
        .filter(|case| case.status == Status::FailedToLoad)
        .collect();
    let mut blame = Blame::default();
    for case in &failures {
        // Only pytest's ids show their file. Under another runner, any file that did not load may be this test's.
        let hides_it = |file: &&&Case| {
            file.message != "collection failure" || case.id.starts_with(&format!("{}.", file.id))
        };
        let doubt = unloaded
            .iter()
            .find(hides_it)
            .map(|file| format!("{} does not load there; try --setup-command", file.id))
            .or_else(|| base.cut_short.clone());
        if take(&mut failed, case) {
            blame.pre_existing.push(case.clone());
        } else if present.contains_key(&key(case)) || doubt.is_none() || is_new_file(case) {
            blame.new.push(case.clone());
        } else {
            blame.unverified.push(case.clone());
            blame.why_unverified = doubt;
        }
    }
    blame
}

#[derive(Debug)]
pub struct Removed {
    pub id: String,
    /// And not gone.
    pub is_skipped: bool,
}

/// Tests that the base ran and the head did not.
pub fn removed<'a>(base: impl Iterator<Item = &'a Case>, head: &'a Results) -> Vec<Removed> {
    let mut ran = tally(
        head.cases
            .iter()
            .filter(|case| case.status != Status::Skipped),
    );
    let skipped: HashSet<&str> = head
        .cases
        .iter()
        .filter(|case| case.status == Status::Skipped)
        .map(|case| case.id.as_str())
        .collect();
    // A whole module can be skipped, under its own id.
    let is_skipped = |id: &str| {
        skipped.contains(id)
            || id
                .match_indices('.')
                .any(|(dot, _)| skipped.contains(&id[..dot]))
    };
    let executed = base.filter(|case| case.status.is_pass() || case.status == Status::Failed);
    let gone = executed.filter(|case| !take(&mut ran, case));
    gone.map(|case| Removed {
        id: case.id.clone(),
        is_skipped: is_skipped(&case.id),
    })
    .collect()
}
