//! Writes the matrix, the variables and the services of the job that runs the tests.

use anyhow::Result;
use gw_files::yaml::{Node, Value};
use serde_json::json;

use super::install_steps::check_text;
use super::plan::Plan;

/// Stands for the name of one job of the matrix.
pub fn machine(plan: &Plan) -> &'static str {
    match (plan.matrix.is_empty(), plan.shards) {
        (true, _) => "${{ matrix.shard }}",
        (false, 1) => "${{ matrix.environment.name }}",
        (false, _) => "${{ matrix.environment.name }}-${{ matrix.shard }}",
    }
}

/// A pattern of Bash for the names of all jobs. It names each, so that a missing report is noticed.
pub fn all_machines(plan: &Plan) -> String {
    let shards = format!("{{1..{}}}", plan.shards);
    let names = Vec::from_iter(plan.matrix.iter().map(|entry| entry.name.as_str()));
    let environments = match names[..] {
        [] => return shards,
        [only] => only.to_owned(),
        _ => format!("{{{}}}", names.join(",")),
    };
    if plan.shards == 1 {
        environments
    } else {
        format!("{environments}-{shards}")
    }
}

/// Each line of the result begins with its line break, so that there can be none.
pub fn matrix(plan: &Plan) -> Result<String> {
    let mut lines = Vec::new();
    if !plan.matrix.is_empty() {
        lines.push("environment:".to_owned());
    }
    for entry in &plan.matrix {
        lines.push(format!("  - name: {}", json!(entry.name)));
        lines.push(format!("    python: {}", json!(entry.python)));
        if plan.has_packages() {
            entry.packages.iter().try_for_each(|it| check_text(it))?;
            lines.push(format!(
                "    packages: {}",
                json!(entry.packages.join("\n"))
            ));
        }
    }
    if plan.shards > 1 {
        let numbers: Vec<String> = (1..=plan.shards).map(|it| it.to_string()).collect();
        lines.push(format!("shard: [{}]", numbers.join(", ")));
    }
    Ok(indented(8, &lines))
}

/// The same holds here.
pub fn variables_and_services(plan: &Plan) -> String {
    let mut variables = Vec::new();
    if plan.has_several_machines() {
        variables.push(format!("MACHINE: {}", machine(plan)));
    }
    if plan.shards > 1 {
        variables.push("SHARD: ${{ matrix.shard }}".into());
    }
    if plan.has_packages() {
        variables.push("PACKAGES: ${{ matrix.environment.packages }}".into());
    }
    variables.extend(lines_of(&plan.variables));
    let mut text = String::new();
    for (key, lines) in [("env", variables), ("services", lines_of(&plan.services))] {
        if !lines.is_empty() {
            text += &format!("\n    {key}:{}", indented(6, &lines));
        }
    }
    text
}

fn indented(width: usize, lines: &[String]) -> String {
    lines
        .iter()
        .map(|line| format!("\n{:width$}{line}", ""))
        .collect()
}

/// A mapping as YAML. Its texts are written as in JSON, whose quoting YAML shares.
fn lines_of(mapping: &[(Node, Node)]) -> Vec<String> {
    let mut lines = Vec::new();
    for (key, value) in mapping {
        let key = key.text().unwrap_or_default();
        let is_plain = key
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || it == '_');
        let key = if is_plain {
            key.to_owned()
        } else {
            json!(key).to_string()
        };
        match &value.value {
            Value::Map(inner) => {
                lines.push(format!("{key}:"));
                lines.extend(lines_of(inner).iter().map(|line| format!("  {line}")));
            }
            Value::List(items) => {
                let items = Vec::from_iter(items.iter().filter_map(Node::text));
                lines.push(format!("{key}: {}", json!(items)));
            }
            _ => lines.push(format!(
                "{key}: {}",
                json!(value.text().unwrap_or_default())
            )),
        }
    }
    lines
}
