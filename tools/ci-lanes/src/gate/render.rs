//! The gate's answer as text, as JSON and for GitHub Actions.

use anyhow::Result;
use gw_cli::github::{self, Annotation, Level};
use gw_cli::output::{count, printable};
use gw_cli::{Common, output, style};
use serde_json::{Map, Value, json};

use crate::gate::blockers::Blocker;
use crate::gate::need::Need;
use crate::model::JobResult;

pub fn answer(needs: &[Need], blockers: &[Blocker], common: &Common) -> Result<()> {
    if common.json {
        output::json(&as_json(needs, blockers))?;
    } else {
        output::text(&as_text(needs, blockers))?;
    }
    if common.github {
        github::annotate(blockers.iter().map(annotation), common.json)?;
        github::set_outputs([("passes", blockers.is_empty().to_string())])?;
        github::add_summary(&as_markdown(needs, blockers))?;
    }
    Ok(())
}

fn as_json(needs: &[Need], blockers: &[Blocker]) -> Value {
    let results: Map<String, Value> = needs
        .iter()
        .map(|need| (need.id.clone(), need.ended.result.clone().into()))
        .collect();
    json!({"passes": blockers.is_empty(), "results": results, "blockers": blockers})
}

fn as_text(needs: &[Need], blockers: &[Blocker]) -> String {
    let mut text = String::new();
    for blocker in blockers {
        text += &format!(
            "{}  {}: {}\n",
            style::bad("blocks"),
            printable(&blocker.job),
            printable(&blocker.message)
        );
    }
    let verdict = if blockers.is_empty() {
        style::good("pass")
    } else {
        style::bad("fail")
    };
    text + &format!("{verdict}: {}\n", totals(needs))
}

fn as_markdown(needs: &[Need], blockers: &[Blocker]) -> String {
    let verdict = if blockers.is_empty() { "pass" } else { "fail" };
    let rows = blockers
        .iter()
        .map(|blocker| [blocker.job.clone(), blocker.message.clone()]);
    let table = github::markdown_table(["Job", "Why it blocks"], rows);
    let totals = totals(needs);
    format!("### ci-lanes gate: {verdict}\n\n{totals}\n\n{table}")
}

fn annotation(blocker: &Blocker) -> Annotation {
    Annotation {
        level: Level::Error,
        title: blocker.job.clone(),
        file: None,
        lines: None,
        message: blocker.message.clone(),
    }
}

fn totals(needs: &[Need]) -> String {
    format!(
        "{} passed and {} skipped, of {}",
        number_with(JobResult::Success, needs),
        number_with(JobResult::Skipped, needs),
        count(needs.len(), "job")
    )
}

fn number_with(result: JobResult, needs: &[Need]) -> usize {
    let needs = needs.iter();
    needs.filter(|need| need.ended.has_result(result)).count()
}
