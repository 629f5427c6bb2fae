//! `reconcile`: a selected module needs this run's reports; an unselected one may borrow an earlier run's.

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

type ByName = BTreeMap<String, Vec<PathBuf>>;

#[derive(Default, Serialize)]
struct Reconciled {
    complete: bool,
    missing: Vec<String>,
    reports: Vec<PathBuf>,
    backfilled: Vec<PathBuf>,
}

pub fn run(args: &ReconcileArgs, common: &Common) -> Result<Outcome> {
    let registry = Registry::load(&args.registry)?;
    let selected: Vec<String> = serde_json::from_str(&args.selected)
        .context(r#"give --selected a JSON list of modules, such as ["core"]"#)?;
    let previous = args
        .previous
        .as_deref()
        .map(reports_in)
        .transpose()?
        .unwrap_or_default();
    let answer = reconcile(&registry, &selected, &reports_in(&args.current)?, &previous)?;
    if common.json {
        output::json(&answer)?;
    } else {
        let missing = answer
            .missing
            .iter()
            .map(|name| format!("{}  {}\n", style::bad("missing"), printable(name)));
        let verdict = if answer.complete {
            style::good(answer.word())
        } else {
            style::bad(answer.word())
        };
        output::text(&format!(
            "{}{verdict}: {}\n",
            missing.collect::<String>(),
            answer.tally()
        ))?;
    }
    if common.github {
        github::set_outputs([
            ("complete", answer.complete.to_string()),
            ("missing", answer.missing.join(",")),
            ("reports", json!(answer.reports).to_string()),
            ("backfilled", json!(answer.backfilled).to_string()),
        ])?;
        let table = github::markdown_table(
            ["Missing"],
            answer.missing.iter().map(|name| [name.clone()]),
        );
        github::add_summary(&format!(
            "### coverage reports: {}\n\n{}\n\n{table}",
            answer.word(),
            answer.tally()
        ))?;
    }
    Ok(Outcome::pass_if(answer.complete))
}

fn reconcile(
    registry: &Registry,
    selected: &[String],
    current: &ByName,
    previous: &ByName,
) -> Result<Reconciled> {
    if let Some(unknown) = selected
        .iter()
        .find(|name| registry.modules.iter().all(|module| module.name != **name))
    {
        bail!(
            "--selected names {unknown:?}, which is not in the registry; select with the same registry"
        );
    }
    let mut answer = Reconciled::default();
    for module in &registry.modules {
        for name in module.report_names() {
            match current.get(&name).map(Vec::as_slice) {
                Some([report]) => answer.reports.push(report.clone()),
                Some([one, other, ..]) => {
                    bail!(
                        "{} and {} are the same shard; keep one",
                        one.display(),
                        other.display()
                    )
                }
                _ if selected.contains(&module.name) => answer.missing.push(name),
                _ => answer
                    .backfilled
                    .extend(previous.get(&name).and_then(|found| found.first()).cloned()),
            }
        }
    }
    Ok(Reconciled {
        complete: answer.missing.is_empty(),
        ..answer
    })
}

/// A folder that is not there holds no reports, as when no artifact was downloaded. An empty file is no report.
fn reports_in(folder: &Path) -> Result<ByName> {
    let mut found = ByName::new();
    for entry in WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter(|_| folder.exists())
    {
        let entry = entry
            .with_context(|| format!("cannot list {}; check its permissions", folder.display()))?;
        if entry
            .metadata()
            .is_ok_and(|it| it.is_file() && it.len() > 0)
            && entry.path().to_str().is_some()
        {
            found
                .entry(entry.file_name().to_string_lossy().into_owned())
                .or_default()
                .push(entry.into_path());
        }
    }
    Ok(found)
}

impl Reconciled {
    fn word(&self) -> &'static str {
        if self.complete {
            "complete"
        } else {
            "incomplete"
        }
    }

    fn tally(&self) -> String {
        let advice = if self.complete {
            ""
        } else {
            "; run the jobs of the missing shards again"
        };
        format!(
            "{} from this run, {} backfilled{advice}",
            count(self.reports.len(), "report"),
            self.backfilled.len()
        )
    }
}
