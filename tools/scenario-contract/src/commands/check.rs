//! The `check` command: reads a suite's files, applies the rules, and prints the findings.

use std::path::Path;

use anyhow::Result;
use gw_cli::findings::{self, Check, CheckedFile, Conclusion};
use gw_cli::output::count;
use gw_cli::{Common, Outcome, output, style};
use gw_findings::Finding;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use rayon::prelude::*;
use serde_json::json;

use super::step_files::{self, StepFiles};
use crate::args::CheckArgs;
use crate::check::{self, CheckedFeature, Suite, Vocabulary};
use crate::config::Config;
use crate::definitions::{Index, Runner};
use crate::files;
use crate::rules::{self, RULES};

const CHECK: Check<'_> = Check {
    name: "scenario-contract",
    rules: RULES,
    usual_extension: "feature",
};

/// How much was checked.
struct Totals {
    scenarios: usize,
    steps: usize,
    definitions: usize,
}

pub fn run(args: &CheckArgs, common: &Common) -> Result<Outcome> {
    if let Some(id) = &args.explain.explain {
        return findings::explain(id, RULES, common);
    }
    let config = Config::load()?;
    let today = Timestamp::now().to_zoned(TimeZone::UTC).date();
    let vocabulary = Vocabulary::new(&config, today)?;
    let paths = files::find_features(&args.features)?;
    let StepFiles {
        index,
        mut findings,
        mut may_hold_suppression,
    } = step_files::read(&args.steps, args.runner)?;

    let features: Vec<CheckedFeature> = paths
        .par_iter()
        .map(|path| check_file(path, &index, &vocabulary))
        .collect();
    let totals = Totals {
        scenarios: features.iter().map(|feature| feature.scenarios).sum(),
        steps: features.iter().map(|feature| feature.steps).sum(),
        definitions: index.definitions.len(),
    };
    let suite = Suite {
        features: &features,
        index: &index,
        features_folder: &args.features[0].to_string_lossy(),
        steps_folder: &args.steps[0].to_string_lossy(),
    };
    findings.extend(suite.findings());

    // The findings about step files and the suite come first, then those of each feature file.
    gw_findings::sort(&mut findings);
    for (path, feature) in paths.iter().zip(features) {
        findings.extend(feature.findings);
        if feature.may_hold_suppression {
            may_hold_suppression.push(CheckedFile::at(path));
        }
    }
    let conclusion = CHECK.conclude(findings, &config.rules, may_hold_suppression);

    if common.json {
        print_json(&conclusion, &totals)?;
    } else {
        print_text(&conclusion, &totals)?;
    }
    if common.github {
        conclusion.write_to_github(common.json)?;
    }
    conclusion.write_sarif(&args.sarif, Path::new("."))?;
    Ok(conclusion.outcome())
}

fn check_file(path: &Path, index: &Index, vocabulary: &Vocabulary) -> CheckedFeature {
    let file = path.display().to_string();
    let mut checked = match files::read(path) {
        Ok(text) => check::feature(&file, &text, index, vocabulary),
        Err(why) => CheckedFeature {
            findings: vec![Finding::new(rules::PARSE_ERROR, &file, 1, why)],
            ..CheckedFeature::default()
        },
    };
    if index.has_runner(Runner::Rust) && files::has_byte_order_mark(path) {
        let problem = "the Rust runner refuses a byte order mark";
        let finding = Finding::new(rules::RUNNER_MISREADS, &file, 1, problem)
            .with_fix("save the file without one");
        checked.findings.push(finding);
    }
    checked
}

fn print_json(conclusion: &Conclusion<'_>, totals: &Totals) -> Result<()> {
    output::json(&json!({
        "findings": conclusion.report.findings,
        "suppressed": conclusion.report.suppressed,
        "scenarios": totals.scenarios,
        "steps": totals.steps,
        "definitions": totals.definitions,
    }))
}

fn print_text(conclusion: &Conclusion<'_>, totals: &Totals) -> Result<()> {
    let verdict = if conclusion.report.passes() {
        style::good("ok")
    } else {
        style::bad("fail")
    };
    output::text(&format!(
        "{}scenario contract: {verdict} ({}; {}, {}, {})\n",
        conclusion.text(),
        conclusion.report.tally(),
        count(totals.scenarios, "scenario"),
        count(totals.steps, "step"),
        count(totals.definitions, "definition"),
    ))
}
