//! `score`: gathers the change and the reports, judges each file, and renders the result.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use bstr::ByteSlice;
use gw_changes::{Objects, Repo};
use gw_cli::{Common, Outcome};
use gw_files::config::{self, Section};
use gw_files::input;
use gw_prose_change::Policy;
use rayon::prelude::*;
use serde::Deserialize;

use crate::args::ScoreArgs;
use crate::coverage_config::CoverageConfig;
use crate::edits::{Changes, Pending};
use crate::evidence::Evidence;
use crate::judge::Judge;
use crate::locate::Checkout;
use crate::scope::Scope;
use crate::threshold::Threshold;
use crate::verdict::{Cause, FileScore, Score};
use crate::{render, report};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    fail_under: Threshold,
    branch_coverage: bool,
    include: Vec<String>,
    exclude: Vec<String>,
    coverage_config: Option<PathBuf>,
}

impl Section for Config {
    const NAME: &'static str = "coverage-diff";
}

pub fn run(args: &ScoreArgs, common: &Common) -> Result<Outcome> {
    let repo = Repo::discover()?;
    let patch = args
        .change
        .diff_file
        .as_ref()
        .map(|file| input::file_or_stdin(file, "--diff-file"))
        .transpose()?;
    let load_changes = || match patch.as_ref().zip(args.change.diff_file.as_ref()) {
        Some((text, file)) => {
            Changes::from_patch(text, file.display().to_string(), &args.change, &repo)
        }
        None => Changes::from_range(&args.change, &repo),
    };
    let config: Config = config::load(repo.root())?;
    let named_settings = args.coverage_config.clone().or(config
        .coverage_config
        .as_ref()
        .map(|path| repo.root().join(path)));
    // Compiling the settings' patterns takes as long as git does.
    let (changes, coverage_config) = rayon::join(load_changes, || {
        CoverageConfig::load(repo.root(), &repo.current_folder(), named_settings)
    });
    let score = score(args, &repo, &changes?, config, &coverage_config?)?;
    render::all(&score, args, common)?;
    Ok(Outcome::pass_if(score.passes()))
}

fn score(
    args: &ScoreArgs,
    repo: &Repo,
    changes: &Changes<'_>,
    config: Config,
    coverage_config: &CoverageConfig,
) -> Result<Score> {
    let (root, folder) = (repo.root().to_string_lossy(), repo.current_folder());
    let policy = Policy::load(repo.root())?;

    let paths: Vec<String> = changes
        .files
        .iter()
        .map(|file| file.path.to_string())
        .collect();
    let mut inventory: Vec<String> = changes
        .inventory
        .iter()
        .map(|path| path.to_str_lossy().into_owned())
        .chain(paths.clone())
        .collect();
    inventory.sort_unstable();
    inventory.dedup();
    let flag_or = |flag: &'_ Vec<String>, configured: Vec<String>| {
        if flag.is_empty() {
            configured
        } else {
            flag.clone()
        }
    };
    let scope = Scope::new(
        &flag_or(&args.include, config.include),
        &flag_or(&args.exclude, config.exclude),
        &root,
        &folder,
        &inventory,
    )?;
    let expected = [&args.src_roots[..], &[folder]].concat();
    let checkout = Checkout::new(&root, &expected, inventory.iter().map(String::as_str));
    let (evidence, mut edits) = rayon::join(
        || gather(args, &checkout, &paths),
        || changes.read_ahead(repo),
    );
    let evidence = evidence?;

    let judge = Judge {
        evidence: &evidence,
        checkout: &checkout,
        config: coverage_config,
        prose: &policy.rules,
        with_branches: args.branch_coverage || config.branch_coverage,
        whitespace: args.change.whitespace(),
    };
    let judge_one =
        |objects: &mut Objects<'_>,
         ((file, path), edit): ((&Pending<'_>, &String), &mut Option<_>)| match file
            .why_unreadable()
            .or_else(|| (!scope.holds(path)).then_some(Cause::Filtered))
        {
            Some(cause) => FileScore {
                path: path.clone(),
                remark: Some(cause.into()),
                ..FileScore::default()
            },
            None => judge.file(path, || {
                edit.take().map_or_else(|| changes.read(file, objects), Ok)
            }),
        };
    let share = paths.len().div_ceil(rayon::current_num_threads()).max(8);
    let shares = changes
        .files
        .par_chunks(share)
        .zip(paths.par_chunks(share))
        .zip(edits.par_chunks_mut(share));
    let files = shares.flat_map_iter(|((files, paths), edits)| {
        let mut objects = Objects::new(repo);
        files
            .iter()
            .zip(paths)
            .zip(edits)
            .map(move |file| judge_one(&mut objects, file))
    });
    Ok(Score {
        reports: args
            .reports
            .iter()
            .map(|path| path.display().to_string())
            .collect(),
        change: changes.name.clone(),
        files: files.collect(),
        threshold: args.fail_under.unwrap_or(config.fail_under),
        minimum_change: args.minimum_change,
    })
}

/// Each report is folded in as soon as it is read, so memory does not grow with their number.
fn gather<'a>(args: &ScoreArgs, checkout: &Checkout<'a>, paths: &[String]) -> Result<Evidence<'a>> {
    const READERS: usize = 2;
    let changed: HashSet<&str> = paths.iter().map(String::as_str).collect();
    let names: HashSet<&str> = paths
        .iter()
        .filter_map(|path| path.rsplit('/').next())
        .collect();
    let read = |path: &PathBuf| -> Result<Evidence<'a>> {
        Ok(Evidence::of(
            &path.to_string_lossy(),
            report::read(path, &|name| names.contains(name))?,
            checkout,
            &changed,
        ))
    };
    let fold = |paths: &[PathBuf]| {
        paths.iter().try_fold(Evidence::default(), |all, path| {
            anyhow::Ok(all.merge(read(path)?))
        })
    };
    let shares: Result<Vec<_>> = args
        .reports
        .par_chunks(args.reports.len().div_ceil(READERS))
        .map(fold)
        .collect();
    Ok(shares?
        .into_iter()
        .fold(fold(&args.backfilled)?.into_backfill(), Evidence::merge))
}
