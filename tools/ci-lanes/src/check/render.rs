//! The answer of `check` as text or JSON.

use anyhow::Result;
use gw_cli::findings::Conclusion;
use gw_cli::output::{count, printable};
use gw_cli::{Common, output, style};
use serde_json::json;

/// What the answer says about the workflows, besides their findings.
#[derive(Default)]
pub struct Overview {
    pub workflows: usize,
    /// The id of each workflow's gate, for those that have one.
    pub gates: Vec<String>,
    /// A Mermaid chart of each workflow. This is empty without `--graph`.
    pub graphs: Vec<String>,
}

pub fn answer(conclusion: &Conclusion<'_>, overview: &Overview, common: &Common) -> Result<()> {
    let has_graphs = !overview.graphs.is_empty();
    if common.json {
        let report = &conclusion.report;
        let mut answer = json!({"findings": report.findings, "suppressed": report.suppressed});
        if has_graphs {
            answer["graphs"] = json!(overview.graphs);
        }
        output::json(&answer)?;
    } else if has_graphs {
        // Stdout holds the charts alone, so that it can be saved as a file.
        output::bytes(overview.graphs.join("\n").as_bytes())?;
        output::aside(&text(conclusion, overview));
    } else {
        output::text(&(text(conclusion, overview) + "\n"))?;
    }
    if common.github {
        let stdout_holds_data = common.json || has_graphs;
        conclusion.write_to_github(stdout_holds_data)?;
    }
    Ok(())
}

/// The findings, and then a summary line without its line break.
fn text(conclusion: &Conclusion<'_>, overview: &Overview) -> String {
    let report = &conclusion.report;
    let tally = if report.passes() {
        style::good(report.tally())
    } else {
        style::bad(report.tally())
    };
    let workflows = count(overview.workflows, "workflow");
    let gates = name_gates(&overview.gates);
    format!("{}{tally} in {workflows}; {gates}", conclusion.text())
}

fn name_gates(ids: &[String]) -> String {
    if ids.is_empty() {
        return "no job is a gate".into();
    }
    let quoted: Vec<String> = ids
        .iter()
        .map(|id| format!("`{}`", printable(id)))
        .collect();
    format!("gated by {}", quoted.join(", "))
}
