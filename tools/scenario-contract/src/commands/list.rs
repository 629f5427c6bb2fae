//! The `list` command: prints the scenarios that a tag expression selects.

use anyhow::{Context, Result};
use gw_cli::findings::Check;
use gw_cli::output::{count, printable};
use gw_cli::{Common, Outcome, output};
use gw_findings::{Finding, Severities};
use serde_json::{Value, json};

use super::places;
use crate::args::ListArgs;
use crate::gherkin::{self, Dialect, Keywords, Scenario};
use crate::rules::{self, RULES};
use crate::runners::Places;
use crate::tag_expression::TagExpression;
use crate::{check, files};

const CHECK: Check<'_> = Check {
    name: "scenario-contract list",
    rules: RULES,
    usual_extension: "feature",
};

pub fn run(args: &ListArgs, common: &Common) -> Result<Outcome> {
    let tags = &args.tags;
    let filter =
        TagExpression::parse(tags).with_context(|| format!("fix the tag expression {tags:?}"))?;
    if let Some(tag) = filter.tags().find(|tag| !tag.starts_with('@')) {
        output::warning(&format!(
            "`{tag}` matches no tag, as a tag starts with `@`; write `@{tag}`"
        ));
    }
    let (mut roots, mut runner) = (args.features.clone(), args.runner);
    if roots.is_empty() {
        (
            Places {
                features: roots,
                ..
            },
            runner,
        ) = places::complete(Places::default(), runner)?;
    }
    let dialect = runner.map_or(&Dialect::CUCUMBER, |runner| &runner.rules().dialect);

    let mut as_json = Vec::new();
    let mut as_text = String::new();
    let mut findings = Vec::new();
    for path in files::find_features(&roots)? {
        let file = path.display().to_string();
        let text = match files::read_feature(&path, dialect) {
            Ok(text) => files::normalised(&text),
            Err(why) => {
                findings.push(Finding::new(rules::PARSE_ERROR, &file, 1, why));
                continue;
            }
        };
        let document = gherkin::parse(&text, dialect, Keywords::english());
        for scenario in check::expand(&file, &document, &mut findings) {
            if filter.matches(|tag| scenario.has_tag(tag)) {
                as_json.push(json_entry(&file, &scenario));
                as_text += &text_line(&file, &scenario);
            }
        }
    }

    // A file that does not parse leaves the list incomplete, so no config or comment can excuse it.
    let conclusion = CHECK.conclude(findings, &Severities::default(), Vec::new());
    if common.json {
        output::json(&json!({"scenarios": as_json, "findings": conclusion.report.findings}))?;
    } else {
        let total = count(as_json.len(), "scenario");
        output::text(&format!("{as_text}{}{total}\n", conclusion.text()))?;
    }
    if common.github {
        conclusion.write_to_github(common.json)?;
    }
    Ok(conclusion.outcome())
}

fn json_entry(file: &str, scenario: &Scenario<'_>) -> Value {
    let steps: Vec<_> = scenario.steps.iter().map(|step| &step.text).collect();
    json!({
        "file": file,
        "line": own_line(scenario),
        "name": scenario.name,
        "tags": scenario.tags().collect::<Vec<_>>(),
        "steps": steps,
    })
}

fn text_line(file: &str, scenario: &Scenario<'_>) -> String {
    let tags = scenario.tags().collect::<Vec<_>>().join(" ");
    let line = format!("{file}:{}: {} {tags}", own_line(scenario), scenario.name);
    format!("{}\n", printable(line.trim_end()))
}

/// The scenarios of an outline share a heading, so each is known by the line of its row.
fn own_line(scenario: &Scenario<'_>) -> usize {
    scenario.row_line.unwrap_or(scenario.block.line)
}
