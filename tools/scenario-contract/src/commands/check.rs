//! The `check` command: reads a suite's files, applies the rules, and prints the findings.

use std::path::{Path, PathBuf};

use anyhow::Result;
use gw_cli::findings::{self, Check, CheckedFile, Conclusion};
use gw_cli::output::count;
use gw_cli::{Common, Outcome, output, style};
use gw_findings::Finding;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use rayon::prelude::*;
use serde_json::json;

use super::places;
use super::step_files::{self, StepFiles};
use crate::args::CheckArgs;
use crate::check::{self, CheckedFeature, Context, Suite, Vocabulary};
use crate::config::Config;
use crate::files;
use crate::rules::{self, RULES};
use crate::runners::Places;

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
    let given = Places {
        features: args.features.clone(),
        steps: args.steps.clone(),
        are_steps_named: !args.steps.is_empty(),
    };
    let (places, runner) = places::complete(given, args.runner)?;
    let paths = files::find_features(&places.features)?;
    let StepFiles {
        runner,
        index,
        setup,
        mut findings,
        mut may_hold_suppression,
    } = step_files::read(&places, runner)?;

    let context = Context {
        runner,
        index: &index,
        setup: &setup,
        vocabulary: &vocabulary,
    };
    let mut features: Vec<CheckedFeature> = paths
        .par_iter()
        .map(|path| check_file(path, &context))
        .collect();
    let vocabulary_holds =
        config.is_written || features.iter().any(|feature| feature.adopts_vocabulary);
    for feature in &mut features {
        feature.settle(vocabulary_holds);
    }
    check::suggest(&mut features, &index);
    let totals = Totals {
        scenarios: features.iter().map(|feature| feature.scenarios).sum(),
        steps: features.iter().map(|feature| feature.steps).sum(),
        definitions: index.definitions.len(),
    };
    let suite = Suite {
        features: &features,
        context: &context,
        features_folder: &first_of(&places.features),
        steps_folder: &first_of(&places.steps),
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

fn first_of(places: &[PathBuf]) -> String {
    places
        .first()
        .map_or(".".into(), |place| place.display().to_string())
}

fn check_file(path: &Path, context: &Context<'_>) -> CheckedFeature {
    let file = path.display().to_string();
    let runner = context.runner.rules();
    let saved = match files::read_feature(path, &runner.dialect) {
        Ok(text) => text,
        Err(why) => {
            return CheckedFeature {
                findings: vec![Finding::new(rules::PARSE_ERROR, &file, 1, why)],
                ..CheckedFeature::default()
            };
        }
    };
    let mut checked = check::feature(&file, &files::normalised(&saved), context);
    if let Some(severity) = runner
        .byte_order_mark
        .filter(|_| gw_files::input::text_without_bom(&saved).len() < saved.len())
    {
        let problem = format!("{} refuses a byte order mark", runner.name);
        let finding = Finding::new(rules::RUNNER_MISREADS, &file, 1, problem);
        checked.findings.push(
            finding
                .with_fix("save the file without one")
                .with_severity(severity),
        );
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
