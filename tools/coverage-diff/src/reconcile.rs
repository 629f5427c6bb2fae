//! The `reconcile` command: a selected module needs this run's reports, and an unselected one may
//! borrow an earlier run's.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use gw_cli::output::{count, printable};
use gw_cli::{Common, Outcome, github, output, style};
use gw_routing::Registry;
use serde::Serialize;
use serde_json::json;
use walkdir::WalkDir;

use crate::args::ReconcileArgs;

/// The reports in a folder, by file name. A name may occur in several subfolders.
type ReportsByName = BTreeMap<String, Vec<PathBuf>>;

#[derive(Default, Serialize)]
struct Reconciled {
    complete: bool,
    /// The names of the reports that a selected module lacks.
    missing: Vec<String>,
    /// The reports from this run.
    reports: Vec<PathBuf>,
    /// The reports borrowed from the earlier run.
    backfilled: Vec<PathBuf>,
}

pub fn run(args: &ReconcileArgs, common: &Common) -> Result<Outcome> {
    let registry = Registry::load(&args.registry)?;
    let selected: Vec<String> = serde_json::from_str(&args.selected)
        .context(r#"give --selected a JSON list of modules, such as ["core"]"#)?;
    let previous = match &args.previous {
        Some(folder) => reports_in(folder)?,
        None => ReportsByName::new(),
    };
    let current = reports_in(&args.current)?;

    let answer = reconcile(&registry, &selected, &current, &previous)?;
    if common.json {
        output::json(&answer)?;
    } else {
        output::text(&answer.text())?;
    }
    if common.github {
        github::set_outputs([
            ("complete", answer.complete.to_string()),
            ("missing", answer.missing.join(",")),
            ("reports", json!(answer.reports).to_string()),
            ("backfilled", json!(answer.backfilled).to_string()),
        ])?;
        github::add_summary(&answer.markdown())?;
    }
    Ok(Outcome::pass_if(answer.complete))
}

fn reconcile(
    registry: &Registry,
    selected: &[String],
    current: &ReportsByName,
    previous: &ReportsByName,
) -> Result<Reconciled> {
    for name in selected {
        if !registry.modules.iter().any(|module| module.name == *name) {
            bail!(
                "--selected names {name:?}, which is not in the registry; \
                 select with the same registry"
            );
        }
    }

    let mut answer = Reconciled::default();
    for module in &registry.modules {
        for name in module.report_names() {
            match named(current, &name) {
                [report] => answer.reports.push(report.clone()),
                [one, other, ..] => bail!(
                    "{} and {} are the same shard; keep one",
                    one.display(),
                    other.display()
                ),
                [] if selected.contains(&module.name) => answer.missing.push(name),
                [] => {
                    if let Some(report) = named(previous, &name).first() {
                        answer.backfilled.push(report.clone());
                    }
                }
            }
        }
    }
    answer.complete = answer.missing.is_empty();
    Ok(answer)
}

fn named<'a>(reports: &'a ReportsByName, name: &str) -> &'a [PathBuf] {
    reports.get(name).map_or(&[], Vec::as_slice)
}

/// Lists the files under `folder`, at any depth. An empty file is not a report.
fn reports_in(folder: &Path) -> Result<ReportsByName> {
    let mut found = ReportsByName::new();
    // The folder is absent when no artifact was downloaded.
    if !folder.exists() {
        return Ok(found);
    }
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        let entry = entry
            .with_context(|| format!("cannot list {}; check its permissions", folder.display()))?;
        let has_content = entry
            .metadata()
            .is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0);
        // The answer is JSON, which can hold only paths that are UTF-8.
        let is_utf8 = entry.path().to_str().is_some();
        if has_content && is_utf8 {
            let name = entry.file_name().to_string_lossy().into_owned();
            found.entry(name).or_default().push(entry.into_path());
        }
    }
    Ok(found)
}

impl Reconciled {
    fn text(&self) -> String {
        let mut text = String::new();
        for name in &self.missing {
            text += &format!("{}  {}\n", style::bad("missing"), printable(name));
        }
        let verdict = if self.complete {
            style::good(self.verdict_word())
        } else {
            style::bad(self.verdict_word())
        };
        text + &format!("{verdict}: {}\n", self.explanation())
    }

    fn markdown(&self) -> String {
        let rows = self.missing.iter().map(|name| [name.clone()]);
        format!(
            "### coverage reports: {}\n\n{}\n\n{}",
            self.verdict_word(),
            self.explanation(),
            github::markdown_table(["Missing"], rows)
        )
    }

    fn verdict_word(&self) -> &'static str {
        if self.complete {
            "complete"
        } else {
            "incomplete"
        }
    }

    fn explanation(&self) -> String {
        let mut explanation = format!(
            "{} from this run, {} backfilled",
            count(self.reports.len(), "report"),
            self.backfilled.len()
        );
        if !self.complete {
            explanation += "; run the jobs of the missing shards again";
        }
        explanation
    }
}
