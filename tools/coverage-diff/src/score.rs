//! `score`: gathers the change and the reports, judges each file, and renders the result.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{LazyLock, OnceLock};

use anyhow::Result;
use gw_changes::{Objects, Repo};
use gw_cli::{Common, Outcome};
use gw_files::input;
use gw_project::{Project, RepoPath};
use gw_prose_change::Policy;
use rayon::prelude::*;

use crate::analysis::{Analyser, Analysis};
use crate::args::ScoreArgs;
use crate::config::Config;
use crate::coverage_config::CoverageConfig;
use crate::edits::{Changes, Pending};
use crate::evidence::Evidence;
use crate::judge::Judge;
use crate::later_edits::{LaterEdits, ReportTime};
use crate::locate::{Checkout, Home};
use crate::scope::Scope;
use crate::verdict::{Cause, FileScore, Remark, Score};
use crate::{render, report};

/// More readers would hold more reports in memory at once.
const REPORT_READERS: usize = 2;
/// Each thread starts a git process, which fewer files than this do not repay.
const FILES_PER_THREAD: usize = 8;

pub fn run(args: &ScoreArgs, common: &Common) -> Result<Outcome> {
    let repo = Repo::discover()?;
    let patch = match &args.change.diff_file {
        Some(file) => input::file_or_stdin(file, "--diff-file")?,
        None => Vec::new(),
    };
    let config = Config::load(args, &repo)?;
    let folder = repo.current_folder();
    // Compiling the settings' patterns takes as long as git does, so the two run side by side.
    let (changes, coverage_config) = rayon::join(
        || match &args.change.diff_file {
            Some(file) => {
                Changes::from_patch(&patch, file.display().to_string(), &args.change, &repo)
            }
            None => Changes::from_range(&args.change, &repo),
        },
        || {
            CoverageConfig::load(
                repo.root(),
                RepoPath::new(&folder),
                config.coverage_config.clone(),
            )
        },
    );
    let score = score(args, &repo, &changes?, &config, &coverage_config?)?;
    render::all(&score, args, common)?;
    let outcome = Outcome::pass_if(score.passes());
    // The process ends here, which frees the text of every file much faster than we can.
    std::mem::forget(score);
    Ok(outcome)
}

fn score(
    args: &ScoreArgs,
    repo: &Repo,
    changes: &Changes<'_>,
    config: &Config,
    coverage_config: &CoverageConfig,
) -> Result<Score> {
    let root = repo.root().to_string_lossy();
    let folder = repo.current_folder();
    let policy = Policy::load(repo.root())?;
    let project = Project::at(repo, &changes.head)?;

    let changed: Vec<String> = changes
        .files
        .iter()
        .map(|file| file.path.to_string())
        .collect();
    // A report may still list a file that the change deletes, so those count as known too.
    let mut known_files: Vec<String> = changes.inventory.iter().map(ToString::to_string).collect();
    known_files.extend(changed.iter().cloned());
    known_files.sort_unstable();
    known_files.dedup();
    let scope = Scope::new(
        &config.include,
        &config.exclude,
        &root,
        &folder,
        &known_files,
    )?;
    let analyser = Analyser {
        config: coverage_config,
        prose: &policy.rules,
        whitespace: args.change.whitespace(),
    };

    let checkout = OnceLock::new();
    let (evidence, analysed) = rayon::join(
        || {
            let files = known_files.iter().map(String::as_str);
            let checkout = checkout.get_or_init(|| Checkout::new(&root, &args.src_roots, files));
            ReportReader::new(repo, checkout, &project, &changed, args.reports.len()).read_all(args)
        },
        || analyse_python(&analyser, &scope, changes, repo),
    );
    let evidence = evidence?;
    let omitted = || {
        coverage_config
            .files
            .applied_to(evidence.listed_python.iter().copied())
    };
    let judge = Judge {
        evidence: &evidence,
        omitted: LazyLock::new(Box::new(omitted)),
        later_edits: LaterEdits::new(repo, &changes.head),
        project: &project,
        config: coverage_config,
        with_branches: config.branch_coverage,
    };
    Ok(Score {
        reports: args
            .reports
            .iter()
            .map(|path| path.display().to_string())
            .collect(),
        change: changes.name.clone(),
        files: judge_all(&judge, &analyser, &scope, changes, analysed, repo),
        threshold: config.fail_under,
        minimum_change: args.minimum_change,
    })
}

/// What is known of a changed file before the reports are, if it has been read.
type Analysed = Option<Result<Analysis, Remark>>;

/// Analyses the Python files, most of which will be scored. The result has an entry for each file.
fn analyse_python(
    analyser: &Analyser<'_>,
    scope: &Scope,
    changes: &Changes<'_>,
    repo: &Repo,
) -> Vec<Analysed> {
    let paths: Vec<String> = changes
        .files
        .iter()
        .map(|file| file.path.to_string())
        .collect();
    let is_wanted = |&at: &usize| paths[at].ends_with(".py") && scope.holds(&paths[at]);
    let positions: Vec<usize> = (0..paths.len()).filter(is_wanted).collect();
    let analyses: Vec<_> = changes
        .read_each(&positions, repo)
        .par_bridge()
        .map(|(at, edit)| {
            (
                at,
                edit.and_then(|edit| analyser.analyse(&paths[at], &edit)),
            )
        })
        .collect();
    let mut analysed: Vec<Analysed> = paths.iter().map(|_| None).collect();
    for (at, analysis) in analyses {
        analysed[at] = Some(analysis);
    }
    analysed
}

/// Judges the files on all cores, and keeps their order.
fn judge_all(
    judge: &Judge<'_, '_>,
    analyser: &Analyser<'_>,
    scope: &Scope,
    changes: &Changes<'_>,
    mut analysed: Vec<Analysed>,
    repo: &Repo,
) -> Vec<FileScore> {
    let judge_share = |files: &[Pending<'_>], analysed: &mut [Analysed]| {
        let mut objects = Objects::new(repo);
        let mut scores = Vec::new();
        for (file, analysis) in files.iter().zip(analysed) {
            let path = file.path.to_string();
            if let Some(cause) = file.why_unreadable() {
                scores.push(FileScore::left_out(&path, cause.into()));
            } else if !scope.holds(&path) {
                scores.push(FileScore::left_out(&path, Cause::Filtered.into()));
            } else {
                scores.push(judge.file(&path, || match analysis.take() {
                    Some(analysis) => analysis,
                    None => analyser.analyse(&path, &changes.read(file, &mut objects)?),
                }));
            }
        }
        scores
    };
    let even_share = changes.files.len().div_ceil(rayon::current_num_threads());
    let share = even_share.max(FILES_PER_THREAD);
    let shares = changes
        .files
        .par_chunks(share)
        .zip(analysed.par_chunks_mut(share));
    shares
        .flat_map_iter(|(files, analysed)| judge_share(files, analysed))
        .collect()
}

/// Turns report files into evidence about the changed files.
struct ReportReader<'a, 'r> {
    repo: &'a Repo,
    report_count: usize,
    checkout: &'a Checkout<'a>,
    project: &'a Project<'r>,
    changed: HashSet<&'a str>,
    /// Only the lines of files with one of these names are kept while a report is parsed.
    changed_names: HashSet<&'a str>,
}

impl<'a, 'r> ReportReader<'a, 'r> {
    fn new(
        repo: &'a Repo,
        checkout: &'a Checkout<'a>,
        project: &'a Project<'r>,
        changed: &'a [String],
        report_count: usize,
    ) -> Self {
        Self {
            repo,
            report_count,
            checkout,
            project,
            changed: changed.iter().map(String::as_str).collect(),
            changed_names: changed
                .iter()
                .map(|path| RepoPath::new(path).name())
                .collect(),
        }
    }

    fn read_all(&self, args: &ScoreArgs) -> Result<Evidence<'a>> {
        let shares = args
            .reports
            .par_chunks(args.reports.len().div_ceil(REPORT_READERS));
        let current: Vec<Evidence<'a>> = shares
            .map(|share| self.read(share))
            .collect::<Result<_>>()?;
        let mut evidence = self.read(&args.backfilled)?.into_backfill();
        for share in current {
            evidence.absorb(share);
        }
        Ok(evidence)
    }

    /// Each report is folded in as soon as it is read, so memory does not grow with their number.
    fn read(&self, files: &[PathBuf]) -> Result<Evidence<'a>> {
        let mut evidence = Evidence::default();
        for file in files {
            let report = report::read(file, &|name| self.changed_names.contains(name))?;
            let name = file.to_string_lossy();
            let home = Home {
                path: gw_changes::path_from_root(self.repo.root(), file),
                current_folder: self.repo.current_folder(),
                is_one_of_several: self.report_count > 1,
            };
            let time = ReportTime::of(file, report.made_at, self.repo);
            evidence.absorb(Evidence::of(
                &name,
                report,
                time,
                &home,
                self.checkout,
                self.project,
                &self.changed,
            ));
        }
        Ok(evidence)
    }
}
