//! The shell of every command that reports findings: its flags, the files that it reads and
//! writes, and its exit code. `gw_findings` has the formats themselves.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use gw_findings::github::Annotation;
use gw_findings::sarif::{self, Location};
use gw_findings::text::{self, Colours};
use gw_findings::{Finding, Report, RuleSet, Severities, Source, Sources, Suppressions, docs};

use crate::shell::{Common, Outcome};
use crate::{github, output, style};

/// No check accepts a larger file, so none is read for its lines either.
const MAX_SOURCE_BYTES: u64 = 16 << 20;

#[derive(Debug, Args)]
pub struct SarifArgs {
    /// Also write the findings to FILE as SARIF 2.1.0, for GitHub code scanning
    #[arg(long, value_name = "FILE", help_heading = "Findings")]
    pub sarif: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub struct ExplainArgs {
    /// Print a rule's reason and fix, and check nothing
    #[arg(
        long,
        value_name = "RULE",
        conflicts_with = "sarif",
        help_heading = "Findings"
    )]
    pub explain: Option<String>,
}

/// Answers `--explain`.
pub fn explain(id: &str, rules: RuleSet, common: &Common) -> Result<Outcome> {
    let Some(rule) = rules.find(id.trim()) else {
        bail!("there is no rule {id}; {}", rules.suggest(id));
    };
    if common.json {
        output::json(rule)?;
    } else {
        output::text(&docs::explanation(rule))?;
    }
    Ok(Outcome::Pass)
}

/// A file that a check looked at, and whose suppressions therefore count.
pub struct CheckedFile {
    /// The name that findings give it.
    pub name: String,
    pub path: PathBuf,
}

impl CheckedFile {
    /// A file that findings name by its path.
    pub fn at(path: &Path) -> Self {
        Self {
            name: path.display().to_string(),
            path: path.to_owned(),
        }
    }
}

/// A command that reports findings.
pub struct Check<'a> {
    /// Its name in the job summary and in SARIF.
    pub name: &'a str,
    pub rules: RuleSet,
    /// The kind of file that it reads, for a file whose own extension says nothing.
    pub usual_extension: &'a str,
}

impl<'a> Check<'a> {
    /// Applies the config's severities, and the suppressions in `checked_files`, to `findings`.
    ///
    /// A file for which `gw_findings::may_hold_suppression` is false can be left out.
    pub fn conclude(
        self,
        findings: Vec<Finding>,
        severities: &Severities,
        checked_files: Vec<CheckedFile>,
    ) -> Conclusion<'a> {
        let paths: HashMap<String, PathBuf> = checked_files
            .into_iter()
            .map(|file| (file.name, file.path))
            .collect();
        let mut to_read: HashSet<&String> = paths.keys().collect();
        to_read.extend(findings.iter().map(|finding| &finding.file));

        let mut sources = Sources::new();
        let mut suppressions = Suppressions::default();
        for name in to_read {
            let Some(source) = read_source(path_of(name, &paths)) else {
                continue;
            };
            if paths.contains_key(name) {
                suppressions.scan(name, &source, self.usual_extension, self.rules);
            }
            sources.insert(name.clone(), source);
        }
        Conclusion {
            report: Report::new(findings, severities, &suppressions),
            check: self,
            sources,
            paths,
        }
    }
}

/// The name of a file that is not among the checked ones is taken for its path.
fn path_of<'a>(name: &'a str, paths: &'a HashMap<String, PathBuf>) -> &'a Path {
    paths.get(name).map_or(Path::new(name), PathBuf::as_path)
}

/// Only a regular file is read, because a second read of a pipe could wait for ever.
fn read_source(path: &Path) -> Option<Source> {
    let metadata = path.metadata().ok()?;
    if !metadata.is_file() || metadata.len() > MAX_SOURCE_BYTES {
        return None;
    }
    Some(Source::new(&fs::read(path).ok()?))
}

/// A check's report, with all that is needed to show it.
pub struct Conclusion<'a> {
    pub report: Report,
    check: Check<'a>,
    sources: Sources,
    /// The path of each checked file, by its name.
    paths: HashMap<String, PathBuf>,
}

impl Conclusion<'_> {
    /// The findings with their source lines. The command adds a summary line of its own.
    pub fn text(&self) -> String {
        let colours = if style::colours_are_seen() {
            Colours::On
        } else {
            Colours::Off
        };
        text::render(&self.report.findings, &self.sources, colours)
    }

    /// Answers `--github`.
    pub fn write_to_github(&self, stdout_holds_data: bool) -> Result<()> {
        let annotations = self.report.findings.iter().map(Annotation::of);
        github::annotate(annotations, stdout_holds_data)?;
        github::set_outputs([("passes", self.report.passes().to_string())])?;
        github::add_summary(&gw_findings::github::summary(self.check.name, &self.report))
    }

    /// Answers `--sarif`, if that was given. Paths count from the repository that holds `folder`.
    pub fn write_sarif(&self, args: &SarifArgs, folder: &Path) -> Result<()> {
        let Some(destination) = &args.sarif else {
            return Ok(());
        };
        let tool = sarif::Tool {
            name: self.check.name,
            version: env!("CARGO_PKG_VERSION"),
            rules: self.check.rules,
        };
        let folder = real_path(folder);
        let root = gw_files::paths::checkout_around(&folder).unwrap_or(&folder);
        let log = sarif::log(&tool, &self.report.findings, |name| {
            locate(path_of(name, &self.paths), root)
        });
        let json = output::without_commands(format!("{log:#}\n"));
        fs::write(destination, json).with_context(|| {
            format!(
                "cannot write {}; give --sarif a file in an existing folder",
                destination.display()
            )
        })
    }

    pub fn outcome(&self) -> Outcome {
        Outcome::pass_if(self.report.passes())
    }
}

fn locate(path: &Path, root: &Path) -> Location {
    let path = real_path(path);
    match path.strip_prefix(root) {
        Ok(relative) => Location::InRepository(with_slashes(relative)),
        Err(_) => Location::Outside(with_slashes(&path)),
    }
}

/// The absolute path, without `..` and symbolic links if the file exists.
fn real_path(path: &Path) -> PathBuf {
    gw_files::paths::real(path)
        .or_else(|_| path::absolute(path))
        .unwrap_or_else(|_| path.to_owned())
}

fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(path::MAIN_SEPARATOR, "/")
}
