//! What `init` says: what it found, and what to do next.

use anyhow::Result;
use gw_cli::output::{self, printable};
use gw_cli::{Common, style};
use gw_project::{Installation, Installer, RepoPath, TestDependencies};
use serde_json::json;

use super::own_source::OwnSource;
use super::plan::{PATH, Plan};
use super::threshold::Threshold;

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
            "matrix": plan.matrix.iter().map(|it| &it.name).collect::<Vec<_>>(),
            "not_carried": plan.not_carried,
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
    let mut pythons =
        Vec::from_iter(plan.matrix.iter().map(|entry| entry.name.as_str())).join(", ");
    if pythons.is_empty() {
        pythons.clone_from(&plan.python);
    }
    let services = plan.services.iter().filter_map(|(name, _)| name.text());
    let coverage = match plan.threshold {
        Threshold::InConfig => "blocks below the config's threshold".into(),
        Threshold::Percent(percent) => format!("blocks below {percent}% of the changed lines"),
        Threshold::None => "is shown, and blocks nothing; --fail-under sets a threshold".into(),
    };
    let rows = [
        ("python", format!("{pythons}, with {installer}")),
        ("packages", packages(installation).join(", ")),
        ("tests", installation.test_folders.join(", ")),
        ("run in", plan.subproject.clone().unwrap_or_default()),
        ("test tools", lists.join(", ")),
        ("services", Vec::from_iter(services).join(", ")),
        ("coverage", coverage),
        (
            "gatewright",
            plan.gatewright.requirement().unwrap_or_default(),
        ),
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
    let not_carried = plan.not_carried.iter();
    warnings.extend(
        not_carried.map(|what| format!("not carried over, so add it if the tests need it: {what}")),
    );
    match &plan.gatewright {
        OwnSource::Git { .. } => warnings.push(
            "this copy of Gatewright came from git, so each job will compile it; \
             --install-from can name the URL of a wheel instead"
                .into(),
        ),
        OwnSource::Unknown => warnings.push(
            "this copy of Gatewright came from a place that a runner cannot reach, so the workflow \
             fails until you put the URL of a wheel at its top, or run this again with \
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
