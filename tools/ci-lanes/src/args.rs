//! The command line. Its doc comments are the text of `--help`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use gw_cli::findings::{ExplainArgs, SarifArgs};
use gw_cli::{ChangeArgs, Common};
use gw_files::config;
use gw_routing::Quantifier;

use crate::config::Config;

/// Select the lanes of a GitHub Actions workflow for a change, and prove that its wiring cannot
/// pass a failure.
#[derive(Parser)]
#[command(name = "ci-lanes", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Subcommand)]
pub enum Command {
    /// Write a workflow that runs only the tests that a change can reach, and ends in a proved gate
    Init(InitArgs),
    /// Show the groups, jobs and modules that a change selects; with --github, stand in for
    /// dorny/paths-filter
    Select(SelectArgs),
    /// Prove a workflow's wiring for every change and every single failure (exit 1 on an error)
    Check(CheckArgs),
    /// Pin which jobs and modules some changes run, and show any difference (exit 1)
    Golden(GoldenArgs),
    /// Be the final job: exit 0 only if every needed job passed or was skipped on purpose
    Gate(GateArgs),
}

#[derive(Args)]
pub struct InitArgs {
    /// Spread the tests over this many machines (GitHub allows a matrix 256 jobs)
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=256))]
    pub shards: u16,
    /// Select tests in the merge queue and on the default branch too, and run them all only at night
    #[arg(long)]
    pub select_everywhere: bool,
    /// Test with one Python, whatever matrix tox or an existing workflow has
    #[arg(long)]
    pub no_matrix: bool,
    /// Block a change below this coverage of its lines [default: the project's threshold, if it has one]
    #[arg(long, value_name = "PERCENT", value_parser = value_parser!(u8).range(0..=100))]
    pub fail_under: Option<u8>,
    /// What the workflow gives pip to install Gatewright [default: the URL that this copy came from]
    #[arg(long, value_name = "REQUIREMENT")]
    pub install_from: Option<String>,
    /// Print the workflow, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Replace the workflow if it exists
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
pub struct SelectArgs {
    /// The workflow whose filters and jobs to evaluate
    #[arg(long, value_name = "FILE", conflicts_with = "filters")]
    pub workflow: Option<PathBuf>,
    /// A dorny/paths-filter file, in place of a workflow
    #[arg(long, value_name = "FILE")]
    pub filters: Option<PathBuf>,
    /// How the rules in --filters combine: some, every or some-with-excludes
    #[arg(long, value_name = "WORD", default_value = "some")]
    pub predicate_quantifier: Quantifier,
    /// The module registry, for the test matrix
    #[arg(long, value_name = "FILE")]
    pub registry: Option<PathBuf>,
    /// Select every module
    #[arg(long)]
    pub full: bool,
    /// With --github, also write each group's files to the output GROUP_files
    #[arg(long, value_name = "FORMAT")]
    pub list_files: Option<ListFormat>,
    /// The triggering event, for conditions that read it [default: the current one, in GitHub
    /// Actions]
    #[arg(long, value_name = "NAME")]
    pub event: Option<String>,
    #[command(flatten)]
    pub names: Names,
    #[command(flatten)]
    pub change: ChangeArgs,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ListFormat {
    Csv,
    Json,
    Shell,
    Escape,
}

#[derive(Args)]
pub struct CheckArgs {
    /// Workflow files [default: those in .github/workflows]
    #[arg(value_name = "WORKFLOW")]
    pub workflows: Vec<PathBuf>,
    /// Print the job graph as Mermaid, with the jobs marked for a change if --base or --paths-from
    /// gives one
    #[arg(long)]
    pub graph: bool,
    /// Make a gate that is neither proved nor refuted an error
    #[arg(long)]
    pub require_proof: bool,
    #[command(flatten)]
    pub explain: ExplainArgs,
    #[command(flatten)]
    pub sarif: SarifArgs,
    #[command(flatten)]
    pub names: Names,
    #[command(flatten)]
    pub change: ChangeArgs,
}

#[derive(Args)]
pub struct GoldenArgs {
    /// The file of cases, each with its changed paths and what must run
    #[arg(value_name = "CASES")]
    pub cases: PathBuf,
    /// The workflow whose wiring the cases pin
    #[arg(long, value_name = "FILE")]
    pub workflow: PathBuf,
    /// The module registry [default: the one that the workflow's `ci-lanes select` names]
    #[arg(long, value_name = "FILE")]
    pub registry: Option<PathBuf>,
    /// Rewrite what each case expects, and keep the rest of the file
    #[arg(long)]
    pub update: bool,
    /// With --update, write to this file instead
    #[arg(long, value_name = "FILE", requires = "update")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub names: Names,
}

#[derive(Args)]
pub struct GateArgs {
    /// The value of `toJSON(needs)`; pass it through `env`
    #[arg(long, value_name = "JSON")]
    pub needs: String,
    /// Also block any skip that this workflow's routing is not known to intend
    #[arg(long, value_name = "FILE")]
    pub workflow: Option<PathBuf>,
    #[command(flatten)]
    pub names: Names,
}

// The names that a user gives to the parts of a workflow. `Roles` looks them up.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Roles")]
pub struct Names {
    /// The job output that says a change is prose-only [default: prose_only]
    #[arg(long, value_name = "OUTPUT")]
    pub prose_output: Option<String>,
    /// The job that a prose-only change must run [default: the one gated on the `docs` group]
    #[arg(long, value_name = "JOB")]
    pub docs_lane: Option<String>,
    /// The job that branch protection requires [default: each that passes or fails by the results
    /// of its needs]
    #[arg(long, value_name = "JOB")]
    pub gate: Option<String>,
}

impl Names {
    /// These flags, with the config in `root` for each one that was not given.
    pub fn or_configured(&self, root: &Path) -> Result<Self> {
        Ok(self.or(&config::load(root)?))
    }

    /// These flags, with `config` for each one that was not given.
    pub fn or(&self, config: &Config) -> Self {
        let flags = self.clone();
        Self {
            prose_output: flags.prose_output.or(config.prose_output.clone()),
            docs_lane: flags.docs_lane.or(config.docs_lane.clone()),
            gate: flags.gate.or(config.gate.clone()),
        }
    }

    pub fn prose_output(&self) -> &str {
        self.prose_output.as_deref().unwrap_or("prose_only")
    }
}
