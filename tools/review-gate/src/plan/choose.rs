//! The tests that a change needs on all machines together.

use std::collections::BTreeSet;

use anyhow::Result;
use gw_project::Role;

use crate::plan::basis::{Basis, WhyWhole};
use crate::plan::facts::{Facts, Grounds, PinnedScope, Routing};
use crate::plan::findings::MapFindings;
use crate::plan::router::Routes;
use crate::scope_source::Source;
use crate::tests_to_run::{Arguments, TestsToRun};
use crate::whole_paths::{self, WholePaths};

pub struct Choice {
    pub basis: Basis,
    pub tests: TestsToRun,
    pub routes: Routes,
}

pub fn for_change(facts: &Facts<'_>) -> Result<Choice> {
    Ok(match &facts.grounds {
        Grounds::Pinned(scope) => pinned(facts, scope),
        Grounds::Maps(findings) => by_maps(facts, findings),
        Grounds::Routing(routing) => by_routing(facts, routing)?,
        Grounds::None(why) => whole(facts, why.clone(), &[]),
    })
}

/// The whole suite, to check `audited` against.
pub fn for_audit(facts: &Facts<'_>, audited: &Choice) -> Choice {
    whole(facts, WhyWhole::Audit, &audited.tests.arguments().paths)
}

/// A changed test file runs whole, unless a map tells its changed tests from the others. The tests
/// outside a folder that the user named after `--` are another job's.
fn changed_tests(facts: &Facts<'_>) -> Vec<String> {
    let suite = WholePaths::of(&facts.whole_suite.paths);
    let mut paths = Vec::new();
    for file in facts.changed {
        let is_in_bounds = !facts.whole_suite.is_bounded || suite.holds(&file.path);
        if file.is_test && !file.is_deleted && is_in_bounds {
            paths.push(file.path.clone());
        }
    }
    paths
}

/// Routing can name tests outside pytest's `testpaths`, so the `routed` paths run too.
fn whole(facts: &Facts<'_>, why: WhyWhole, routed: &[String]) -> Choice {
    let usual = Arguments::of_paths(facts.whole_suite.paths.clone());
    let all = usual.including(routed).including(&changed_tests(facts));
    Choice {
        basis: Basis::Whole(why),
        tests: if all == usual {
            TestsToRun::WholeSuite
        } else {
            TestsToRun::Arguments(all)
        },
        routes: Routes::default(),
    }
}

fn pinned(facts: &Facts<'_>, scope: &PinnedScope) -> Choice {
    let arguments = Arguments {
        words: scope.words.clone(),
        paths: Vec::new(),
    };
    Choice {
        basis: match scope.source {
            Source::Frontmatter => Basis::WorkPackage,
            _ => Basis::Config,
        },
        tests: TestsToRun::Arguments(arguments.including(&changed_tests(facts))),
        routes: Routes::default(),
    }
}

fn by_maps(facts: &Facts<'_>, findings: &MapFindings) -> Choice {
    if let Some(selected) = findings.selected() {
        return Choice {
            basis: Basis::Maps,
            tests: TestsToRun::WholeSuite.only(selected),
            routes: Routes::default(),
        };
    }
    let mut selections = findings.fitting.iter().map(|(_, selection)| selection);
    let of_change = selections.find_map(|selection| selection.whole_because().cloned());
    let why = match (of_change, findings.complaints.first()) {
        (Some(why), _) => WhyWhole::ReachesAll(why),
        (None, Some(complaint)) => WhyWhole::UnusableMap(complaint.clone()),
        (None, None) => WhyWhole::NoGrounds,
    };
    whole(facts, why, &[])
}

fn by_routing(facts: &Facts<'_>, routing: &Routing<'_>) -> Result<Choice> {
    let mut routes = Routes::default();
    let mut paths = BTreeSet::from_iter(changed_tests(facts));
    for file in facts.changed {
        let route = routing.router.route(&file.path)?;
        if route.targets.is_empty() && !file.is_test {
            routes.uncovered.push(route.why_uncovered(&file.path));
        }
        routes.groups.extend(route.groups);
        routes.shard_groups.extend(route.shard_groups);
        routes.composite_dirs.extend(route.composite_dir);
        paths.extend(route.targets);
    }
    let paths = whole_paths::outermost(&Vec::from_iter(paths));

    let basis = match doubt_about_routing(facts, routing, &routes) {
        None => Basis::Routing,
        Some(why) if holds_every_test(&paths, routing) => Basis::Whole(why),
        Some(why) => {
            return Ok(Choice {
                routes,
                ..whole(facts, why, &paths)
            });
        }
    };
    Ok(Choice {
        basis,
        tests: TestsToRun::named_by(Arguments::of_paths(paths)),
        routes,
    })
}

fn doubt_about_routing(
    facts: &Facts<'_>,
    routing: &Routing<'_>,
    routes: &Routes,
) -> Option<WhyWhole> {
    if let Some(why) = &routing.unresolved {
        return Some(WhyWhole::UnresolvedBase(why.clone()));
    }
    let mut changed = facts.changed.iter();
    if let Some(file) = changed.find(|file| file.role == Role::BuildInput) {
        return Some(WhyWhole::BuildInput(file.path.clone()));
    }
    let file = routes.uncovered.first()?;
    Some(WhyWhole::Unrouted(file.path.clone()))
}

fn holds_every_test(paths: &[String], routing: &Routing<'_>) -> bool {
    let whole = WholePaths::of(paths);
    let only_tests = routing.only_tests.as_ref();
    only_tests.is_some_and(|tests| tests.iter().all(|test| whole.holds(test)))
}
