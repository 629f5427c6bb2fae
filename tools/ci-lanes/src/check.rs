//! `check`: reads workflows, and applies every rule to each. `crate::rules` declares the rules.

mod always_true;
mod gate_reach;
mod merge_events;
mod path_rules;
mod proof;
mod prose_rules;
mod references;
mod render;
mod tracked;
mod workflow_files;

use std::path::{Path, PathBuf};

use anyhow::Result;
use gw_cli::findings::{self, Check, CheckedFile};
use gw_cli::{ChangeArgs, Common, Outcome, output};
use gw_files::config;
use gw_files::yaml::Node;
use gw_findings::{Finding, Severity};
use proof::Proof;
use render::{GateProof, Overview};
use tracked::TrackedFiles;
use workflow_files::{Unread, WorkflowFiles};

use crate::args::{CheckArgs, Names};
use crate::config::Config;
use crate::model::{Facts, Model, Run};
use crate::roles::{self, Roles};
use crate::rules::{self, RULES};
use crate::workflow::{LocalFiles, Workflow};
use crate::{graph, needs, select};

const CHECK: Check<'static> = Check {
    name: "ci-lanes check",
    rules: RULES,
    usual_extension: "yml",
};

pub fn run(args: &CheckArgs, common: &Common) -> Result<Outcome> {
    if let Some(id) = &args.explain.explain {
        return findings::explain(id, RULES, common);
    }
    let paths = if args.workflows.is_empty() {
        workflow_files::of_the_repository()?
    } else {
        args.workflows.clone()
    };
    let root = &workflow_files::checkout_root()?;
    let mut tracked = TrackedFiles::start_listing(root)?;

    let mut config: Config = config::load(root)?;
    config.rules.require_known(RULES, config::FILE)?;
    if args.require_proof {
        config.rules.raise_to_error(rules::GATE_UNVERIFIED);
    }
    let names = args.names.or(&config);

    let mut unread = Vec::new();
    let files = WorkflowFiles::read(&paths, root, &mut unread)?;
    let workflows = files.workflows(root, &mut unread);
    if workflows.is_empty() {
        return Err(unread.remove(0).error);
    }
    roles::require_named_jobs(&workflows, &names)?;

    let mut findings: Vec<Finding> = unread.iter().map(Unread::finding).collect();
    let mut checked_files: Vec<_> = unread
        .iter()
        .map(|file| CheckedFile::at(&file.path))
        .collect();
    let mut unproved = Vec::new();
    let mut overview = Overview::default();
    for workflow in &workflows {
        let path = Path::new(&workflow.file);
        findings.extend(findings_in_text(workflow));
        for called in called_but_not_listed(workflow, &paths, root) {
            findings.extend(references::outputs_for_callers(called));
            checked_files.push(CheckedFile {
                name: called.file.clone(),
                path: root.join(&called.file),
            });
        }
        match needs::require_sound_graph(workflow) {
            Ok(()) => {
                let roles = Roles::of(workflow, &names);
                overview
                    .gates
                    .extend(prove_gates(workflow, &roles, &names, &mut findings));
                findings.extend(findings_in_runs(workflow, &roles, &names, &mut tracked)?);
            }
            // GitHub refuses such a workflow, so it has no runs to reason about.
            Err(mistake) => unproved.push(mistake),
        }
        checked_files.extend(files_of(workflow, path, root));
        overview.workflows += 1;
        if args.graph {
            let chart = chart(workflow, path, &args.change, &names)?;
            overview.graphs.push(chart);
        }
    }

    if args.require_proof && overview.gates.is_empty() {
        findings.push(nothing_to_prove(&workflows));
    }
    gw_findings::sort(&mut findings);
    // The filters of a called workflow are met once for each of its callers.
    findings.dedup();
    let conclusion = CHECK.conclude(findings, &config.rules, checked_files);
    // The config or a comment can excuse a broken graph, and the pass must not look like a proof.
    if conclusion.report.passes() {
        for mistake in unproved {
            output::warning(&format!("no gate or lane is proved, because of {mistake}"));
        }
    }
    render::answer(&conclusion, &overview, common)?;
    conclusion.write_sarif(&args.sarif, root)?;
    Ok(conclusion.outcome())
}

/// Whether a workflow that is not on disk yet has a gate, and every gate of it is proved.
pub fn is_proved(text: &str, path: &Path, root: &Path) -> Result<bool> {
    let trees = [Node::parse(text).map_err(|error| error.in_file(path))?];
    let local_files = LocalFiles::used_by(&trees, root);
    let workflow = Workflow::new(&trees[0], &local_files, path, root)?;
    let names = Names::default();
    let roles = Roles::of(&workflow, &names);
    let gates = prove_gates(&workflow, &roles, &names, &mut Vec::new());
    Ok(!gates.is_empty() && gates.iter().all(|gate| gate.proof == Proof::Proved))
}

/// The workflows that this one calls at any depth, except those that are checked in their own right.
fn called_but_not_listed<'w, 'a>(
    workflow: &'w Workflow<'a>,
    listed: &[PathBuf],
    root: &Path,
) -> Vec<&'w Workflow<'a>> {
    let mut found = Vec::new();
    for called in workflow.jobs.iter().filter_map(|job| job.called.as_deref()) {
        let place = gw_files::paths::real(root.join(&called.file)).ok();
        let mut namesakes = listed
            .iter()
            .filter(|path| path.file_name() == Path::new(&called.file).file_name());
        if !namesakes.any(|path| gw_files::paths::real(path).ok() == place) {
            found.push(called);
            found.extend(called_but_not_listed(called, listed, root));
        }
    }
    found
}

/// The finding stands in the workflow that is most likely to have lost its gate.
fn nothing_to_prove(workflows: &[Workflow<'_>]) -> Finding {
    let mut largest = &workflows[0];
    for workflow in workflows {
        if workflow.jobs.len() > largest.jobs.len() {
            largest = workflow;
        }
    }
    let problem = "a proof is required, but no job is a gate";
    let finding = largest.finding(rules::NOTHING_TO_PROVE, 1, problem);
    finding.with_fix("name your required job with `--gate`")
}

/// The workflow's own file, and the files of filters that it names from the repository's root.
fn files_of(workflow: &Workflow<'_>, path: &Path, root: &Path) -> Vec<CheckedFile> {
    let mut files = vec![CheckedFile::at(path)];
    for step in &workflow.routing.steps {
        let name = &step.filters.file;
        if *name != workflow.file {
            files.push(CheckedFile {
                name: name.clone(),
                path: root.join(name),
            });
        }
    }
    files
}

/// The findings that reading the workflow is enough for.
fn findings_in_text(workflow: &Workflow<'_>) -> Vec<Finding> {
    let mut findings = references::findings(workflow);
    findings.extend(references::outputs_for_callers(workflow));
    findings.extend(needs::findings(workflow));
    for step in &workflow.routing.steps {
        findings.extend(path_rules::bad_patterns(&step.filters));
    }
    findings
}

/// Gives each gate's proof, and adds what stands in the way of one to `findings`.
fn prove_gates(
    workflow: &Workflow<'_>,
    roles: &Roles,
    names: &Names,
    findings: &mut Vec<Finding>,
) -> Vec<GateProof> {
    let mut proofs = Vec::new();
    for gate in &roles.gates {
        let (proof, found) = proof::prove(workflow, roles, gate, names.prose_output());
        findings.extend(found);
        proofs.push(GateProof {
            file: workflow.file.clone(),
            job: workflow.jobs[gate.job].id.to_owned(),
            proof,
        });
    }
    proofs
}

/// The findings that come from the run in which nothing goes wrong.
fn findings_in_runs(
    workflow: &Workflow<'_>,
    roles: &Roles,
    names: &Names,
    tracked: &mut TrackedFiles,
) -> Result<Vec<Finding>> {
    let attempt = gw_symbolic::reason(|| {
        let model = Model::new(workflow, Facts::default(), names.prose_output());
        let clean = Run::clean(&model);
        // A gate's own condition can span every lane, so it is worked out only where a rule asks.
        clean
            .meet_unknowns_of((0..workflow.jobs.len()).filter(|&job| roles.is_lane(workflow, job)));

        let mut findings = gate_reach::findings(&clean, roles);
        findings.extend(always_true::findings(&clean));
        findings.extend(path_rules::lanes_that_never_run(&clean, roles));
        findings.extend(prose_rules::findings(&clean, roles, names.prose_output()));
        findings.extend(path_rules::unrouted(&clean, roles, tracked.wait())?);
        Ok(findings)
    });
    attempt.unwrap_or_else(|_| {
        let problem = "the conditions are too many to work out, so the routing is not checked";
        let finding = workflow.finding(rules::WORKFLOW_UNREAD, 1, problem);
        Ok(vec![
            finding
                .with_fix("split the workflow")
                .with_severity(Severity::Warning),
        ])
    })
}

/// The workflow's job graph. If the flags name a change, the jobs that it runs are marked.
fn chart(
    workflow: &Workflow<'_>,
    path: &Path,
    change: &ChangeArgs,
    names: &Names,
) -> Result<String> {
    let names_a_change =
        change.paths_from.is_some() || change.range.base.is_some() || change.range.head.is_some();
    if !names_a_change {
        return Ok(graph::mermaid(workflow, None));
    }
    let fates = select::fates(workflow, path, change, names)?;
    Ok(graph::mermaid(workflow, Some(&fates)))
}
