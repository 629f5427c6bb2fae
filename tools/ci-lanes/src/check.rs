//! `check`: every rule over each workflow.

mod defused;
mod gate_rules;
mod path_rules;
mod prose_rules;
mod references;

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use gw_changes::{Head, Repo};
use gw_cli::findings::{self, Check, CheckedFile};
use gw_cli::{Common, Outcome, output, style};
use gw_files::config;
use gw_findings::{Finding, Rule};
use serde_json::json;

use crate::args::{CheckArgs, Config, Names};
use crate::model::{Facts, Model};
use crate::roles::Roles;
use crate::rules::RULES;
use crate::workflow::{self, Workflow};
use crate::{graph, select};

pub use references::require_sound_graph;

type Tracked = LazyCell<Vec<String>, Box<dyn FnOnce() -> Vec<String>>>;

pub fn run(args: &CheckArgs, common: &Common) -> Result<Outcome> {
    if let Some(id) = &args.explain.explain {
        return findings::explain(id, RULES, common);
    }
    let files = if args.workflows.is_empty() {
        usual_workflows()?
    } else {
        args.workflows.clone()
    };
    let (repo, trees) = std::thread::scope(|scope| {
        let repo = scope.spawn(Repo::discover);
        let trees: Result<Vec<_>> = files.iter().map(|path| workflow::read_tree(path)).collect();
        (repo.join().ok().and_then(Result::ok), trees)
    });
    let root = repo.as_ref().map_or(Path::new("."), Repo::root);
    let config: Config = config::load(root)?;
    config.rules.require_known(RULES, config::FILE)?;
    let names = args.names.or(&config);
    let mut checked_files = Vec::new();
    // Git lists the files while the first workflow is proved.
    let listing = repo
        .clone()
        .map(|repo| std::thread::spawn(move || repo.tracked_files(&Head::WorkingTree)));
    let tracked: Tracked = LazyCell::new(Box::new(move || {
        let files = listing.and_then(|thread| {
            thread
                .join()
                .ok()?
                .inspect_err(|error| {
                    output::warning(&format!("UNROUTED_PATH is not checked: {error}"))
                })
                .ok()
        });
        files.iter().flatten().map(ToString::to_string).collect()
    }));
    let (mut findings, mut graphs, mut gates) = (Vec::new(), Vec::new(), Vec::new());
    for (path, tree) in files.iter().zip(&trees?) {
        let workflow = Workflow::new(tree, path, root)?;
        let roles = Roles::of(&workflow, &names)?;
        findings.extend(examine(&workflow, &roles, &names, &tracked)?);
        checked_files.push(CheckedFile::at(path));
        for step in &workflow.routing.steps {
            if step.filters.file != workflow.file {
                let name = step.filters.file.clone();
                checked_files.push(CheckedFile {
                    path: root.join(&name),
                    name,
                });
            }
        }
        gates.extend(
            roles
                .gate
                .map(|gate| format!("`{}`", output::printable(workflow.jobs[gate].id))),
        );
        if args.graph {
            let change = &args.change;
            let has_change = change.paths_from.is_some()
                || change.range.base.is_some()
                || change.range.head.is_some();
            let fates = has_change
                .then(|| select::fates(&workflow, path, change, &names))
                .transpose()?;
            graphs.push(graph::mermaid(&workflow, fates.as_deref()));
        }
    }
    gw_findings::sort(&mut findings);
    let check = Check {
        name: "ci-lanes check",
        rules: RULES,
        usual_extension: "yml",
    };
    let conclusion = check.conclude(findings, &config.rules, checked_files);
    let report = &conclusion.report;
    let tally = if report.passes() {
        style::good(report.tally())
    } else {
        style::bad(report.tally())
    };
    let gates = if gates.is_empty() {
        "no job is a gate".into()
    } else {
        format!("gated by {}", gates.join(", "))
    };
    let text = || {
        format!(
            "{}{tally} in {}; {gates}",
            conclusion.text(),
            output::count(files.len(), "workflow")
        )
    };
    let (findings, suppressed) = (&report.findings, report.suppressed);
    match (common.json, args.graph) {
        (true, true) => output::json(
            &json!({"findings": findings, "suppressed": suppressed, "graphs": graphs}),
        )?,
        (true, false) => output::json(&json!({"findings": findings, "suppressed": suppressed}))?,
        (false, true) => {
            output::bytes(graphs.join("\n").as_bytes())?;
            output::aside(&text());
        }
        (false, false) => output::text(&(text() + "\n"))?,
    }
    if common.github {
        conclusion.write_to_github(common.json || args.graph)?;
    }
    conclusion.write_sarif(&args.sarif, root)?;
    Ok(conclusion.outcome())
}

fn usual_workflows() -> Result<Vec<PathBuf>> {
    let listed = std::fs::read_dir(Repo::root_or_here().join(workflow::FOLDER))
        .into_iter()
        .flatten()
        .flatten();
    let here = std::env::current_dir()?;
    let mut files: Vec<PathBuf> = listed
        .map(|entry| entry.path())
        .filter(|path| {
            path.extension()
                .is_some_and(|it| it == "yml" || it == "yaml")
        })
        .map(|path| path.strip_prefix(&here).unwrap_or(&path).to_owned())
        .collect();
    ensure!(
        !files.is_empty(),
        "there is no workflow in {}; name one",
        workflow::FOLDER
    );
    files.sort();
    Ok(files)
}

fn examine(
    workflow: &Workflow<'_>,
    roles: &Roles,
    names: &Names,
    tracked: &Tracked,
) -> Result<Vec<Finding>> {
    let mut findings = references::findings(workflow);
    findings.extend(path_rules::of_patterns(workflow));
    findings.extend(path_rules::silent_stand_ins(workflow));
    // GitHub refuses such a workflow, so it has no runs to reason about.
    if require_sound_graph(workflow).is_err() {
        return Ok(findings);
    }
    let model = Model::new(workflow, Facts::default(), names.prose_output());
    // The gate's own condition can span every lane, so it is worked out only where a rule needs it.
    let is_lane = |job: usize| {
        roles
            .gate
            .is_none_or(|gate| gate != job && !workflow.jobs[job].ancestors.contains(&gate))
    };
    let clean = model.clean_run(is_lane);
    findings.extend(
        roles
            .gate
            .map(|gate| gate_rules::findings(&clean, gate))
            .unwrap_or_default(),
    );
    findings.extend(roles.gate.and_then(|gate| defused::finding(&clean, gate)));
    findings.extend(path_rules::dead_lanes(&clean, is_lane));
    findings.extend(prose_rules::findings(
        &clean,
        roles,
        names.prose_output(),
        is_lane,
    ));
    findings.extend(path_rules::unrouted(&clean, roles, tracked)?);
    model.logic.stayed_in_bounds(&workflow.file)?;
    Ok(findings)
}

impl Workflow<'_> {
    fn finding(&self, rule: &'static Rule, line: usize, problem: impl Into<String>) -> Finding {
        Finding::new(rule, &self.file, line, problem)
    }
}
