//! What `init` says: what it found, and what to do next.

use anyhow::Result;
use gw_cli::output::{self, printable};
use gw_cli::{Common, style};
use gw_project::{Installation, Installer, RepoPath, TestDependencies};
use serde_json::json;

use super::own_source::OwnSource;
use super::plan::{PATH, Plan};

pub fn answer(plan: &Plan, workflow: &str, is_dry_run: bool, common: &Common) -> Result<()> {
    for warning in warnings(plan) {
        output::warning(&warning);
    }
    let installation = &plan.installation;
    if common.json {
        return output::json(&json!({
            "path": PATH,
            "written": !is_dry_run,
            "installer": installation.installer,
            "python": plan.python,
            "packages": packages(installation),
            "test_folders": installation.test_folders,
            "working_directory": plan.subproject,
            "default_branch": plan.default_branch,
            "shards": plan.shards,
            "workflow": workflow,
        }));
    }
    if is_dry_run {
        return output::bytes(workflow.as_bytes());
    }
    output::text(&format!(
        "{}\n{}: {PATH}, and its gate is proved\n\n{}",
        findings(plan),
        style::good("written"),
        next_steps(plan)
    ))
}

fn packages(installation: &Installation) -> Vec<String> {
    let packages = installation
        .components
        .iter()
        .filter(|component| component.is_package);
    packages
        .map(|component| RepoPath::new(&component.folder).to_string())
        .collect()
}

fn findings(plan: &Plan) -> String {
    let installation = &plan.installation;
    let installer = match installation.installer {
        Installer::Pip => "pip",
        Installer::Uv => "uv",
        Installer::Poetry => "Poetry",
    };
    let lists = installation.components.iter();
    let lists: Vec<String> = lists
        .filter_map(|component| component.test_dependencies.as_ref().map(describe))
        .collect();
    let rows = [
        ("python", format!("{}, with {installer}", plan.python)),
        ("packages", packages(installation).join(", ")),
        ("tests", installation.test_folders.join(", ")),
        ("run in", plan.subproject.clone().unwrap_or_default()),
        ("test tools", lists.join(", ")),
        ("gatewright", plan.gatewright.requirement()),
    ];
    rows.iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| {
            format!(
                "{} {}\n",
                style::faint(format!("{name:<11}")),
                printable(value)
            )
        })
        .collect()
}

fn describe(list: &TestDependencies) -> String {
    match list {
        TestDependencies::Group(name) | TestDependencies::PoetryGroup(name) => {
            format!("the group `{name}`")
        }
        TestDependencies::Extra(name) => format!("the extra `{name}`"),
        TestDependencies::File(path) => path.clone(),
        TestDependencies::Requirements(list) => list.join(" "),
    }
}

fn warnings(plan: &Plan) -> Vec<String> {
    let mut warnings = Vec::new();
    let mut components = plan.installation.components.iter();
    if components.all(|component| component.test_dependencies.is_none()) {
        warnings.push(
            "found no list of test dependencies, so the workflow installs only pytest and \
             pytest-cov; if the tests need more, list it with pytest in a dependency group `test`, \
             and run this again with --force"
                .into(),
        );
    }
    match &plan.gatewright {
        OwnSource::Git { .. } => warnings.push(
            "this copy of Gatewright came from git, so each job will compile it; \
             --install-from can name the URL of a wheel instead"
                .into(),
        ),
        OwnSource::Unreachable => warnings.push(
            "this copy of Gatewright came from a place that a runner cannot reach, so the workflow \
             takes it from PyPI; unless this version is released there, run this again with \
             --force --install-from URL_OF_A_WHEEL"
                .into(),
        ),
        OwnSource::Named(requirement) if requirement.starts_with('/') => warnings.push(
            "--install-from names a path of this machine, which a runner may lack; \
             a URL works everywhere"
                .into(),
        ),
        _ => {}
    }
    warnings
}

fn next_steps(plan: &Plan) -> String {
    let branch = printable(&plan.default_branch);
    format!(
        "Next:\n  \
         1. Commit it, and merge it into `{branch}`. That push records the test map; until then, everything runs.\n  \
         2. On GitHub, under Settings > Rules > Rulesets, make `gate` a required status check of `{branch}`.\n  \
         3. Remove the job that ran the whole suite on pull requests, once the audits have won your trust.\n"
    )
}
