//! `check` and `list`: read the files, apply the rules, print the answer.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use gw_cli::finding::{self, Finding, Severity};
use gw_cli::output::{count, printable};
use gw_cli::{Common, Outcome, output, style};
use rayon::prelude::*;
use serde_json::json;

use crate::args::CheckArgs;
use crate::check::{self, Checked, Vocabulary};
use crate::definitions::{self, Glue, Index, Runner};
use crate::rules::{Config, finding};
use crate::tag_expression::TagExpression;
use crate::{files, gherkin};

fn feature_files(roots: &[PathBuf]) -> Result<Vec<PathBuf>> {
    files::find(roots, |path| {
        path.extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("feature"))
    })
}

fn read_glue(args: &CheckArgs) -> Result<(Index, Vec<Finding>)> {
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
    for (file, text) in paths
        .iter()
        .map(|path| (path.display().to_string(), files::read(path)))
    {
        match text {
            Ok(text) => sources.push((file, text)),
            Err(why) => findings.push(finding("STEP_FILE_UNREADABLE", &file, 1, why)),
        }
    }
    let glue = Glue::read(&sources, args.runner);
    findings.extend(
        glue.unreadable
            .iter()
            .map(|(file, line, why)| finding("STEP_FILE_UNREADABLE", file, *line, why)),
    );
    let index = Index::new(glue);
    findings.par_extend(
        (0..index.definitions.len())
            .into_par_iter()
            .filter_map(|at| check::of_definition(&index, at)),
    );
    Ok((index, findings))
}

pub fn check(args: &CheckArgs, common: &Common) -> Result<Outcome> {
    let config = Config::load()?;
    let vocabulary = Vocabulary::new(
        &config,
        jiff::Timestamp::now()
            .to_zoned(jiff::tz::TimeZone::UTC)
            .date(),
    )?;
    let (features, (index, mut findings)) = (feature_files(&args.features)?, read_glue(args)?);
    let for_rust = index
        .definitions
        .iter()
        .any(|definition| definition.runner == Runner::Rust);
    let check_file = |path: &PathBuf| {
        let file = path.display().to_string();
        let unreadable = |why| Checked {
            findings: vec![finding("PARSE_ERROR", &file, 1, why)],
            ..Checked::default()
        };
        let mut checked = files::read(path).map_or_else(unreadable, |text| {
            check::feature(&file, &text, &index, &vocabulary)
        });
        let has_bom = for_rust
            && std::fs::read(path)
                .is_ok_and(|bytes| gw_files::input::without_bom(&bytes).len() < bytes.len());
        checked.findings.extend(has_bom.then(|| {
            finding(
                "RUNNER_MISREADS",
                &file,
                1,
                "the Rust runner refuses a byte order mark; save the file without one",
            )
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
        .all(|it| it.rule != "PARSE_ERROR");

    let of_suite = [
        (
            features.is_empty(),
            "NO_FEATURES",
            &args.features,
            "there is no .feature file here; check --features",
        ),
        (
            !features.is_empty() && total(|it| it.gating) == 0,
            "NO_GATING_SCENARIOS",
            &args.features,
            if all_read {
                "no scenario gates; finish a draft and drop its @wip"
            } else {
                "no scenario gates; fix the PARSE_ERROR"
            },
        ),
        (
            definitions == 0,
            "NO_STEP_DEFINITIONS",
            &args.steps,
            "there is no step definition here; check --steps and --runner",
        ),
    ];
    findings.extend(
        of_suite
            .into_iter()
            .filter(|it| it.0)
            .map(|(_, rule, roots, message)| {
                finding(rule, &roots[0].to_string_lossy(), 1, message)
            }),
    );
    let used: HashSet<usize> = checked
        .iter()
        .flat_map(|it| it.used.iter().copied())
        .collect();
    let unused = index.definitions.iter().enumerate().filter(|(at, _)| {
        all_read && !features.is_empty() && !used.contains(at) && index.fault(*at).is_none()
    });
    findings.extend(unused.map(|(_, it)| {
        finding(
            "UNUSED_DEFINITION",
            &it.file,
            it.line,
            "no step uses this definition; remove it",
        )
    }));
    finding::sort(&mut findings);
    let findings: Vec<Finding> = findings
        .into_iter()
        .chain(checked.into_iter().flat_map(|it| it.findings))
        .filter_map(|it| config.apply(it))
        .collect();

    let fails = finding::has_error(&findings);
    if common.json {
        output::json(
            &json!({"findings": findings, "scenarios": scenarios, "steps": steps, "definitions": definitions}),
        )?;
    } else {
        let sizes = [
            count(scenarios, "scenario"),
            count(steps, "step"),
            count(definitions, "definition"),
        ]
        .join(", ");
        let word = if fails {
            style::bad("fail")
        } else {
            style::good("ok")
        };
        output::text(&format!(
            "{}scenario contract: {word} ({}; {sizes})\n",
            with_excerpts(&findings),
            finding::tally(&findings)
        ))?;
    }
    if common.github {
        finding::to_github("scenario-contract", &findings, common.json)?;
    }
    Ok(Outcome::pass_if(!fails))
}

fn with_excerpts(findings: &[Finding]) -> String {
    let of_file = |group: &[Finding]| {
        let text = files::read(Path::new(&group[0].file)).unwrap_or_default();
        let lines: Vec<&str> = text.lines().collect();
        let excerpt = |it: &Finding| {
            lines
                .get(it.line.wrapping_sub(1))
                .filter(|_| it.severity != Severity::Info)
                .map(|line| {
                    style::faint(format!("{:>6} | {:.160}", it.line, printable(line))) + "\n"
                })
        };
        group
            .iter()
            .map(|it| it.text() + &excerpt(it).unwrap_or_default())
            .collect::<String>()
    };
    findings
        .chunk_by(|one, next| one.file == next.file)
        .map(of_file)
        .collect()
}

pub fn list(roots: &[PathBuf], tags: &str, common: &Common) -> Result<Outcome> {
    let filter =
        TagExpression::parse(tags).with_context(|| format!("fix the tag expression {tags:?}"))?;
    let (mut listed, mut lines, mut findings) = (Vec::new(), String::new(), Vec::new());
    for path in feature_files(roots)? {
        let file = path.display().to_string();
        let text = files::read(&path)
            .map_err(|why| findings.push(finding("PARSE_ERROR", &file, 1, why)))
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
    if common.json {
        output::json(&json!({"scenarios": listed, "findings": findings}))?;
    } else {
        output::text(&format!(
            "{lines}{}{}\n",
            with_excerpts(&findings),
            count(listed.len(), "scenario")
        ))?;
    }
    if common.github {
        finding::to_github("scenario-contract list", &findings, common.json)?;
    }
    Ok(Outcome::pass_if(findings.is_empty()))
}
