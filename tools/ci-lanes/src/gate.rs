//! `gate`: the final job. Only a success, or a skip that was meant, passes.

use std::collections::HashMap;

use anyhow::{Context, Result};
use gw_changes::Repo;
use gw_cli::github::{self, Annotation, Level};
use gw_cli::output::{count, printable};
use gw_cli::{Common, Outcome, output, style};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::args::{GateArgs, Names};
use crate::model::{Ended, Facts, Model};
use crate::roles::Roles;
use crate::workflow::{self, Workflow};
use crate::{check, github_context};

#[derive(Serialize)]
struct Blocker {
    job: String,
    message: String,
}

fn blocker(job: &str, message: impl Into<String>) -> Blocker {
    Blocker {
        job: job.into(),
        message: message.into(),
    }
}

pub fn run(args: &GateArgs, common: &Common) -> Result<Outcome> {
    let needs: Map<String, Value> = serde_json::from_str(args.needs.trim_start_matches('\u{feff}'))
        .context("give --needs the value of `toJSON(needs)`, through `env`")?;
    let needs: Vec<(&str, Ended)> = needs
        .iter()
        .map(|(job, state)| (job.as_str(), ended(state)))
        .collect();
    let results: Map<String, Value> = needs
        .iter()
        .map(|(job, ended)| ((*job).into(), ended.result.clone().into()))
        .collect();
    let mut blockers = by_result(&needs);
    if let Some(path) = &args.workflow {
        let (root, tree) = (Repo::root_or_here(), workflow::read_tree(path)?);
        let workflow = Workflow::new(&tree, path, &root)?;
        check::require_sound_graph(&workflow)?;
        blockers.extend(by_routing(
            needs,
            &workflow,
            &args.names.or_configured(&root)?,
            github_context::current(None),
        )?);
    }
    render(&results, &blockers, common)?;
    Ok(Outcome::pass_if(blockers.is_empty()))
}

fn ended(state: &Value) -> Ended {
    let outputs = state["outputs"].as_object().into_iter().flatten();
    let text = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned)
    };
    Ended {
        result: state["result"].as_str().unwrap_or_default().into(),
        outputs: outputs
            .map(|(name, value)| (name.to_lowercase(), text(value)))
            .collect(),
    }
}

fn by_result(needs: &[(&str, Ended)]) -> Vec<Blocker> {
    let of_job = |(job, ended): &(&str, Ended)| match ended.result.as_str() {
        "success" | "skipped" => None,
        "failure" => Some(blocker(job, "it failed; read its log")),
        "cancelled" => Some(blocker(job, "it was cancelled or timed out; run it again")),
        other => Some(blocker(
            job,
            format!(
                "its result is {other:?}, which proves nothing; pass `toJSON(needs)` unchanged"
            ),
        )),
    };
    let nothing = needs.is_empty().then(|| {
        blocker(
            "needs",
            "it is empty, which proves nothing; list the jobs under `needs`",
        )
    });
    needs.iter().filter_map(of_job).chain(nothing).collect()
}

fn by_routing(
    needs: Vec<(&str, Ended)>,
    workflow: &Workflow<'_>,
    names: &Names,
    github: Value,
) -> Result<Vec<Blocker>> {
    let (mut blockers, mut observed, mut skipped) = (Vec::new(), HashMap::new(), Vec::new());
    for (id, ended) in needs {
        let Some(index) = workflow.find(id) else {
            blockers.push(blocker(
                id,
                format!(
                    "it is no job of {}; name the running workflow",
                    workflow.file
                ),
            ));
            continue;
        };
        let job = &workflow.jobs[index];
        for (name, _) in job.outputs.iter().filter(|(_, output)| {
            ended.result == "success" && !workflow.groups_behind(job, output).is_empty()
        }) {
            let value = ended.outputs.get(name).map_or("", String::as_str);
            if !matches!(value, "true" | "false") {
                blockers.push(blocker(
                    id,
                    format!(
                        "its output `{name}` is {value:?}, not true or false; check its filter step"
                    ),
                ));
            }
        }
        skipped.extend((ended.result == "skipped").then_some(index));
        observed.insert(index, ended);
    }
    let gate = Roles::of(workflow, names)?
        .gate
        .map(|gate| &workflow.jobs[gate]);
    let unreported = gate
        .into_iter()
        .flat_map(|gate| &gate.needs)
        .filter(|job| !observed.contains_key(job));
    blockers.extend(unreported.map(|job| {
        blocker(
            workflow.jobs[*job].id,
            "it has no result; pass all of `toJSON(needs)`",
        )
    }));

    let model = Model::new(
        workflow,
        Facts {
            github,
            observed,
            ..Facts::default()
        },
        names.prose_output(),
    );
    let run = model.clean_run(|job| {
        skipped
            .iter()
            .any(|it| *it == job || workflow.jobs[*it].ancestors.contains(&job))
    });
    for job in skipped
        .into_iter()
        .filter(|job| !run.starts[*job].is_false())
    {
        let message = if run.starts[job].is_true() {
            "it was skipped, although the routing selects it; look for a failure among the jobs before it"
        } else {
            "it was skipped for a reason that the gate cannot see; make the gate need every job that its condition reads"
        };
        blockers.push(blocker(workflow.jobs[job].id, message));
    }
    model.logic.stayed_in_bounds(&workflow.file)?;
    Ok(blockers)
}

fn render(results: &Map<String, Value>, blockers: &[Blocker], common: &Common) -> Result<()> {
    let passes = blockers.is_empty();
    let number = |result: &str| results.values().filter(|it| *it == result).count();
    let summary = format!(
        "{} passed and {} skipped, of {}",
        number("success"),
        number("skipped"),
        count(results.len(), "job")
    );
    let word = if passes { "pass" } else { "fail" };
    if common.json {
        output::json(&json!({"passes": passes, "results": results, "blockers": blockers}))?;
    } else {
        let lines = blockers.iter().map(|it| {
            format!(
                "{}  {}: {}\n",
                style::bad("blocks"),
                printable(&it.job),
                printable(&it.message)
            )
        });
        output::text(&format!(
            "{}{}: {summary}\n",
            lines.collect::<String>(),
            if passes {
                style::good(word)
            } else {
                style::bad(word)
            }
        ))?;
    }
    if common.github {
        let annotation = |it: &Blocker| Annotation {
            level: Level::Error,
            title: it.job.clone(),
            file: None,
            lines: None,
            message: it.message.clone(),
        };
        github::annotate(blockers.iter().map(annotation), common.json)?;
        github::set_outputs([("passes", passes.to_string())])?;
        let table = github::markdown_table(
            ["Job", "Why it blocks"],
            blockers
                .iter()
                .map(|it| [it.job.clone(), it.message.clone()]),
        );
        github::add_summary(&format!(
            "### ci-lanes gate: {word}\n\n{summary}\n\n{table}"
        ))?;
    }
    Ok(())
}
