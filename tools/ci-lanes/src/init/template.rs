//! Fills in the workflow's templates, where `<<name>>` stands for a value.

use anyhow::{Result, ensure};
use gw_project::Installer;
use regex::{Captures, Regex};

use super::plan::Plan;
use super::{install_steps, job_settings};

const HEAD: &str = include_str!("../../templates/head.yml");
const ONE_MACHINE: &str = include_str!("../../templates/one-machine.yml");
const MATRIX: &str = include_str!("../../templates/matrix.yml");

/// Where the source of Gatewright is not known, the workflow has a place for it, and fails until that is filled.
const PLACE_FOR_SOURCE: &str =
    "\nenv:\n  # Put the URL of a wheel of Gatewright here.\n  GATEWRIGHT: \"\"";
const SOURCE_FROM_PLACE: &str =
    r#""${GATEWRIGHT:?set it to the URL of a wheel, at the top of this workflow}""#;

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
    let (gatewright, own_source) = match plan.gatewright.requirement() {
        Some(requirement) => (install_steps::quote(&requirement)?, ""),
        None => (SOURCE_FROM_PLACE.to_owned(), PLACE_FOR_SOURCE),
    };
    let install = install_steps::commands(installation, &gatewright, plan.has_packages())?;
    let python = if plan.matrix.is_empty() {
        &plan.python
    } else {
        "${{ matrix.environment.python }}"
    };
    let mut values = vec![
        ("branch", branch_filter(&plan.default_branch)?),
        ("python", python.to_owned()),
        ("install", install.join(NEXT_LINE)),
        ("gatewright", gatewright),
        ("own_source", own_source.to_owned()),
        ("shards", plan.shards.to_string()),
        ("matrix", job_settings::matrix(plan)?),
        ("job_settings", job_settings::variables_and_services(plan)),
        ("machine", job_settings::machine(plan).to_owned()),
        ("all_machines", job_settings::all_machines(plan)),
        ("threshold", plan.threshold.end_of_command()),
    ];
    values.extend(ACTIONS.map(|(name, action)| (name, action.to_owned())));
    values.extend(commands(plan)?);

    let jobs = if plan.has_several_machines() {
        MATRIX
    } else {
        ONE_MACHINE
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
    let report = if plan.has_several_machines() {
        r#""$RUNNER_TEMP/coverage/$MACHINE.json""#
    } else {
        r#""$RUNNER_TEMP/coverage.json""#
    };
    let shard = match plan.shards {
        1 => String::new(),
        count => format!(r#" --shard "$SHARD/{count}""#),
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
