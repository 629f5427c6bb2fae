//! `check` and `list`: read the files, apply the rules, print the answer.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use gw_cli::findings::{self, Check, CheckedFile};
use gw_cli::output::{count, printable};
use gw_cli::{Common, Outcome, output, style};
use gw_findings::{Finding, Severities};
use rayon::prelude::*;
use serde_json::json;

use crate::args::CheckArgs;
use crate::check::{self, Checked, Vocabulary};
use crate::config::Config;
use crate::definitions::{self, Glue, Index, Runner};
use crate::rules::{self, RULES};
use crate::tag_expression::TagExpression;
use crate::{files, gherkin};

fn feature_files(roots: &[PathBuf]) -> Result<Vec<PathBuf>> {
    files::find(roots, |path| {
        path.extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("feature"))
    })
}

/// What the step files hold.
struct Steps {
    index: Index,
    findings: Vec<Finding>,
    /// The files that must be searched for `gatewright: ignore` comments.
    may_hold_suppression: Vec<CheckedFile>,
}

fn read_steps(args: &CheckArgs) -> Result<Steps> {
    let mut paths = files::find(&args.steps, |path| {
        definitions::is_step_file(path, args.runner)
    })?;
    // behave reads this before any step, and it can register types and set the matcher.
    let environments = args
        .steps
        .iter()
        .filter_map(|folder| Some(folder.parent()?.join("environment.py")));
    let environments: Vec<_> = environments
        .filter(|it| it.is_file() && definitions::is_step_file(it, args.runner))
        .collect();
    paths = files::find(&[paths, environments].concat(), |_| true)?;
    let (mut sources, mut findings) = (Vec::new(), Vec::new());
    let mut may_hold_suppression = Vec::new();
    for path in &paths {
        let file = path.display().to_string();
        match files::read(path) {
            Ok(text) => {
                if gw_findings::may_hold_suppression(&text) {
                    may_hold_suppression.push(CheckedFile::at(path));
                }
                sources.push((file, text));
            }
            Err(why) => findings.push(Finding::new(rules::STEP_FILE_UNREADABLE, &file, 1, why)),
        }
    }
    let glue = Glue::read(&sources, args.runner);
    findings.extend(
        glue.unreadable
            .iter()
            .map(|(file, line, why)| Finding::new(rules::STEP_FILE_UNREADABLE, file, *line, why)),
    );
    let index = Index::new(glue);
    findings.par_extend(
        (0..index.definitions.len())
            .into_par_iter()
            .filter_map(|at| check::of_definition(&index, at)),
    );
    Ok(Steps {
        index,
        findings,
        may_hold_suppression,
    })
}

pub fn check(args: &CheckArgs, common: &Common) -> Result<Outcome> {
    if let Some(id) = &args.explain.explain {
        return findings::explain(id, RULES, common);
    }
    let config = Config::load()?;
    let vocabulary = Vocabulary::new(
        &config,
        jiff::Timestamp::now()
            .to_zoned(jiff::tz::TimeZone::UTC)
            .date(),
    )?;
    let features = feature_files(&args.features)?;
    let Steps {
        index,
        mut findings,
        mut may_hold_suppression,
    } = read_steps(args)?;
    let for_rust = index
        .definitions
        .iter()
        .any(|definition| definition.runner == Runner::Rust);
    let check_file = |path: &PathBuf| {
        let file = path.display().to_string();
        let unreadable = |why| Checked {
            findings: vec![Finding::new(rules::PARSE_ERROR, &file, 1, why)],
            ..Checked::default()
        };
        let mut checked = files::read(path).map_or_else(unreadable, |text| {
            check::feature(&file, &text, &index, &vocabulary)
        });
        let has_bom = for_rust
            && std::fs::read(path)
                .is_ok_and(|bytes| gw_files::input::without_bom(&bytes).len() < bytes.len());
        checked.findings.extend(has_bom.then(|| {
            Finding::new(
                rules::RUNNER_MISREADS,
                &file,
                1,
                "the Rust runner refuses a byte order mark",
            )
            .with_fix("save the file without one")
        }));
        checked
    };
    let checked: Vec<Checked> = features.par_iter().map(check_file).collect();
    let total = |of: fn(&Checked) -> usize| checked.iter().map(of).sum::<usize>();
    let (scenarios, steps, definitions) = (
        total(|it| it.scenarios),
        total(|it| it.steps),
        index.definitions.len(),
    );
    let all_read = checked
        .iter()
        .flat_map(|it| &it.findings)
        .all(|it| it.rule != rules::PARSE_ERROR);

    let of_suite = [
        (
            features.is_empty(),
            rules::NO_FEATURES,
            &args.features,
            "there is no .feature file here",
            "check --features",
        ),
        (
            !features.is_empty() && total(|it| it.gating) == 0,
            rules::NO_GATING_SCENARIOS,
            &args.features,
            "no scenario gates",
            if all_read {
                "finish a draft and drop its @wip"
            } else {
                "fix the PARSE_ERROR"
            },
        ),
        (
            definitions == 0,
            rules::NO_STEP_DEFINITIONS,
            &args.steps,
            "there is no step definition here",
            "check --steps and --runner",
        ),
    ];
    findings.extend(of_suite.into_iter().filter(|it| it.0).map(
        |(_, rule, roots, problem, fix)| {
            Finding::new(rule, &roots[0].to_string_lossy(), 1, problem).with_fix(fix)
        },
    ));
    let used: HashSet<usize> = checked
        .iter()
        .flat_map(|it| it.used.iter().copied())
        .collect();
    let unused = index.definitions.iter().enumerate().filter(|(at, _)| {
        all_read && !features.is_empty() && !used.contains(at) && index.fault(*at).is_none()
    });
    findings.extend(unused.map(|(_, it)| {
        Finding::new(
            rules::UNUSED_DEFINITION,
            &it.file,
            it.line,
            "no step uses this definition",
        )
        .with_fix("remove it")
    }));
    gw_findings::sort(&mut findings);
    for (path, checked) in features.iter().zip(checked) {
        findings.extend(checked.findings);
        if checked.may_hold_suppression {
            may_hold_suppression.push(CheckedFile::at(path));
        }
    }
    let conclusion =
        check_named("scenario-contract").conclude(findings, &config.rules, may_hold_suppression);
    let report = &conclusion.report;

    if common.json {
        output::json(&json!({
            "findings": report.findings,
            "suppressed": report.suppressed,
            "scenarios": scenarios,
            "steps": steps,
            "definitions": definitions,
        }))?;
    } else {
        let sizes = [
            count(scenarios, "scenario"),
            count(steps, "step"),
            count(definitions, "definition"),
        ]
        .join(", ");
        let word = if report.passes() {
            style::good("ok")
        } else {
            style::bad("fail")
        };
        output::text(&format!(
            "{}scenario contract: {word} ({}; {sizes})\n",
            conclusion.text(),
            report.tally()
        ))?;
    }
    if common.github {
        conclusion.write_to_github(common.json)?;
    }
    conclusion.write_sarif(&args.sarif, Path::new("."))?;
    Ok(conclusion.outcome())
}

fn check_named(name: &str) -> Check<'_> {
    Check {
        name,
        rules: RULES,
        usual_extension: "feature",
    }
}

pub fn list(roots: &[PathBuf], tags: &str, common: &Common) -> Result<Outcome> {
    let filter =
        TagExpression::parse(tags).with_context(|| format!("fix the tag expression {tags:?}"))?;
    let (mut listed, mut lines, mut findings) = (Vec::new(), String::new(), Vec::new());
    for path in feature_files(roots)? {
        let file = path.display().to_string();
        let text = files::read(&path)
            .map_err(|why| findings.push(Finding::new(rules::PARSE_ERROR, &file, 1, why)))
            .unwrap_or_default();
        let (scenarios, errors) = check::expand(&file, &gherkin::parse(&text));
        findings.extend(errors);
        for scenario in scenarios
            .into_iter()
            .filter(|scenario| filter.matches(&scenario.tags))
        {
            let (line, steps) = (
                scenario.row_line.unwrap_or(scenario.line),
                scenario
                    .steps
                    .iter()
                    .map(|step| &step.text)
                    .collect::<Vec<_>>(),
            );
            lines += &format!(
                "{}\n",
                printable(
                    format!(
                        "{file}:{line}: {} {}",
                        scenario.name,
                        scenario.tags.join(" ")
                    )
                    .trim_end()
                )
            );
            listed.push(
                json!({"file": file, "line": line, "name": scenario.name, "tags": scenario.tags, "steps": steps}),
            );
        }
    }
    // A file that does not parse leaves the list incomplete, so no config or comment can excuse it.
    let conclusion = check_named("scenario-contract list").conclude(
        findings,
        &Severities::default(),
        Vec::new(),
    );
    if common.json {
        output::json(&json!({"scenarios": listed, "findings": conclusion.report.findings}))?;
    } else {
        output::text(&format!(
            "{lines}{}{}\n",
            conclusion.text(),
            count(listed.len(), "scenario")
        ))?;
    }
    if common.github {
        conclusion.write_to_github(common.json)?;
    }
    Ok(conclusion.outcome())
}
