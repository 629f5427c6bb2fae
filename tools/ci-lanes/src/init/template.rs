//! Fills in the workflow's templates, where `<<name>>` stands for a value.

use anyhow::{Result, ensure};
use gw_project::Installer;
use regex::{Captures, Regex};

use super::install_steps;
use super::plan::Plan;

const HEAD: &str = include_str!("../../templates/head.yml");
const ONE_MACHINE: &str = include_str!("../../templates/one-machine.yml");
const SHARDS: &str = include_str!("../../templates/shards.yml");

/// The parts of the workflow that say which event runs which tests.
struct Policy {
    purpose: &'static str,
    test_steps: &'static str,
}

const BACKSTOP: Policy = Policy {
    purpose: include_str!("../../templates/purpose-backstop.yml"),
    test_steps: include_str!("../../templates/steps-backstop.yml"),
};
const SELECTIVE: Policy = Policy {
    purpose: include_str!("../../templates/purpose-selective.yml"),
    test_steps: include_str!("../../templates/steps-selective.yml"),
};

/// Each action is pinned to a commit, which no later push to its tag can change.
const ACTIONS: [(&str, &str); 7] = [
    (
        "checkout",
        "actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1",
    ),
    (
        "setup_python",
        "actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0",
    ),
    (
        "setup_uv",
        "astral-sh/setup-uv@20cfd1bf945f4377ade1205e4dbc17946fc9a30d # v10.0.1",
    ),
    (
        "restore",
        "actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5",
    ),
    (
        "save",
        "actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5",
    ),
    (
        "upload",
        "actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0",
    ),
    (
        "download",
        "actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1",
    ),
];

/// A line of a step's `with:` or `run:` starts like this.
const NEXT_LINE: &str = "\n          ";

pub fn fill(plan: &Plan) -> Result<String> {
    let installation = &plan.installation;
    let gatewright = plan.gatewright.requirement();
    let install = install_steps::commands(installation, &gatewright)?;
    let shard_numbers: Vec<String> = (1..=plan.shards).map(|it| it.to_string()).collect();
    let mut values = vec![
        ("branch", branch_filter(&plan.default_branch)?),
        ("python", plan.python.clone()),
        ("install", install.join(NEXT_LINE)),
        ("gatewright", install_steps::quote(&gatewright)?),
        ("shards", plan.shards.to_string()),
        ("shard_numbers", shard_numbers.join(", ")),
    ];
    values.extend(ACTIONS.map(|(name, action)| (name, action.to_owned())));
    values.extend(commands(plan)?);

    let jobs = if plan.shards == 1 {
        ONE_MACHINE
    } else {
        SHARDS
    };
    let policy = if plan.selects_everywhere {
        SELECTIVE
    } else {
        BACKSTOP
    };
    let mut template = format!("{HEAD}{jobs}")
        .replace("<<purpose>>\n", policy.purpose)
        .replace("<<test_steps>>\n", policy.test_steps);
    if installation.installer == Installer::Uv {
        let version = r#"python-version: "<<python>>""#;
        template = template
            .replace("<<setup_python>>", "<<setup_uv>>")
            .replace(
                version,
                &format!("{version}{NEXT_LINE}activate-environment: true"),
            );
    }
    if installation.has_submodules {
        let depth = "fetch-depth: 0";
        template = template.replace(depth, &format!("{depth}{NEXT_LINE}submodules: recursive"));
    }

    // One pass, so that a user's text is never taken for a placeholder.
    let filled = Regex::new(r"<<(\w+)>>")?.replace_all(&template, |found: &Captures<'_>| {
        let value = values.iter().find(|(name, _)| *name == &found[1]);
        value.map_or(found[0].to_owned(), |(_, value)| value.clone())
    });
    Ok(filled.into_owned())
}

/// The pieces of the commands that run and score the tests.
fn commands(plan: &Plan) -> Result<[(&'static str, String); 4]> {
    let mut folder = String::new();
    if let Some(subproject) = &plan.subproject {
        folder = format!(" -C {}", install_steps::quote(&format!("./{subproject}"))?);
    }
    let (report, shard) = match plan.shards {
        1 => (r#""$RUNNER_TEMP/coverage.json""#, String::new()),
        count => (
            r#""$RUNNER_TEMP/coverage/$SHARD.json""#,
            format!(r#" --shard "$SHARD/{count}""#),
        ),
    };
    Ok([
        ("review_gate", format!("review-gate{folder}")),
        ("coverage_diff", format!("coverage-diff{folder}")),
        ("report", report.to_owned()),
        ("shard", shard),
    ])
}

/// A YAML string that matches this branch alone. Git allows no other of a filter's special characters.
fn branch_filter(branch: &str) -> Result<String> {
    ensure!(
        !branch.contains("${{"),
        "the branch {branch:?} cannot stand in a workflow; rename it without `${{{{`"
    );
    let pattern = branch.replace('+', r"\+").replace('!', r"\!");
    Ok(serde_json::to_string(&pattern)?)
}
