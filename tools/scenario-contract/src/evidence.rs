//! `evidence`: one file that says what each pass did. It is written whatever became of them.

use std::path::Path;

use anyhow::{Context, Result};
use gw_cli::{Common, Outcome, github, output};
use gw_junit::{Results, Status};
use serde_json::{Value, json};

use crate::args::EvidenceArgs;
use crate::files;

const PASSES: [&str; 2] = ["gating", "wip"];

pub fn run(args: &EvidenceArgs, common: &Common) -> Result<Outcome> {
    let root = &args.root;
    let passes_run: Vec<&str> = PASSES
        .into_iter()
        .filter(|pass| args.passes.is_empty() || args.passes.iter().any(|it| it == pass))
        .collect();
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let run_url = || {
        Some(format!(
            "{}/{}/actions/runs/{}",
            variable("GITHUB_SERVER_URL")?,
            variable("GITHUB_REPOSITORY")?,
            variable("GITHUB_RUN_ID")?
        ))
    };
    let mut evidence = json!({
        "schema_version": output::SCHEMA_VERSION,
        "os": args.os,
        "commit_sha": property(root, "commit.sha"),
        "cli_version": property(root, "cli.version"),
        "run_url": run_url(),
        "passes_run": passes_run,
        "passes": {"gating": pass(root, "gating", &args.gating_step_outcome), "wip": pass(root, "wip", &args.wip_step_outcome)},
    });
    evidence.sort_all_objects();
    let file = root.join("evidence.json");
    std::fs::create_dir_all(root)
        .and_then(|()| std::fs::write(&file, format!("{evidence:#}\n")))
        .with_context(|| format!("cannot write {}; check --root", file.display()))?;

    let outcome = |pass: &str| {
        evidence["passes"][pass]["outcome"]
            .as_str()
            .unwrap_or_default()
            .to_owned()
    };
    if common.json {
        output::bytes(output::without_commands(format!("{evidence}\n")).as_bytes())?
    } else {
        output::text(&format!(
            "wrote {}\n",
            output::printable(&file.to_string_lossy())
        ))?
    }
    if common.github {
        github::set_outputs(PASSES.map(|pass| (pass, outcome(pass))))?;
        github::add_summary(&github::markdown_table(
            ["Pass", "Outcome"],
            PASSES.map(|pass| [pass.into(), outcome(pass)]),
        ))?;
    }
    let passes = !passes_run.contains(&"gating") || outcome("gating") == "passed";
    if !passes {
        output::error(&format!(
            "the gating pass is {}; read its results, or the log of its step",
            outcome("gating")
        ));
    }
    Ok(Outcome::pass_if(passes))
}

/// It counts test cases, since runners leave the totals in attributes out or get them wrong.
fn pass(root: &Path, name: &str, step_outcome: &Option<String>) -> Value {
    let reports = files::find(&[root.join(name).join("junit")], |path| {
        path.extension().is_some_and(|it| it == "xml")
    })
    .unwrap_or_default();
    let results: Vec<Results> = reports
        .iter()
        .map(|report| Results::read(report, None))
        .collect();
    let cases = || results.iter().flat_map(|it| &it.cases);
    let (tests, skipped) = (
        cases().count(),
        cases()
            .filter(|case| case.status == Status::Skipped)
            .count(),
    );
    let (errors, failures): (Vec<_>, Vec<_>) = cases()
        .filter(|case| case.status.is_failure())
        .partition(|case| case.is_error);
    let errors = errors.len() + results.iter().filter(|it| it.cut_short.is_some()).count();
    let failed = failures.len() + errors > 0
        || (name == "gating" && tests == skipped)
        || step_outcome.as_ref().is_some_and(|it| it != "success");
    json!({
        "outcome": if reports.is_empty() { "missing" } else if failed { "failed" } else { "passed" },
        "tests": tests,
        "failures": failures.len(),
        "errors": errors,
        "skipped": skipped,
        "results": {"allure": format!("{name}/allure-results"), "cucumber": format!("{name}/cucumber.json"), "junit": format!("{name}/junit")},
    })
}

fn property(root: &Path, key: &str) -> Option<String> {
    PASSES.iter().find_map(|pass| {
        let file = std::fs::File::open(
            root.join(pass)
                .join("allure-results/environment.properties"),
        )
        .ok()?;
        java_properties::read(std::io::BufReader::new(file))
            .ok()?
            .remove(key)
            .filter(|value| !value.is_empty())
    })
}
