//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use gw_cli::Common;
use gw_cli::findings::{ExplainArgs, SarifArgs};

use crate::runner::Runner;

/// Catch broken Gherkin scenarios on the pull request, without loading any step code.
#[derive(Parser)]
#[command(name = "scenario-contract", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check grammar, tags and step bindings (exit 1 on an error)
    Check(CheckArgs),
    /// List scenarios, with outlines expanded and backgrounds prepended (exit 1 on a parse error)
    List(ListArgs),
    /// Sum up the passes' results in evidence.json (exit 1 unless the gating pass passed)
    Evidence(EvidenceArgs),
}

#[derive(Args)]
pub struct CheckArgs {
    /// A folder of feature files, searched recursively; repeatable [default: the runner's own]
    #[arg(long, value_name = "DIR")]
    pub features: Vec<PathBuf>,
    /// A folder of step definitions, searched recursively; repeatable [default: the runner's own]
    #[arg(long, value_name = "DIR")]
    pub steps: Vec<PathBuf>,
    /// Read only this runner's definitions [default: tell by each file's language and imports]
    #[arg(long, value_name = "RUNNER")]
    pub runner: Option<Runner>,
    #[command(flatten)]
    pub explain: ExplainArgs,
    #[command(flatten)]
    pub sarif: SarifArgs,
}

#[derive(Args)]
pub struct ListArgs {
    /// A feature file, or a folder of them; repeatable [default: the runner's own]
    #[arg(long, value_name = "PATH")]
    pub features: Vec<PathBuf>,
    /// Only those that match, such as "@smoke and not @wip"
    #[arg(long, value_name = "EXPR", default_value = "")]
    pub tags: String,
    /// Read Gherkin as this runner does [default: with --features, as Cucumber does]
    #[arg(long, value_name = "RUNNER")]
    pub runner: Option<Runner>,
}

const STEP_OUTCOMES: [&str; 4] = ["success", "failure", "cancelled", "skipped"];

#[derive(Args)]
pub struct EvidenceArgs {
    /// The folder that holds a folder for each pass
    #[arg(long, value_name = "DIR")]
    pub root: PathBuf,
    /// A label for the machine, such as ubuntu-latest
    #[arg(long, value_name = "LABEL")]
    pub os: String,
    /// A pass that was meant to run; repeatable [default: both]
    #[arg(long = "pass", value_name = "PASS", value_parser = ["gating", "wip"])]
    pub passes: Vec<String>,
    /// How the workflow's gating step ended
    #[arg(long, value_name = "OUTCOME", value_parser = STEP_OUTCOMES)]
    pub gating_step_outcome: Option<String>,
    /// How the workflow's wip step ended
    #[arg(long, value_name = "OUTCOME", value_parser = STEP_OUTCOMES)]
    pub wip_step_outcome: Option<String>,
}
