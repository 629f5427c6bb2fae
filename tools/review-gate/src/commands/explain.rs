//! `scope --explain`: why one test runs, or why it is safe to skip.

use std::collections::HashSet;

use anyhow::{Result, anyhow};
use gw_cli::output::{self, printable};
use gw_cli::{Common, style};
use gw_impact::{Reason, Target};
use gw_project::RepoPath;
use serde::Serialize;

use crate::gather::Planned;
use crate::plan::Basis;
use crate::render;
use crate::tests_to_run::Membership;

#[derive(Serialize)]
struct Explanation {
    test: String,
    runs: bool,
    reason: String,
    /// What the change affects, each through the one before it, down to the test.
    chain: Vec<String>,
}

pub fn run(node_id: &str, planned: &Planned, common: &Common) -> Result<()> {
    let mut wanted = Target::parse(node_id);
    wanted.file = RepoPath::new(&wanted.file).as_str().to_owned();
    let known = planned.findings.known.iter();
    let mut tests: Vec<Target> = known
        .map(|test| &test.target)
        .filter(|test| wanted.holds(test))
        .cloned()
        .collect();
    let is_known = !tests.is_empty();
    if !is_known {
        tests.push(wanted);
    }
    let mut explanations = Vec::new();
    let members = Membership::of(planned.plan.tests());
    for test in &tests {
        let explanation = explain(test, members.has_target(test), planned)?;
        if !is_known && !explanation.runs && *planned.plan.basis() == Basis::Maps {
            anyhow::bail!(
                "the map has no test {node_id}; give a node id as `python -m pytest --collect-only -q` prints it, with its path from the repository's root"
            );
        }
        explanations.push(explanation);
    }
    let causes = causes_of_whole_run(planned)?;
    if common.json {
        return output::json(
            &serde_json::json!({ "tests": explanations, "whole_because": causes }),
        );
    }
    let mut text: String = explanations.iter().map(Explanation::text).collect();
    if causes.len() > 1 {
        text += "\nEach of these makes the whole suite run:\n";
        text.extend(causes.iter().map(|it| format!("  {}\n", printable(it))));
    }
    output::text(&text)
}

fn causes_of_whole_run(planned: &Planned) -> Result<Vec<String>> {
    let Some(why) = planned.plan.basis().why_whole() else {
        return Ok(Vec::new());
    };
    let mut causes = vec![why.to_string()];
    for (map, selection) in &planned.findings.fitting {
        let of_map = map.causes_of_whole_run(selection);
        for cause in of_map.map_err(|why| anyhow!("a test map {why}; record it again"))? {
            causes.push(cause.to_string());
        }
    }
    let mut shown = HashSet::new();
    causes.retain(|cause| shown.insert(cause.clone()));
    Ok(causes)
}

fn explain(test: &Target, runs: bool, planned: &Planned) -> Result<Explanation> {
    let plan = &planned.plan;
    let mut chain = Vec::new();
    for (map, selection) in &planned.findings.fitting {
        if chain.is_empty() {
            chain = map
                .chain_to(test, &selection.reach)
                .map_err(|why| anyhow!("a test map {why}; record it again"))?;
        }
    }
    let reason = match plan
        .tests()
        .picked()
        .filter(|_| *plan.basis() == Basis::Maps)
    {
        _ if !runs && plan.is_of_another_shard(&test.file) => "it is in another shard".into(),
        _ if !plan.is_asked_for(test) => "the arguments after `--` leave it out".into(),
        Some(picked) => match picked.reason_for(test) {
            Some(reason) => chain
                .first()
                .cloned()
                .unwrap_or_else(|| own_reason(test, reason, planned)),
            None => {
                "it passed when it was recorded, and nothing that it used has changed since".into()
            }
        },
        None => format!("the scope is {}", render::plan::summary(plan, None)),
    };
    Ok(Explanation {
        test: test.to_string(),
        runs,
        reason,
        chain: chain.into_iter().skip(1).collect(),
    })
}

/// The plan names a file in place of its tests if all of them run, and gives it the first one's reason.
fn own_reason(test: &Target, of_plan: &Reason, planned: &Planned) -> String {
    let selected = planned.findings.selected().unwrap_or_default();
    selected.reason_for(test).unwrap_or(of_plan).to_string()
}

impl Explanation {
    fn text(&self) -> String {
        let verdict = if self.runs {
            style::caution("run ")
        } else {
            style::good("skip")
        };
        let mut text = format!(
            "{verdict} {}: {}\n",
            printable(&self.test),
            printable(&self.reason)
        );
        for step in &self.chain {
            text += &format!("  {} {}\n", style::faint("->"), printable(step));
        }
        text
    }
}
